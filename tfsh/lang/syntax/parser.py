"""Parses a program into a syntax tree, or says what is wrong with it."""

from __future__ import annotations

from collections.abc import Mapping

from tfsh import limits
from tfsh.catalog import Command
from tfsh.errors import LimitError, Source, Span, TfshError
from tfsh.lang.syntax.grammar import UnexpectedToken, read
from tfsh.lang.syntax.layout import LaidOutTokens
from tfsh.lang.syntax.transcripts import without_prompts
from tfsh.lang.syntax.tree import Node

# One pair of brackets can hold an operator of each level of precedence, and each is a level of the tree.
_TREE_DEPTH = 10 * limits.NESTING_DEPTH
_HAVE_SEQUELS = ("IF", "ELIF", "TRY", "EXCEPT")


def parse(source: Source, commands: Mapping[str, Command]) -> Node:
    """The tree of a whole program. Its children are the statements."""
    if len(source.text) > limits.SOURCE_CHARACTERS:
        raise too_long(source.name)
    return _parse(source, LaidOutTokens(source.text, commands), "program")


def parse_field(span: Span) -> Node:
    """The tree of an expression inside an f-string."""
    layout = LaidOutTokens(span.source.text, {}, field=span)
    return _parse(span.source, layout, "field").children[0]


def is_unfinished(text: str, commands: Mapping[str, Command]) -> bool:
    """Whether the text is right so far and goes on.

    It does in a bracket or a long string, after ``,`` or ``\\``, and in a block with a colon until a line is empty.
    """
    text = without_prompts(text)
    layout = LaidOutTokens(text, commands)
    if not layout.written:
        return False
    last = layout.written[-1]
    try:
        read(layout.written, "program")
    except UnexpectedToken as error:
        is_long_string = last.type == "OPEN_STRING" and last.text.startswith(('"""', "'''"))
        return error.token is last and (last.text == "\\" or is_long_string)
    may_go_on = any(not block.is_one_line or block.word.type in _HAVE_SEQUELS for block in layout.open_blocks)
    return bool(layout.unclosed or last.text == "," or (may_go_on and text.rpartition("\n")[2].strip()))


def too_long(name: str) -> TfshError:
    return LimitError(
        "too-large",
        f"{name} is longer than the {limits.SOURCE_CHARACTERS:,} characters that a program may have",
        help='keep data in a file of its own, and read it with load("data.csv")',
    )


def _parse(source: Source, layout: LaidOutTokens, rule: str) -> Node:
    depth, bracket = layout.deepest
    if bracket and depth > limits.NESTING_DEPTH:
        raise _too_deep(f"brackets and blocks nest more than {limits.NESTING_DEPTH} deep", source, bracket)
    try:
        tree = read(layout.tokens, rule)
    except UnexpectedToken as error:
        from tfsh.lang.syntax.mistakes import syntax_error

        raise syntax_error(source, layout, error.token, error.expected) from None
    if tree.depth > _TREE_DEPTH:
        statement = max(tree.children, key=lambda child: child.depth)
        raise _too_deep(f"this statement has more than {_TREE_DEPTH:,} steps inside one another", source, statement)
    return tree


def _too_deep(message: str, source: Source, node: Node) -> TfshError:
    span = Span(source, node.start, node.start + 1)
    return LimitError("too-deep", message, span=span, help="give the inner parts names, on lines of their own")
