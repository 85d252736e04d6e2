"""From columns of cells to an array of numbers, refusing any cell that could be misread."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfsh.errors import TfshValueError, warning
from tfsh.formats.tables.cells import Readings, as_python_writes, forms_of, is_missing, readings
from tfsh.formats.tables.layout import Warn

_TRUTHS = {"true": "1", "false": "0"}
_EXACT_DIGITS = 15  # of a float64


class ColumnCells:
    """One column's cells, and what each form of cell could mean."""

    def __init__(self, file: str, index: int, name: str, cells: Sequence[str], lines: Sequence[int]) -> None:
        self.file, self.index, self.name, self.cells, self.lines = file, index, name, cells, lines

    @cached_property
    def samples(self) -> dict[str, int]:
        """The first cell of each form, with how many have that form."""
        forms = forms_of(self.cells)
        first = dict(zip(reversed(forms), reversed(self.cells), strict=True))
        return {first[form]: count for form, count in Counter(forms).items()}

    @cached_property
    def empty(self) -> list[str]:
        """Its ways of saying that there is no value."""
        return [*filter(is_missing, self.samples)]

    @cached_property
    def readings(self) -> dict[str, Readings]:
        return {cell: readings(cell) for cell in self.samples if not is_missing(cell)}

    @cached_property
    def texts(self) -> list[str]:
        return [cell for cell, read in self.readings.items() if not any(read)]

    @cached_property
    def marks(self) -> list[str]:
        """The decimal marks that its numbers prove, in the order in which they appear."""
        return [] if self.texts else [*dict.fromkeys(mark for read in self.readings.values() if (mark := read.shows))]

    @property
    def is_text(self) -> bool:
        """Whether it holds mostly text, and is no column of numbers with a slip in it."""
        return 2 * self.count(self.texts) > self.count(self.readings)

    def count(self, samples: Iterable[str]) -> int:
        return sum(self.samples[cell] for cell in samples)

    def place(self, cell: str) -> str:
        """Where this cell first stands."""
        name = f" ({self.name!r})" if self.name else ""
        return f"{self.file}, line {self.lines[self.cells.index(cell)]}, column {self.index}{name}"

    def fault(self, name: str, cell: str, what: str, help: str) -> TfshValueError:
        return TfshValueError(name, f"{self.place(cell)}: {cell[:40]!r} {what}", help=help)


def decimal_mark(column: ColumnCells, picked: list[ColumnCells], every: list[ColumnCells], separator: str) -> str:
    """The mark that the column's own numbers prove, or else those picked with it; "" if that leaves it in doubt.

    A column that was not picked may hold no numbers at all, but lists such as 1,2 or versions such as 1.2. It can
    confirm the likelier reading, and never overturns it.
    """
    if column.marks or all(read.point == read.comma for read in column.readings.values()):
        return column.marks[0] if column.marks else "."
    has_commas = any("," in cell for cell in column.readings)
    if proved := {mark for other in picked for mark in other.marks}:
        # Between commas, a point is too seldom a thousands mark to take another column's word for it.
        is_doubtful = len(proved) > 1 or (proved == {separator} and not has_commas)
        return "" if is_doubtful else proved.pop()
    if separator == "," and not has_commas:
        return "."
    # Semicolons go with the countries where 1,234 is a fraction and 1.234 is not.
    likelier = "," if has_commas and separator == ";" else "."
    elsewhere = {mark for other in every for mark in other.marks}
    return likelier if elsewhere == {likelier} or not (elsewhere or has_commas or separator == ";") else ""


def read_numbers(
    columns: list[ColumnCells], dtype: np.dtype[Any] | None, decimal: Callable[[ColumnCells], str], warn: Warn
) -> NDArray[Any]:
    """The columns side by side, as float64 if no dtype is given. `decimal` gives a column's decimal mark."""
    table = np.empty((len(columns[0].cells), len(columns)), dtype or np.float64)
    for position, column in enumerate(columns):
        mark = decimal(column)
        if (plain := _all_at_once(column, mark, table.dtype)) is not None:
            table[:, position] = plain
            continue
        values = {cell: _value(column, cell, mark, table.dtype) for cell in dict.fromkeys(column.cells)}
        table[:, position] = [values[cell] for cell in column.cells]
        if table.dtype.kind == "f":
            _check_digits(column, mark, values, dtype, warn)
    _warn_of_empty_cells(columns, warn)
    return table


