"""From lines to rows of cells, once the separator is known: the quotes, and which empty rows count."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, NamedTuple

from tfsh import limits
from tfsh.errors import TfshValueError
from tfsh.formats.tables.text import Note

SAMPLE_ROWS = 200
# For a table of one column: a character that no text file holds.
NO_SEPARATOR = "\0"


class TableRow(NamedTuple):
    line: int
    cells: list[str]


@contextmanager
def cells_of_any_length() -> Iterator[None]:
    """The csv module has one limit for the whole process, so it is put back afterwards."""
    before = csv.field_size_limit(limits.UNPACKED_FILE_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def cell_reader(lines: list[str], separator: str) -> Any:
    texts = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines) if separator == " " else lines
    return csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)


def read_rows(lines: list[str], separator: str, name: str) -> Iterator[TableRow]:
    """Every row, with the number of its first line. A blank line has no cells."""
    reader = cell_reader(lines, separator)
    line = 1
    try:
        for raw in reader:
            is_blank = len(raw) < 2 and lines[line - 1].isspace()
            yield TableRow(line, [] if is_blank else [*map(str.strip, raw)])
            line = reader.line_num + 1
    except csv.Error:
        raise TfshValueError(
            "bad-file",
            f"{name}, line {line}: a cell's opening quote is not closed at the end of that cell",
            help='close the quote; inside a quoted cell, write a quote twice: "5"" disk"',
        ) from None


def rows_of_data(rows: list[TableRow], width: int, has_header: bool, name: str, note: Note) -> list[TableRow]:
    """An empty row within the table is an example whose values are missing. Those round the table are its margin."""
    # A lone "" is how a table of one column writes an empty cell.
    filled = [at for at, row in enumerate(rows) if any(row.cells) or len(row.cells) == width == 1]
    if not filled:
        return []
    start, end = 0 if has_header else filled[0], filled[-1] + 1
    if margin := [row.line for row in rows[:start] + rows[end:] if row.cells]:
        which = f"line {margin[0]}" + (f" and {len(margin) - 1} more" if margin[1:] else "")
        note(f"{name}: empty rows outside the data were left out ({which}). To keep such a row, write NA in it.")
    # A blank line is a row only where a row needs no separator, and not if all the lines are spaced out.
    is_spaced = len(filled) > 2 and all(below - above > 1 for above, below in pairwise(filled))
    if width == 1 and not is_spaced:
        return [row if row.cells else TableRow(row.line, [""]) for row in rows[start:end]]
    return [row if any(row.cells) else TableRow(row.line, [""] * width) for row in rows[start:end] if row.cells]
