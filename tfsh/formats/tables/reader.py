"""Reading a table from start to end: find its rows and layout, pick columns, and make the array."""

from __future__ import annotations

import io
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfsh import limits
from tfsh.errors import TfshIndexError, TfshKeyError, TfshValueError
from tfsh.formats.tables.cells import is_number
from tfsh.formats.tables.columns import ColumnCells, decimal_mark, read_numbers, refuse_text
from tfsh.formats.tables.layout import TableLayout, Warn, find_layout, ragged, warn_of_totals
from tfsh.formats.tables.plain import as_strings, plain_numbers, plain_texts
from tfsh.formats.tables.rows import NO_SEPARATOR, SAMPLE_ROWS, TableRow, cells_of_any_length, read_rows, rows_of_data
from tfsh.formats.tables.separators import find_separator
from tfsh.formats.tables.text import Note, read_text
from tfsh.graph.wording import nearest

_CELL_BYTES = 100
# Rounding 0.99999999 to 1 changes no whole part that anyone meant.
_NOISE = 1e-3


@cells_of_any_length()
def read_table(
    data: bytes,
    name: str,
    warn: Warn,
    columns: list[int | str] | None = None,
    header: bool | None = None,
    dtype: np.dtype[Any] | None = None,
    decimal: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    note: Note = lambda text: None,
) -> NDArray[Any]:
    """A matrix with a row for each row of data, and a column for each of `columns`."""
    limits.check_allocation(4 * len(data) + _CELL_BYTES * data.count(b"\n"), f"reading {name}")
    text = read_text(data, name, encoding, note)
    asked = [pick for pick in columns or () if isinstance(pick, str)]
    separator = sep.replace("\n", NO_SEPARATOR) if sep else find_separator(text, name, decimal, asked)
    lines = io.StringIO(text).readlines()
    sample = list(islice((row for row in read_rows(lines, separator, name) if any(row.cells)), SAMPLE_ROWS))
    if not sample:
        raise _no_data(name)
    layout = find_layout(sample, name, header, asked, warn, note)

    if len(sample) == SAMPLE_ROWS and _has_no_margin(sample[-1], layout):
        picks = _positions(columns or [*range(layout.width)], layout.names, layout.width, name)
        body, last_cells = lines[layout.first_line - 1 :], [sample[-1].cells[at] for at in picks]
        if not any(map(is_number, last_cells)) if dtype is None else dtype.kind in "OSU":
            table = plain_texts(body, separator, layout.width, picks, is_asked=dtype is not None)
        else:
            table = plain_numbers(body, separator, decimal, layout.width, picks, dtype)
        if table is not None:
            last = next(at for at in reversed(range(len(lines))) if not lines[at].isspace())
            warn_of_totals(TableRow(last + 1, [lines[last].split(separator)[0].strip('" ')]), name, warn)
            return table if dtype or table.dtype.kind == "U" else _narrowed(table, name, note)

    limits.check_allocation(_CELL_BYTES * (text.count(separator) + len(lines)), f"reading {name}")
    rows = [row for row in read_rows(lines, separator, name) if row.line >= layout.first_line]
    rows = rows_of_data(rows, layout.width, bool(layout.names), name, note)
    every = _columns(rows, layout, name)
    warn_of_totals(rows[-1], name, warn)
    names = [column.name for column in every] if layout.names else []
    picked = every if columns is None else [every[at] for at in _positions(columns, names, len(every), name)]
    if all(column.is_text for column in picked) if dtype is None else dtype.kind in "OSU":
        return as_strings([column.cells for column in picked])
    refuse_text(picked, dtype)
    table = read_numbers(picked, dtype, lambda one: decimal or decimal_mark(one, picked, every, separator), warn)
    return table if dtype else _narrowed(table, name, note)


def _has_no_margin(row: TableRow, layout: TableLayout) -> bool:
    """Whether this row shows that the table has no empty columns at its sides, and a name for each if it has any."""
    return bool(row.cells[0] and row.cells[-1]) and len(row.cells) == layout.width == (
        len(layout.names) or layout.width
    )


def _narrowed(table: NDArray[Any], name: str, note: Note) -> NDArray[Any]:
    """The float64 table as float32, unless that would change the whole part of a number."""
    with np.errstate(all="ignore"):
        narrow = table.astype(np.float32)
        moved = np.nonzero(np.abs(narrow - table) > _NOISE)
    changed = np.trunc(narrow[moved]) != np.trunc(table[moved])
    if not changed.any():
        return narrow
    before, after = (float(array[moved][changed][0]) for array in (table, narrow))
    note(
        f"{name} was loaded as float64, because float32 would change {before:.16g} to {after:.16g}. "
        "For float32 all the same, add `dtype=f32`."
    )
    return table


def _columns(rows: list[TableRow], layout: TableLayout, name: str) -> list[ColumnCells]:
    if not rows:
        raise _no_data(name)
    # Spreadsheets write separators for the empty columns on either side of a table.
    named = [TableRow(0, layout.names), *rows]
    used = [at for at in range(layout.width) if any(any(row.cells[at : at + 1]) for row in named)]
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
        ColumnCells(name, at - start, layout.names[at] if layout.names else "", [row.cells[at] for row in rows], lines)
        for at in range(start, end)
    ]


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
        advice = "no line has that name: pick columns by number, from 0, or name the separator with `sep=`"
    elif meant := nearest(pick, names, loosely=True):
        advice = f"did you mean {meant!r}?"
    else:
        advice = f"its columns are {', '.join(map(repr, names[:20]))}{', ...' if len(names) > 20 else ''}"
    return TfshKeyError("no-such-column", f"{file} has no column called {pick!r}", help=advice)


def _no_data(name: str) -> TfshValueError:
    return TfshValueError("bad-file", f"{name} has no rows of data", help="check that the file was saved in full")
