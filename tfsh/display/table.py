"""A table that fits any width: the widest columns give way first, and their cells wrap."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from tfsh.display.view import QUIET, Line, View, escape, width_of, wrap

_GAP = 2
_NARROWEST = 4

# A cell may be a function that gives as much of its text as fits a width. Such a cell never wraps.
Cell = str | Line | Callable[[int], Line]


class Column(NamedTuple):
    """`style` is for cells given as bare text. A column narrows below `least` only when all others have."""

    title: str
    style: str = ""
    right: bool = False
    least: int = 8


class Across(NamedTuple):
    """A row that is one line across the columns, from this one on."""

    line: Line
    column: int = 0


class Table(View):
    """Columns that are empty in every row are left out, and so is a heading with no titles."""

    def __init__(self, columns: Sequence[Column], rows: Sequence[Sequence[Cell] | Across], indent: int = 1) -> None:
        self.columns = columns
        self.rows = rows
        self.indent = indent

    def lines(self, width: int) -> list[Line]:
        cells = [self._styled(row, [width] * len(row)) for row in self.rows if not isinstance(row, Across)]
        widths = [max((width_of(row[index]) for row in cells), default=0) for index in range(len(self.columns))]
        rows = list(self.rows)
        if cells and any(column.title for column in self.columns):
            rows.insert(0, [[(column.title, QUIET)] for column in self.columns])
            widths = [size and max(size, len(column.title)) for size, column in zip(widths, self.columns, strict=True)]
        self._narrow(widths, width - self.indent)
        lines: list[Line] = []
        for row in rows:
            if isinstance(row, Across):
                start = sum(size + _GAP for size in widths[: row.column] if size)
                lines += [[(" " * start, ""), *line] for line in wrap(row.line, width - self.indent - start, 2)]
            else:
                lines += self._laid_out(self._styled(row, widths), widths)
        return [[(" " * self.indent, ""), *line] for line in lines]

    def _styled(self, row: Sequence[Cell], widths: Sequence[int]) -> list[Line]:
        return [
            [(escape(cell), column.style)] if isinstance(cell, str) else cell(size) if callable(cell) else cell
            for cell, column, size in zip(row, self.columns, widths, strict=True)
        ]

    def _narrow(self, widths: list[int], room: int) -> None:
        widths[:] = [min(size, room) for size in widths]
        room -= _GAP * (sum(map(bool, widths)) - 1)
        while sum(widths) > room and max(widths) > _NARROWEST:
            able = [index for index, size in enumerate(widths) if size > _NARROWEST]
            widths[max(able, key=lambda index: widths[index] - self.columns[index].least)] -= 1

    def _laid_out(self, row: list[Line], widths: list[int]) -> list[Line]:
        shown = [index for index, size in enumerate(widths) if size]
        lines = []
        for parts in zip_longest(
            *(wrap(row[index], widths[index]) for index in shown), fillvalue=list[tuple[str, str]]()
        ):
            line: Line = []
            owed = 0  # spaces are written only before more text, so that no line ends in them
            for index, part in zip(shown, parts, strict=True):
                spare = widths[index] - width_of(part)
                before = spare if self.columns[index].right else 0
                owed += before
                if width_of(part):
                    line += [(" " * owed, ""), *part]
                    owed = 0
                owed += spare - before + _GAP
            lines.append(line)
        return lines
