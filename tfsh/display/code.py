"""Colours for tfsh code and for protobuf text. The prompt, `help` and printed values all use these."""

from __future__ import annotations

import re
from collections.abc import Mapping

from tfsh.catalog import Command
from tfsh.display.view import OP, QUIET, TYPE, WRONG, Line, escape
from tfsh.lang.syntax.layout import LaidOutTokens
from tfsh.lang.syntax.scanner import tokens
from tfsh.lang.syntax.tree import Node

KEYWORD = "bold magenta"
COMMAND = "bold blue"
STRING = "yellow"
NUMBER = "cyan"
CALL = "blue"

_BY_TYPE = {"DTYPE": TYPE, "NUMBER": NUMBER, "STRING": STRING, "OPEN_STRING": STRING, "COMMENT": QUIET, "STRAY": WRONG}
_LITERALS = ("true", "false", "none", "True", "False", "None", "?")
_PROTO_LINE = r"( *)(\w+)(: | \{)(.*)"


def highlight(text: str, commands: Mapping[str, Command]) -> list[Line]:
    """Code as styled lines that hold exactly its characters. The code need not be finished, or right."""
    laid_out = LaidOutTokens(text, commands).tokens
    command_starts = {token.start for token in laid_out if token.type.endswith("COMMAND") or token.type == "IMPORT"}
    keyword_starts = {token.start for token in laid_out if token.type in ("EXCEPT", "FROM")}
    pieces, done = [], 0
    for token in tokens(text):
        style = COMMAND if token.start in command_starts else _style_of(token, text)
        style = KEYWORD if token.start in keyword_starts else style
        pieces += [(text[done : token.start], ""), (text[token.start : token.end], style)]
        done = token.end
    lines: list[Line] = [[]]
    for part, style in [*pieces, (text[done:], "")]:
        first, *others = part.split("\n")
        lines[-1].append((first, style))
        lines += [[(other, style)] for other in others]
    return lines


def _style_of(token: Node, text: str) -> str:
    if token.type == "NAME":
        return CALL if text.startswith("(", token.end) else ""
    if token.text in _LITERALS:
        return NUMBER
    return _BY_TYPE.get(token.type, KEYWORD if token.text.isalpha() else "")


def printable(line: Line) -> Line:
    return [(escape(text.expandtabs(4)), style) for text, style in line]


def highlight_proto(text: str) -> list[Line]:
    """A message in protobuf's text format, which has one field on each line."""
    lines: list[Line] = []
    for line in map(escape, text.rstrip("\n").split("\n")):
        if match := re.fullmatch(_PROTO_LINE, line):
            indent, field, mark, value = match.groups()
            lines.append([(indent + field, CALL), (mark, QUIET), (value, _field_style(field, value))])
        else:
            lines.append([(line, QUIET)])
    return lines


def _field_style(field: str, value: str) -> str:
    if field == "op":
        return f"bold {OP}"
    return STRING if value.startswith('"') else TYPE if value.startswith("DT_") else NUMBER
