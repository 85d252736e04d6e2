"""Blocks that open with a colon: which of them a line belongs to, by its indentation.

Indentation is compared as text, so a tab is never taken for some number of spaces. It counts only inside such
blocks: at the top of a program and between braces, a line may start anywhere.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from tfsh.lang.syntax.tree import Node

# The types of the tokens that stand for a fault. The parser knows none of them, and so stops there.
NO_BODY, TOO_DEEP, MISALIGNED = FAULTS = ("NO_BODY", "TOO_DEEP", "MISALIGNED")


class ColonBlock(Node):
    """The colon that opens a block."""

    __slots__ = ("body", "header", "is_one_line", "word")

    def __init__(self, colon: Node, word: Node, header: str, *, is_one_line: bool) -> None:
        super().__init__("BLOCK_START", colon.start, colon.end, colon.text)
        self.word = word  # such as `if`
        self.header = header  # the indentation of that word's line
        self.body = ""  # that of the block's own lines, once the first is known
        self.is_one_line = is_one_line

    def holds(self, indentation: str) -> bool:
        return bool(self.body) and indentation.startswith(self.body)

    def begin(self, indentation: str) -> bool:
        """Take the line after the colon as the block's first, if it is indented."""
        if indentation.startswith(self.header) and indentation != self.header:
            self.body = indentation
        return bool(self.body)


def indentation_of(text: str, first: Node) -> str:
    """What stands before a line's first token. The spaces of slides and web pages count as plain ones."""
    before = text[text.rfind("\n", 0, first.start) + 1 : first.start]
    return re.sub(r"[^\t]", " ", re.sub("[\u200b\ufeff\f]", "", before))


def fault_in(indentation: str, inside: Node | None, closed: Sequence[ColonBlock], *, goes_on: bool) -> str:
    """What is wrong with a line that is still `inside` a block, and has `closed` others. An `else` `goes_on`."""
    if isinstance(inside, ColonBlock):
        return "" if indentation == inside.body else MISALIGNED if closed else TOO_DEEP
    if not closed or closed[-1].header.startswith(indentation):
        return ""
    outermost = closed[-1]
    # A history keeps a statement from its first word on, so its `else` may stand further right than its `if`.
    if goes_on and (outermost.is_one_line or outermost.body.startswith(indentation)):
        return ""
    return TOO_DEEP if outermost.is_one_line else MISALIGNED
