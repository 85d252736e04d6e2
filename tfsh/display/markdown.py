"""Markdown as a view: the headings, paragraphs, lists and code of help pages and docstrings."""

from __future__ import annotations

import re
from collections.abc import Mapping

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tfsh.catalog import Command
from tfsh.display.code import highlight, printable
from tfsh.display.view import HEADING, OP, QUIET, WIDEST_PROSE, Line, View, escape, wrap

_CODE_INDENT = "    "
_LONGEST_WHOLE_CODE = 52  # Inline code is there to be typed, so it is kept on one line where it can be.
_NO_BREAK = "\xa0"


class Markdown(View):
    """Inline code keeps its backticks, so that it stands out with no colour too."""

    def __init__(self, text: str, commands: Mapping[str, Command]) -> None:
        self.text = text
        self.commands = commands

    def lines(self, width: int) -> list[Line]:
        lines: list[Line] = []
        bullet, indent, style = "", 0, ""
        for token in MarkdownIt("commonmark", {"html": False}).parse(self.text):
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
                lines += [[(text.replace(_NO_BREAK, " "), look) for text, look in line] for line in wrapped]
                bullet = ""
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
            code = f"`{escape(child.content)}`"
            line.append((code.replace(" ", _NO_BREAK) if len(code) <= _LONGEST_WHOLE_CODE else code, style or OP))
        else:
            line.append((" " if child.type.endswith("break") else escape(child.content), style))
    return line


def fenced(code: str) -> str:
    """A program as a Markdown block."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}tfsh\n{code.strip()}\n{fence}"
