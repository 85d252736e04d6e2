"""Reading a table from start to end: find its rows and layout, pick columns, and make the array."""

from __future__ import annotations

import warnings
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfsh import limits
from tfsh.errors import TfshIndexError, TfshKeyError, TfshValueError
from tfsh.formats.tables.columns import Column, read_numbers, refuse_text
from tfsh.formats.tables.layout import Layout, Warn, find_layout, ragged, warn_of_totals
from tfsh.formats.tables.rows import SAMPLE_ROWS, Row, find_separator, read_rows, split_lines
from tfsh.graph.wording import nearest

_CELL_BYTES = 100


def read_table(
    data: bytes,
    name: str,
    warn: Warn,
    columns: list[int | str] | None = None,
    header: bool | None = None,
    dtype: np.dtype[Any] | None = None,
    decimal: str | None = None,
) -> NDArray[Any]:
    """A matrix with a row for each row of data, and a column for each of `columns`."""
    limits.check_allocation(4 * len(data) + _CELL_BYTES * data.count(b"\n"), f"reading {name}")
    lines = split_lines(data, name)
    separator = find_separator(lines, name, decimal)
    sample = list(islice(read_rows(lines, separator, name), SAMPLE_ROWS))
    if not sample:
        raise _no_data(name)
    layout = find_layout(sample, name, header, [pick for pick in columns or () if isinstance(pick, str)], warn)

    if len(sample) == SAMPLE_ROWS and separator in ",\t " and decimal != "," and (dtype is None or dtype.kind == "f"):
        table = _plain_numbers(lines, separator, layout, dtype or np.dtype(np.float32))
        if table is not None:
            return table if columns is None else table[:, _positions(columns, layout.names, layout.width, name)]

    limits.check_allocation(_CELL_BYTES * sum(line.count(separator) + 1 for line in lines), f"reading {name}")
    rows = [row for row in read_rows(lines, separator, name) if row.line >= layout.first_line]
    every = _columns(rows, layout, name)
    warn_of_totals(rows[-1], name, warn)
    names = [column.name for column in every] if layout.names else []
    picked = every if columns is None else [every[at] for at in _positions(columns, names, len(every), name)]
    if all(column.is_text for column in picked) if dtype is None else dtype.kind in "OSU":
        longest = max(len(cell) for column in picked for cell in column.cells)
        limits.check_array([len(rows), len(picked)], 4 * longest)
        return np.array([column.cells for column in picked], dtype=str).T
    refuse_text(picked, dtype)
    marks = set().union(*(column.marks for column in every if not column.texts))
    return read_numbers(
        picked, dtype or np.dtype(np.float32), lambda column: decimal or _decimal_mark(column, marks, separator), warn
    )


def _plain_numbers(lines: list[str], separator: str, layout: Layout, dtype: np.dtype[Any]) -> NDArray[Any] | None:
    """A long table of nothing but plain numbers, which NumPy reads many times faster; None for any other."""
    limits.check_array([len(lines), layout.width], dtype.itemsize)
    try:
        with warnings.catch_warnings(action="error"):
            table = np.loadtxt(lines[layout.first_line - 1 :], dtype, None, separator.strip(" ") or None, ndmin=2)
    except (ValueError, Warning):
        return None
    # Beyond this, integers are rounded or overflow, and the careful path says so.
    exact = 2 ** (np.finfo(dtype).nmant + 1)
    return table if table.shape[1] == layout.width and -exact < table.min() <= table.max() < exact else None


def _columns(rows: list[Row], layout: Layout, name: str) -> list[Column]:
    if not rows:
        raise _no_data(name)
    # Spreadsheets write separators for the empty columns on either side of a table.
    used = {at for row in [*rows, Row(0, layout.names)] for at, cell in enumerate(row.cells[: layout.width]) if cell}
    start, end = min(used, default=0), max(used, default=0) + 1
    for row in rows:
        if len(row.cells) < end or any(row.cells[layout.width :]):
            raise ragged(name, row, layout.width)
    if 0 < len(layout.names) < end:
        raise TfshValueError(
            "ragged-table",
            f"{name}, line {rows[0].line}, column {end - 1}: the header names {len(layout.names)} columns, "
            f"and this row has {end} cells",
            help="give every column a name, and put quotes round any cell that holds the separator",
        )
    lines = [row.line for row in rows]
    return [
        Column(name, at - start, layout.names[at] if layout.names else "", [row.cells[at] for row in rows], lines)
        for at in range(start, end)
    ]


def _decimal_mark(column: Column, marks_in_file: set[str], separator: str) -> str:
    """The mark that the column's own numbers prove, or else those of the rest of the table."""
    if column.marks:
        return next(read.shows for read in column.readings.values() if read.shows)
    has_commas = any("," in cell for cell in column.readings)
    if len(marks_in_file) == 1:
        return next(iter(marks_in_file))
    # 1.234 is taken at its word, except beside the semicolons of countries where it means 1234.
    return "" if marks_in_file or has_commas or separator == ";" else "."


def _positions(picks: list[int | str], names: list[str], width: int, file: str) -> list[int]:
    for pick in picks:
        if isinstance(pick, str) and names.count(pick) != 1:
            raise _no_column(pick, names, file)
        if isinstance(pick, int) and not -width <= pick < width:
            raise TfshIndexError(
                "index-out-of-range", f"{file} has no column {pick}", help=f"its columns are 0 to {width - 1}"
            )
    return [names.index(pick) if isinstance(pick, str) else pick for pick in picks]


def _no_column(pick: str, names: list[str], file: str) -> TfshKeyError:
    if pick in names:
        positions = [at for at, name in enumerate(names) if name == pick]
        return TfshKeyError(
            "no-such-column", f"{file} has several columns called {pick!r}", help=f"pick by number: {positions}"
        )
    if not names:
        advice = "it has no header line, so pick columns by number, from 0"
    elif meant := nearest(pick, names, loosely=True):
        advice = f"did you mean {meant!r}?"
    else:
        advice = f"its columns are {', '.join(map(repr, names[:20]))}{', ...' if len(names) > 20 else ''}"
    return TfshKeyError("no-such-column", f"{file} has no column called {pick!r}", help=advice)


def _no_data(name: str) -> TfshValueError:
    return TfshValueError("bad-file", f"{name} has no rows of data", help="check that the file was saved in full")
