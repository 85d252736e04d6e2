"""From columns of cells to an array of numbers, refusing any cell that could be misread."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfsh.errors import TfshValueError, warning
from tfsh.formats.tables.cells import is_missing, readings
from tfsh.formats.tables.layout import Warn

_TRUTHS = {"true": "1", "false": "0"}


class Column:
    """One column's cells, and what each distinct cell could mean."""

    def __init__(self, file: str, index: int, name: str, cells: Sequence[str], lines: Sequence[int]) -> None:
        self.file, self.index, self.name, self.cells, self.lines = file, index, name, cells, lines
        self.readings = {cell: readings(cell) for cell in dict.fromkeys(cells) if not is_missing(cell)}
        self.texts = [cell for cell, read in self.readings.items() if not any(read)]
        self.marks = {read.shows for read in self.readings.values()} - {""}

    @property
    def is_text(self) -> bool:
        """Whether it holds mostly text, and is no column of numbers with a slip in it."""
        texts = set(self.texts)
        return 2 * sum(cell in texts for cell in self.cells) > sum(cell in self.readings for cell in self.cells)

    def place(self, cell: str) -> str:
        """Where this cell first stands."""
        name = f" ({self.name!r})" if self.name else ""
        return f"{self.file}, line {self.lines[self.cells.index(cell)]}, column {self.index}{name}"

    def fault(self, name: str, cell: str, what: str, help: str) -> TfshValueError:
        return TfshValueError(name, f"{self.place(cell)}: {cell[:40]!r} {what}", help=help)


def read_numbers(
    columns: list[Column], dtype: np.dtype[Any], decimal: Callable[[Column], str], warn: Warn
) -> NDArray[Any]:
    """The columns side by side. `decimal` gives a column's decimal mark, or "" if that is not known."""
    table = np.empty((len(columns[0].cells), len(columns)), dtype)
    for position, column in enumerate(columns):
        mark = decimal(column)
        values = {cell: _value(column, cell, mark, dtype) for cell in dict.fromkeys(column.cells)}
        table[:, position] = [values[cell] for cell in column.cells]
    _warn_of_empty_cells(columns, warn)
    if dtype.kind == "f":
        _warn_of_rounding(columns, dtype, warn)
    return table


def _value(column: Column, cell: str, decimal: str, dtype: np.dtype[Any]) -> float:
    if cell not in column.readings:
        if dtype.kind == "f":
            return math.nan
        raise column.fault("empty-cell", cell, f"is no value, and {dtype} has no nan", "fill it in, or load as f32")
    text = _TRUTHS.get(cell.lower()) or _number_text(column, cell, decimal)
    value = float(text)
    if dtype.kind == "f":
        if abs(value) > float(np.finfo(dtype).max) and "inf" not in text.lower():
            raise column.fault("dtype-mismatch", cell, f"is too large for {dtype}", "correct it, or add `dtype=f64`")
        return value
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    if value.is_integer():
        exact = Decimal(text) if value else Decimal(0)  # A float has too few digits for the largest integers.
        if low <= exact <= high and exact == int(exact):
            return int(exact)
    raise column.fault("dtype-mismatch", cell, f"does not fit {dtype}", "load as f32 or f64, and convert with astype")


def _number_text(column: Column, cell: str, decimal: str) -> str:
    read = column.readings[cell]
    if read.point == read.comma:
        return read.point
    if decimal and read.under(decimal):
        return read.under(decimal)
    if read.shows:
        raise column.fault(
            "ambiguous-number",
            cell,
            f"has {read.shows!r} as its decimal mark, where {decimal!r} was expected",
            "write all the numbers of a column with the same decimal mark, and give that one as `decimal=`",
        )
    raise column.fault(
        "ambiguous-number",
        cell,
        f"could be {read.point} or {read.comma}",
        f'add `decimal="."` to read {read.point}, or `decimal=","` to read {read.comma}',
    )


def refuse_text(columns: list[Column], dtype: np.dtype[Any] | None) -> None:
    for column in columns:
        texts = column.texts
        if dtype is not None and dtype.kind == "b":
            texts = [cell for cell in texts if cell.lower() not in _TRUTHS]
        if texts:
            raise column.fault("text-among-numbers", texts[0], "is not a number", _way_out(column, columns, texts[0]))


def _way_out(column: Column, columns: list[Column], cell: str) -> str:
    others = [other.name or other.index for other in columns if not other.texts]
    without = f"pick the numbers with `columns={others}`" if 0 < len(others) <= 12 else "leave it out with `columns=`"
    if column.is_text:
        return f"{without}, and load the text alone with `columns={column.name or column.index!r}`"
    if not column.name and column.cells[0] == cell:
        return "if that line names the columns, add `header=true`; else correct the cell"
    return f"correct the cell, or empty it to get nan; or {without}; or read all as text with `dtype=string`"


def _warn_of_empty_cells(columns: list[Column], warn: Warn) -> None:
    empty = [(column, cell) for column in columns for cell in column.cells if cell not in column.readings]
    if empty:
        column, cell = empty[0]
        count = "an empty cell was" if len(empty) == 1 else f"this and {len(empty) - 1} more empty cells were"
        advice = "nan spreads through all arithmetic: use `np.nan_to_num(X)`, or drop rows: `X[~np.isnan(X).any(1)]`"
        warn(warning("empty-cell", f"{column.place(cell)}: {count} read as nan", help=advice))


def _warn_of_rounding(columns: list[Column], dtype: np.dtype[Any], warn: Warn) -> None:
    """Long integers are often identifiers or times, in which every digit counts."""
    for column in columns:
        for cell in column.readings:
            if len(cell) > 3 and cell.lstrip("-").isdecimal() and Decimal(float(dtype.type(cell))) != Decimal(cell):
                message = f"{column.place(cell)}: {dtype} rounds {cell} to {float(dtype.type(cell)):.0f}"
                warn(warning("rounded-integer", message, help="to keep every digit, load it with `dtype=i64`"))
                return
