"""The parser's tables are those of the grammar, and tfsh reads by them just as Lark does."""

import random
import runpy
from pathlib import Path

import lark
import pytest

from tfsh.lang.syntax import grammar
from tfsh.lang.syntax.layout import LaidOutTokens

ROOT = Path(__file__).parents[3]
SCRIPT = runpy.run_path(str(ROOT / "scripts" / "make_grammar_tables.py"))


@pytest.fixture(scope="module")
def parser():
    return SCRIPT["build_parser"]()


def test_the_tables_are_up_to_date(parser):
    is_same = Path(grammar.TABLES).read_text(encoding="utf-8") == SCRIPT["tables"](parser)
    assert is_same, "run: python scripts/make_grammar_tables.py"


def outline(tree):
    """Each rule, in order, with the number of rules directly inside it."""
    if isinstance(tree, lark.Tree):
        name, inner = str(tree.data), [each for each in tree.children if isinstance(each, lark.Tree)]
    else:
        name, inner = tree.type, [each for each in tree.children if each.type.islower()]
    return [name, *map(outline, inner)]


def by_lark(parser, tokens):
    feed = parser.parse_interactive("", start="program").parser_state.feed_token
    try:
        return outline([feed(token, token.type == "$END") for token in tokens][-1])
    except lark.UnexpectedToken as error:
        return error.token, error.expected


def by_tfsh(tokens):
    try:
        return outline(grammar.read(tokens, "program"))
    except grammar.UnexpectedToken as error:
        return error.token, error.expected


def test_programs_and_their_mistakes_are_read_as_lark_reads_them(parser, workspace):
    chance = random.Random(0)
    for path in sorted((ROOT / "examples").glob("*.tfs")):
        tokens = LaidOutTokens(path.read_text(encoding="utf-8"), workspace.commands).tokens
        assert by_tfsh(tokens)[0] == "program"
        assert by_tfsh(tokens) == by_lark(parser, tokens)
        for _ in range(3):
            tokens[chance.randrange(len(tokens) - 1)] = chance.choice(tokens[:-1])
            assert by_tfsh(tokens) == by_lark(parser, tokens)
