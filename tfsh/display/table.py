"""A table that fits any width: the widest columns give way first, and their cells wrap."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from tfsh.display.view import QUIET, Line, View, columns, escape, width_of, wrap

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
        """Each cell is measured once, and only one that does not fit is wrapped: `ops` may have 100,000 rows."""
        rows = list(self.rows)
        if has_heading := any(each.title for each in self.columns) and not all(isinstance(row, Across) for row in rows):
            rows.insert(0, [[(column.title, QUIET)] for column in self.columns])
        sizes = [[] if isinstance(row, Across) else [_size(cell, width) for cell in row] for row in rows]
        widths = [max(column) for column in zip(*filter(None, sizes[has_heading:]), strict=True)]
        if has_heading:
            widths = [size and max(size, title) for size, title in zip(widths, sizes[0], strict=True)]
        self._narrow(widths, width - self.indent)
        shown = [index for index, size in enumerate(widths) if size]
        lines: list[Line] = []
        for row, row_sizes in zip(rows, sizes, strict=True):
            if isinstance(row, Across):
                start = self.indent + sum(size + _GAP for size in widths[: row.column] if size)
                lines += [[(" " * start, ""), *line] for line in wrap(row.line, width - start, 2)]
                continue
            cells = [self._styled(row[index], index, widths[index]) for index in shown]
            if all(row_sizes[index] <= widths[index] and not callable(row[index]) for index in shown):
                lines.append(self._aligned(cells, [row_sizes[index] for index in shown], shown, widths))
                continue
            wrapped = (wrap(cell, widths[index]) for cell, index in zip(cells, shown, strict=True))
            for parts in zip_longest(*wrapped, fillvalue=list[tuple[str, str]]()):
                lines.append(self._aligned(parts, [width_of(part) for part in parts], shown, widths))
        return lines

    def _styled(self, cell: Cell, index: int, width: int) -> Line:
        if isinstance(cell, str):
            return [(escape(cell), self.columns[index].style)]
        return cell(width) if callable(cell) else cell

    def _narrow(self, widths: list[int], room: int) -> None:
        widths[:] = [min(size, room) for size in widths]
        room -= _GAP * (sum(map(bool, widths)) - 1)
        while sum(widths) > room and max(widths) > _NARROWEST:
            able = [index for index, size in enumerate(widths) if size > _NARROWEST]
            widths[max(able, key=lambda index: widths[index] - self.columns[index].least)] -= 1

    def _aligned(self, parts: Sequence[Line], sizes: list[int], shown: list[int], widths: list[int]) -> Line:
        line: Line = []
        owed = self.indent  # spaces are written only before more text, so that no line ends in them
        for index, part, size in zip(shown, parts, sizes, strict=True):
            spare = widths[index] - size
            before = spare if self.columns[index].right else 0
            owed += before
            if size:
                line.append((" " * owed, ""))
                line += part
                owed = 0
            owed += spare - before + _GAP
        return line


def _size(cell: Cell, width: int) -> int:
    return columns(escape(cell)) if isinstance(cell, str) else width_of(cell(width) if callable(cell) else cell)
