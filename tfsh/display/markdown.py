"""Markdown as a view: the headings, paragraphs, lists, tables, formulas and code of lessons and help pages."""

from __future__ import annotations

import functools
import re
import sys
from collections.abc import Iterator, Mapping

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from tfsh.catalog import Command
from tfsh.display.code import highlight, printable
from tfsh.display.formulas import readable
from tfsh.display.plain import takes_unicode
from tfsh.display.table import Across, Column, Table
from tfsh.display.view import HEADING, OP, QUIET, WIDEST_PROSE, Line, View, escape, width_of, wrap

_CODE_INDENT = "    "
_LONGEST_WHOLE_CODE = 52  # Inline code is there to be typed, so it is kept on one line where it can be.
_NO_BREAK = "\xa0"
# No space lies just inside the signs and no digit follows, so that "$5 or $6" is no formula.
_FORMULA = re.compile(r"\$\$([^$`]+)\$\$|\$(?!\s)([^$`]+)(?<![\s\\])\$(?!\d)")


class Markdown(View):
    """Inline code keeps its backticks, so that it stands out with no colour too."""

    def __init__(self, text: str, commands: Mapping[str, Command]) -> None:
        self.text = text
        self.commands = commands

    def lines(self, width: int) -> list[Line]:
        lines: list[Line] = []
        bullet, indent, style = "", 0, ""
        for token in (tokens := iter(parser().parse(self.text))):
            if token.level == 0 and token.nesting >= 0 and lines:
                lines.append([])
            if token.type in ("heading_open", "heading_close"):
                style = HEADING if token.nesting > 0 else ""
            elif token.type == "list_item_open":
                bullet = f"{token.info}. " if token.info else "- "
                indent += 2
            elif token.type == "list_item_close":
                indent -= 2
            elif token.type == "inline":
                start = " " * (indent - 2) + bullet if bullet else " " * indent
                wrapped = wrap([(start, ""), *_inline(token, style)], min(width, WIDEST_PROSE), len(start))
                lines += _with_spaces(wrapped)
                bullet = ""
            elif token.type == "table_open":
                lines += _with_spaces(_table(tokens, width))
            elif token.type == "formula" or (token.type == "fence" and token.info == "math"):
                for row in token.content.split("\\\\"):
                    lines += wrap([(_CODE_INDENT, ""), (_formula(row), "")], min(width, WIDEST_PROSE), 8)
            elif token.type in ("fence", "code_block"):
                lines += self._code(token, width)
        return lines

    def _code(self, token: Token, width: int) -> list[Line]:
        code = token.content.rstrip("\n")
        if token.info.startswith("tfsh"):
            block = highlight(code, self.commands)
        else:
            block = [[(line, QUIET if token.info == "output" else "")] for line in code.split("\n")]
        return [part for line in block for part in wrap([(_CODE_INDENT, ""), *printable(line)], width, 8)]


def _inline(token: Token, style: str) -> Line:
    line: Line = []
    emphasis = {"strong_open": "bold", "em_open": "italic", "strong_close": style, "em_close": style}
    for child in token.children or ():
        if child.type in emphasis:
            style = emphasis[child.type]
        elif child.type == "code_inline":
            line.append((_whole(f"`{escape(child.content)}`"), style or OP))
        elif child.type == "formula":
            line.append((_whole(_formula(child.content)), style))
        else:
            line.append((" " if child.type.endswith("break") else escape(child.content), style))
    return line


def _whole(text: str) -> str:
    return text.replace(" ", _NO_BREAK) if len(text) <= _LONGEST_WHOLE_CODE else text


def _with_spaces(lines: list[Line]) -> list[Line]:
    return [[(text.replace(_NO_BREAK, " "), style) for text, style in line] for line in lines]


def _formula(tex: str) -> str:
    return escape(readable(tex, unicode=takes_unicode(sys.stdout)))


def _table(tokens: Iterator[Token], width: int) -> list[Line]:
    """Takes the tokens up to the table's end. A rule parts the heading from the rows."""
    columns: list[Column] = []
    rows: list[list[Line]] = []
    while (token := next(tokens)).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "th_open":
            columns.append(Column("", right=token.attrGet("style") == "text-align:right"))
        elif token.type == "inline":
            rows[-1].append(_inline(token, HEADING if len(rows) == 1 else ""))
    size = max(map(width_of, Table(columns, rows, indent=2).lines(width))) - 2
    return Table(columns, [rows[0], Across([("─" * size, QUIET)]), *rows[1:]], indent=2).lines(width)


@functools.cache
def parser() -> MarkdownIt:
    """CommonMark with tables and formulas, in which HTML is mere text."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.inline.ruler.before("escape", "formula", _formula_in_line)
    markdown.block.ruler.before("fence", "formula", _formula_block, {"alt": ["paragraph"]})
    return markdown


def _formula_in_line(state: StateInline, silent: bool) -> bool:
    if not (found := _FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("formula", "", 0).content = found[1] or found[2]
    state.pos = found.end()
    return True


def _formula_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Lines of their own between `$$` and `$$`."""
    found = _FORMULA.match(state.src, state.bMarks[first] + state.tShift[first], state.eMarks[end - 1])
    if not found or not found[1] or "\n\n" in found[1]:
        return False
    last = first + found[1].count("\n")
    if state.src[found.end() : state.eMarks[last]].strip():
        return False
    if not silent:
        state.push("formula", "", 0).content, state.line = found[1], last + 1
    return True


def fenced(code: str, language: str = "tfsh") -> str:
    """A program, or other text, as a Markdown block that nothing in it can end."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code.strip() if language == 'tfsh' else code}\n{fence}"
