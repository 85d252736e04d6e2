"""How far the prompt indents a line that is being typed."""

from __future__ import annotations

import re

from tfsh.lang.syntax.layout import LaidOutTokens

INDENT = "  "

_OWNERS = {"else": "if|elif", "elif": "if|elif", "except": "try|except", "catch": "try|except"}


def margin_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def indent_after(text: str) -> str:
    """For the line that follows this text."""
    layout = LaidOutTokens(text, {})
    if any(token.type == "OPEN_STRING" and token.end == len(text) for token in layout.written):
        return ""
    if not layout.open_blocks:
        return INDENT * len(layout.unclosed)
    block = layout.open_blocks[-1]
    inside = block.header if block.is_one_line else block.body or block.header + INDENT
    return inside + INDENT * sum(bracket.start > block.start for bracket in layout.unclosed)


def aligned(text: str) -> str:
    """The text, with an `else:` or the like on its last line moved left to the nearest `if` that can own it."""
    *earlier, last = text.split("\n")
    found = re.match(rf"\s+({'|'.join(_OWNERS)})\b[^{{=]*(?:[=!<>]=.*)?:", last)
    limit = len(margin_of(last))
    for line in reversed(earlier) if found else ():
        if found and line.strip() and len(margin := margin_of(line)) <= limit:
            if re.match(rf"\s*({_OWNERS[found[1]]})\b", line):
                return "\n".join([*earlier, margin + last.lstrip()])
            limit = len(margin) - 1
    return text
