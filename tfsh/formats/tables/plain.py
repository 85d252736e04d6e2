"""The quick ways through a long table whose picked columns hold only plain numbers, or only text.

Each gives what the careful way would, or nothing, and then the careful way finds what is the matter.
"""

from __future__ import annotations

import csv
import warnings
from collections.abc import Sequence
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfsh import limits
from tfsh.formats.tables.cells import is_text
from tfsh.formats.tables.columns import exact_below
from tfsh.formats.tables.rows import cell_reader

_CELL_BYTES = 100


def plain_numbers(
    lines: list[str], separator: str, decimal: str | None, width: int, picks: list[int], dtype: np.dtype[Any] | None
) -> NDArray[Any] | None:
    """The picked columns of these lines of data, as float64 if no dtype is given."""
    dtype = dtype or np.dtype(np.float64)
    if dtype.kind != "f" or not (decimal == "." if decimal else _points_are_decimal(lines, separator)):
        return None
    limits.check_array([len(lines), width], 2 * dtype.itemsize)
    picks = [at % width for at in picks]
    wanted = set(picks)
    # With a field for every column, NumPy checks the length of each row. It keeps nothing of a field of no letters.
    fields = np.dtype([(str(at), dtype if at in wanted else "U0") for at in range(width)])
    try:
        with warnings.catch_warnings(action="error"):
            rows = np.loadtxt(lines, fields, None, separator.strip(" ") or None, quotechar='"', ndmin=1)
    except (ValueError, Warning):
        return None
    # NumPy passes over an open quote, and over a blank line, which in a table of one column is an empty cell.
    if len(rows) != len(lines) - (lines.count("\n") if width > 1 else 0) or lines[-1].count('"') % 2:
        return None
    table = rows.view(dtype).reshape(len(rows), len(wanted))
    if not -exact_below(dtype) < table.min() <= table.max() < exact_below(dtype):
        return None
    return table if picks == sorted(wanted) else table[:, np.searchsorted(sorted(wanted), picks)]


def plain_texts(
    lines: list[str], separator: str, width: int, picks: list[int], *, is_asked: bool
) -> NDArray[Any] | None:
    """The picked columns as strings. Unless text `is_asked` for, over half of each must be text."""
    limits.check_array([len(lines), len(picks)], _CELL_BYTES)
    try:
        rows = [*map(itemgetter(*picks), (row for row in cell_reader(lines, separator) if len(row) == width))]
    except csv.Error:
        return None
    if not rows or len(rows) != len(lines) - (lines.count("\n") if width > 1 else 0):
        return None
    columns = [[*map(str.strip, cells)] for cells in (zip(*rows, strict=True) if picks[1:] else [rows])]
    # An empty row at either end may be the table's margin, and in a table of one column a blank line.
    if not all(all(cells) if width == 1 else cells[0] and cells[-1] for cells in columns):
        return None
    if not is_asked and not all(map(_is_mostly_text, columns)):
        return None
    return as_strings(columns)


def _is_mostly_text(cells: list[str]) -> bool:
    texts = filter(is_text, cells)
    return any(islice(texts, len(cells) // 2, None))


def as_strings(columns: Sequence[Sequence[str]]) -> NDArray[Any]:
    limits.check_array([len(columns[0]), len(columns)], 4 * max(max(map(len, cells)) for cells in columns))
    return np.array(columns, dtype=str).T


def _points_are_decimal(lines: list[str], separator: str) -> bool:
    return separator == "," or (separator != ";" and not any("," in line for line in lines))
