"""What `help` shows: the overview, the lists of functions and op types, and all that one word means."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from tfsh.advice import explanations
from tfsh.catalog import Command, Constant, Function
from tfsh.display import manual
from tfsh.display.code import COMMAND, highlight_proto
from tfsh.display.markdown import Markdown
from tfsh.display.table import Cell, Column, Table
from tfsh.display.view import HEADING, QUIET, WIDEST_PROSE, Line, View, clip, escape, wrap
from tfsh.formats.op_defs import op_def_text
from tfsh.graph import dtypes
from tfsh.graph.opdef import OpDef
from tfsh.lang import library
from tfsh.ops.table import op_table

_SHORTEST_GIST = 20


class Topic(View):
    def __init__(self, word: str, kind: str, body: View, op_def: OpDef | None = None) -> None:
        self.word = word
        self.kind = kind
        self.body = body
        self.op_def = op_def

    def lines(self, width: int) -> list[Line]:
        lines = [*wrap([(escape(self.word), HEADING), (f"  {self.kind}", QUIET)], width), [], *self.body.lines(width)]
        if self.op_def:
            proto = highlight_proto(op_def_text(self.op_def))
            lines += [[], [("Its OpDef:", "")], *_folded(proto, width)]
        return [*lines, []]


def _folded(proto: list[Line], width: int) -> list[Line]:
    """Each field of the message on one line, which text format allows. A list of dtypes would fill a screen."""
    fields: list[Line] = []
    for (start, style), *rest in proto:
        if start.startswith((" ", "}")):
            fields[-1] += [(" " + start.lstrip(), style), *rest]
        else:
            fields.append([("    " + start, style), *rest])
    return [part for field in fields for part in wrap(field, min(width, WIDEST_PROSE), 8)]


class Words(View):
    """Lists of words, each after its title."""

    def __init__(self, lists: Mapping[str, Iterable[str]]) -> None:
        self.lists = {title: " ".join(words) for title, words in lists.items()}

    def lines(self, width: int) -> list[Line]:
        lines = ([(f"{title}: ", HEADING), (words, "")] for title, words in self.lists.items())
        return [part for line in lines for part in wrap(line, min(width, WIDEST_PROSE), 2)]


def overview(commands: Mapping[str, Command]) -> list[View]:
    rows = [
        [word, _gist(manual.first_sentence(command.call.__doc__))]
        for word, command in sorted(commands.items())
        if word == command.words[0]
    ]
    lists = {
        f"{kind.title()}s": [page.words[0] for page in manual.pages() if page.kind == kind]
        for kind in ("keyword", "concept")
    }
    more = "`help WORD` explains any of these, a function such as `matmul`, or an op type such as `MatMul`. "
    more += "`help functions` and `help op-types` list those. Begin with `help graph`."
    return [Table([Column("", COMMAND, least=12), Column("")], rows), Words(lists), Markdown(more, commands)]


def _gist(sentence: str) -> Cell:
    """As many clauses as fit on one line, so that the list fits a screen."""
    ends = [match.start() for match in re.finditer(r"[,:;] | \(|$", sentence)]
    ends = [end for end in ends if sentence.count("(", 0, end) == sentence.count(")", 0, end)]
    phrase_ends = [match.start() for match in re.finditer(" (with|under) ", sentence)]

    def fitted(width: int) -> Line:
        fitting = ([end for end in each if _SHORTEST_GIST <= end <= width] for each in (ends, phrase_ends))
        return [(clip(sentence[: max(next(filter(None, fitting), [len(sentence)]))], width), "")]

    return fitted


def topics(word: str, commands: Mapping[str, Command]) -> Iterator[View]:
    """A word may mean several things: `placeholder` is a keyword and a function."""
    if word == "functions":
        groups = manual.function_groups().items()
        yield Words({title: [manual.spelling(each.paths[0]) for each in entries] for title, entries in groups})
    if word == "op-types":
        yield Words({"Op types": sorted(op_table())})
    if word == "commands":
        yield from overview(commands)
    if command := commands.get(word):
        yield Topic(word, "command", Markdown(manual.command_page(command), commands))
    is_dtype = any(word.removeprefix("tf.").removeprefix("np.") in (each.name, each.short) for each in dtypes.ALL)
    for page in manual.pages():
        if ("dtype" if is_dtype else word) in page.words:
            yield Topic(page.words[0], page.kind, Markdown(page.body, commands))
    if not is_dtype:
        yield from _in_library(word, commands)
    if word in explanations.page_names():
        explained = explanations.page(word)
        yield Topic(word, "error or warning", Markdown(f"# {explained.title}\n\n{explained.text}", commands))
    if op_def := op_table().get(word):
        yield Topic(word, "op type", Markdown(manual.op_page(op_def), commands), op_def)


def _in_library(word: str, commands: Mapping[str, Command]) -> Iterator[View]:
    found = [library.find(word)]
    if (hidden := library.table().get(f"tf.{word}")) is not found[0]:
        found.append(hidden)
    for entry in found:
        if isinstance(entry, Function):
            yield Topic(manual.spelling(entry.paths[0]), "function", Markdown(manual.function_page(entry), commands))
        elif isinstance(entry, Constant) and isinstance(entry.value, library.Namespace):
            yield Words({word: library.names_under(entry.value.path)})
        elif entry:
            yield Topic(word, "constant", Markdown(f"Its value is `{entry.value!r}`.", commands))
