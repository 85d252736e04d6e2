"""An array on a terminal: its dtype and shape, then a row, an aligned grid, or a grid for each slice."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator

import numpy as np

from tfsh.display.view import QUIET, TYPE, WRONG, Line, View, clip, columns, escape, width_of, wrap
from tfsh.errors import TfshError
from tfsh.graph.dtypes import as_dtype
from tfsh.graph.wording import counted
from tfsh.lang.host.arrays import Array
from tfsh.lang.host.text import to_str

_MOST_ITEMS = 100  # of a vector
_MOST_ROWS = 20
_MOST_SLICES = 4
_ROWS_WHEN_CUT = 8
_WIDEST_CELL = 24
_GAP = "  "


def array_type(value: Array | np.generic) -> str:
    """``f32[2, 3]``, as a program writes it."""
    try:
        dtype = "string" if value.dtype == object else as_dtype(value.dtype).short
    except TfshError:
        dtype = value.dtype.name
    return f"{dtype}{list(value.shape)}"


class ArrayView(View):
    """What does not fit is left out from the middle, and a last line then sums up the whole array."""

    def __init__(self, value: Array | np.generic) -> None:
        self.value = value

    def lines(self, width: int) -> list[Line]:
        array, heading = self.value, (array_type(self.value), TYPE)
        if not isinstance(array, np.ndarray) or not array.ndim or not array.size:
            return wrap([heading, (_GAP + escape(to_str(array) if array.size else "[]"), "")], width, 2)
        if array.ndim == 1:
            row, whole = _row(array), len(array) <= _MOST_ITEMS
            beside = [heading, (_GAP + escape(" ".join(to_str(array[:_MOST_ITEMS]).split("\n"))), "")]
            lines = [beside] if whole and width_of(beside) <= width else [[heading], *_in_rows(row, width)]
        else:
            grids, whole = _slices(array, width)
            lines = [[heading], *grids]
        return lines if whole else lines + wrap([(" " + _summary(array), QUIET)], width, 1)


def _ends(count: int, most: int) -> list[int | None]:
    """The indices to show, with None where the middle is left out."""
    if count <= most:
        return list(range(count))
    return [*range((most + 1) // 2), None, *range(count - most // 2, count)]


def _kept(indices: list[int | None]) -> list[int]:
    return [index for index in indices if index is not None]


def _cells(array: Array, precision: int) -> list[str]:
    """The elements as text of one width, with their decimal points in line."""
    flat = array.ravel()
    if flat.dtype.kind not in "biufc":
        words = [clip(escape(repr(each)), _WIDEST_CELL) for each in flat.tolist()]
        size = max(map(columns, words))
        return [word + " " * (size - columns(word)) for word in words]
    sizes = np.abs(flat[np.isfinite(flat)]) if flat.dtype.kind == "f" else flat[:0]
    with np.printoptions(legacy="1.25", floatmode="maxprec", sign="-", threshold=sys.maxsize, linewidth=sys.maxsize):
        # One tiny element must not put a whole grid of ordinary numbers into scientific notation.
        plain = bool(sizes.size and sizes.max() >= 0.01 and precision < 8)
        return np.array2string(flat, separator="|", precision=precision, suppress_small=plain)[1:-1].split("|")


def _styled(cell: str) -> tuple[str, str]:
    return cell, WRONG if cell.strip() in ("nan", "inf", "-inf") else ""


def _row(vector: Array) -> list[tuple[int | None, str]]:
    indices = _ends(len(vector), _MOST_ITEMS if len(vector) <= _MOST_ITEMS else 20)
    cells = iter(_cells(vector[_kept(indices)], 8))
    return [(index, "" if index is None else next(cells)) for index in indices]


def _in_rows(items: list[tuple[int | None, str]], width: int) -> list[Line]:
    """A long vector over several lines, each of which starts with the index of its first element."""
    margin = len(str(items[-1][0])) + 1
    across = max(1, (width - margin - 2) // (columns(items[0][1]) + len(_GAP)))
    across = across - across % 5 or across
    lines: list[Line] = []
    count = 0
    for index, cell in items:
        if index is None:
            lines.append([("…".rjust(margin), QUIET)])
            count = 0
            continue
        if count % across == 0:
            lines.append([(f"{index:>{margin}} │", QUIET)])
        lines[-1] += [(_GAP if count % across else " ", ""), _styled(cell)]
        count += 1
    return lines


def _slices(array: Array, width: int) -> tuple[list[Line], bool]:
    """The grids, and whether they hold every element."""
    # A batch of images with one channel reads better as images than as columns one element wide.
    tail = ", 0" if array.ndim > 3 and array.shape[-1] == 1 else ""
    array = array[..., 0] if tail else array
    outer, (height, length) = array.shape[:-2], array.shape[-2:]
    count = math.prod(outer)
    is_small = count * (height + 2) <= 2 * _MOST_ROWS
    slices = _ends(count, count if is_small else _MOST_SLICES if height <= _ROWS_WHEN_CUT else 2)
    rows = _ends(height, height if is_small and height <= 1.5 * _MOST_ROWS else _ROWS_WHEN_CUT)
    places = [np.unravel_index(index, outer) if outer else () for index in _kept(slices)]
    margin = len(str(height - 1)) + 1
    shown, cells = _fitted(np.stack([array[place][_kept(rows)] for place in places]), width - margin - 3)
    size = max(columns(cells[0]), len(str(length - 1)))
    # `rjust` counts characters, and a wide character fills two columns.
    waiting = (cell.rjust(size - columns(cell) + len(cell)) for cell in cells)
    titles, lines = iter(places), list[Line]()
    for index in slices:
        if index is None:
            lines.append([(f" … {counted(count - len(places), 'more slice')}", QUIET)])
            continue
        if outer:
            lines.append([(f" [{', '.join(map(str, next(titles)))}, :, :{tail}]", "bold")])
        if index == 0:
            numbers = _GAP.join("…" if column is None else str(column).rjust(size) for column in shown)
            lines.append([(" " * (margin + 3) + numbers, QUIET)])
        lines += [_grid_line(row, shown, waiting, margin) for row in rows]
    return lines, None not in (*slices, *rows, *shown)


def _grid_line(row: int | None, shown: list[int | None], cells: Iterator[str], margin: int) -> Line:
    """It takes one of the cells for each column that is shown."""
    line: Line = [(f"{'…' if row is None else row:>{margin}} │", QUIET)]
    for column in shown if row is not None else ():
        line += [(_GAP if len(line) > 1 else " ", ""), ("…", QUIET) if column is None else _styled(next(cells))]
    return line


def _fitted(block: Array, room: int) -> tuple[list[int | None], list[str]]:
    """The columns that fit and their cells. Digits give way before columns do."""
    length = block.shape[-1]
    for precision in (8, 4):
        most = min(length, room // 3 + 1)
        while True:
            shown = _ends(length, most)
            cells = _cells(block[..., _kept(shown)], precision)
            step = max(columns(cells[0]), len(str(length - 1))) + len(_GAP)
            able = max(1, (room + len(_GAP) - 3 * (most < length)) // step)
            if most <= able:
                break
            most = min(most - 1, max(able, most // 2))
        if most == length:
            break
    return shown, cells


def _summary(array: Array) -> str:
    parts = [counted(array.size, "element")]
    if array.dtype.kind == "b":
        parts.append(f"{np.count_nonzero(array):,} true")
    elif array.dtype.kind in "iuf":
        finite = np.isfinite(array)
        numbers = array if finite.all() else array[finite]
        if numbers.size:
            with np.errstate(all="ignore"):
                mean = numbers.mean(dtype=np.float64)
            parts += [f"min {numbers.min():.6g}", f"max {numbers.max():.6g}", f"mean {mean:.6g}"]
        if numbers.size < array.size:
            parts.append(f"{array.size - numbers.size:,} nan or inf")
    return ", ".join(parts)