def _all_at_once(column: ColumnCells, decimal: str, dtype: np.dtype[Any]) -> NDArray[Any] | None:
    """The column's values, unless one of them may be refused or rounded, and so each must be looked at."""
    if not all(
        read.point == read.comma != "" or (decimal and read.under(decimal)) for read in column.readings.values()
    ):
        return None
    gaps = dict.fromkeys(column.empty, "nan")
    cells = [*map(gaps.get, column.cells, column.cells)] if gaps else column.cells
    values = np.fromiter(map(float, as_python_writes(cells, decimal)), np.float64, len(cells))
    if dtype.kind == "f":
        return None if (np.abs(values) >= exact_below(dtype)).any() else values
    low, high = _range_of(dtype)
    fit = (max(low, -(10**_EXACT_DIGITS)) <= values) & (values <= min(high, 10**_EXACT_DIGITS))
    is_exact = max(map(len, column.samples)) <= _EXACT_DIGITS and (values == np.trunc(values)).all()
    return values if is_exact and fit.all() else None


def exact_below(dtype: np.dtype[Any]) -> int:
    """From here on, a float of this dtype cannot hold every whole number."""
    return int(2 ** (np.finfo(dtype).nmant + 1))


def _range_of(dtype: np.dtype[Any]) -> tuple[int, int]:
    return (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


def _value(column: ColumnCells, cell: str, decimal: str, dtype: np.dtype[Any]) -> float:
    if is_missing(cell):
        if dtype.kind == "f":
            return math.nan
        raise column.fault("empty-cell", cell, f"is no value, and {dtype} has no nan", "fill it in, or load as `f32`")
    text = _TRUTHS.get(cell.lower()) or _number_text(column, cell, decimal)
    value = float(text)
    if dtype.kind == "f":
        if abs(value) > float(np.finfo(dtype).max) and "inf" not in text.lower():
            raise column.fault("dtype-mismatch", cell, f"is too large for {dtype}", "correct it, or take a wider dtype")
        return value
    low, high = _range_of(dtype)
    if value.is_integer():
        exact = Decimal(text) if value else Decimal(0)  # A float has too few digits for the largest integers.
        if low <= exact <= high and exact == int(exact):
            return int(exact)
    raise column.fault(
        "dtype-mismatch", cell, f"does not fit {dtype}", "load as `f32` or `f64`, and convert with astype"
    )


def _number_text(column: ColumnCells, cell: str, decimal: str) -> str:
    read = readings(cell)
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


def refuse_text(columns: list[ColumnCells], dtype: np.dtype[Any] | None) -> None:
    for column in columns:
        texts = column.texts
        if dtype is not None and dtype.kind == "b":
            texts = [cell for cell in texts if cell.lower() not in _TRUTHS]
        if texts:
            raise column.fault("text-among-numbers", texts[0], "is not a number", _way_out(column, columns, texts[0]))


def _way_out(column: ColumnCells, columns: list[ColumnCells], cell: str) -> str:
    others = [other.name or other.index for other in columns if not other.texts]
    without = f"pick the numbers with `columns={others}`" if 0 < len(others) <= 12 else "leave it out with `columns=`"
    if column.is_text:
        return f"{without}, and load the text alone with `columns={column.name or column.index!r}`"
    if not column.name and column.cells[0] == cell:
        return "if that line names the columns, add `header=true`; else correct the cell"
    return f"correct the cell, or empty it to get nan; or {without}; or read all as text with `dtype=string`"


def _warn_of_empty_cells(columns: list[ColumnCells], warn: Warn) -> None:
    if column := next((each for each in columns if each.empty), None):
        cell, others = column.empty[0], sum(each.count(each.empty) for each in columns) - 1
        count = f"this and {others} more empty cells were" if others else "an empty cell was"
        advice = "nan spreads through all arithmetic: use `np.nan_to_num(X)`, or drop rows: `X[~np.isnan(X).any(1)]`"
        warn(warning("empty-cell", f"{column.place(cell)}: {count} read as nan", help=advice))


def _check_digits(
    column: ColumnCells, decimal: str, values: dict[str, float], dtype: np.dtype[Any] | None, warn: Warn
) -> None:
    """Long numbers are often identifiers or times, in which every digit of the whole part counts."""
    kept = dtype or np.dtype(np.float64)
    bound = exact_below(kept)
    for cell, value in values.items():
        if bound <= abs(value) < math.inf:
            text, held = _number_text(column, cell, decimal), Decimal(float(kept.type(value)))
            # 6.02e23 never claimed its last digits, and nor did 1 with 30 zeros.
            if "e" in text.lower() or int(Decimal(text)) in (held, Decimal(str(kept.type(value)))):
                continue
            keep = "to keep every digit, load that column with `dtype=i64` or `dtype=string`"
            if dtype is None:
                raise column.fault("dtype-mismatch", cell, "is too long for float64", f"{keep}; `dtype=f64` rounds it")
            warn(warning("rounded-integer", f"{column.place(cell)}: {dtype} rounds {cell[:40]} to {held}", help=keep))
            return
