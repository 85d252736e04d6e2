"""The windows that convolution and pooling slide over a batch of images, [batch, height, width, channels].

A table lists the pixel under each cell of each window. Copying pixels by that table turns a
convolution into one matrix product, and pooling into one reduction. The table read backwards
carries gradients to the pixels that they came from.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfsh import limits
from tfsh.graph.alignment import aligned_empty
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Namespace
from tfsh.ops.core import cores
from tfsh.ops.nn.window_rules import check_runnable, steps, window_counts

_ELEMENTS_ON_A_DEVICE = 1 << 25  # It wants few and large calls, so only its memory sets a bound.


class Sweep(NamedTuple):
    """How the windows lie along the height of an image, or along its width."""

    size: int  # of the image
    cells: int  # in a window
    stride: int
    gap: int  # from one cell to the next
    count: int  # type: ignore[assignment]  # of windows
    first: int  # where the first window starts: below 0 if it hangs over the edge

    @property
    def positions(self) -> Array:
        """[windows, cells]"""
        return self.first + np.arange(self.count)[:, None] * self.stride + np.arange(self.cells) * self.gap


class Resident:
    """A NumPy array that a kernel needs in every run. A GPU is sent it once."""

    def __init__(self, array: Array) -> None:
        self.array, self._copy = array, None

    def on(self, xp: Namespace) -> Array:
        if self._copy is None or hasattr(self._copy, "at"):  # JAX's copy may belong to one compilation.
            self._copy = xp.asarray(self.array)
        return self._copy


class RowNumbers:
    """Numbers of rows to copy, out of `count`. The number just past the last row stands for padding."""

    def __init__(self, numbers: Array, count: int) -> None:
        self.numbers, self.count = np.ascontiguousarray(numbers, np.intp), count
        self._resident = Resident(self.numbers)
        self._has_padding = numbers.max(initial=-1) == count

    @staticmethod
    def of_pixels(down: Sweep, rows: Array, across: Sweep, columns: Array) -> RowNumbers:
        inside = (rows >= 0) & (rows < down.size) & (columns >= 0) & (columns < across.size)
        pixels = down.size * across.size
        return RowNumbers(np.where(inside, rows * across.size + columns, pixels), pixels)

    def take(self, xp: Namespace, source: Array, padding: float = 0) -> Array:
        """From [batch, ..., channels] to [batch, the table's axes, channels]."""
        batch, channels = len(source), source.shape[-1]
        rows = source.reshape(batch, self.count, channels)
        if self._has_padding:
            rows = xp.concatenate([rows, xp.full((batch, 1, channels), padding, rows.dtype)], axis=1)
        if xp is not np:
            return xp.take(rows, self._resident.on(xp), axis=1)
        # In its usual mode, NumPy would fill a buffer of its own first.
        return rows.take(self.numbers, 1, aligned_empty((batch, *self.numbers.shape, channels), rows.dtype), "clip")

    @functools.cached_property
    def backwards(self) -> RowNumbers:
        """A column for each row, which lists the places that it is copied to."""
        flat = self.numbers.ravel()
        copies = np.argsort(flat, kind="stable")[: np.count_nonzero(flat < self.count)]
        owners = flat[copies]
        places = np.arange(len(copies)) - np.searchsorted(owners, owners)
        numbers = np.full((places.max(initial=0) + 1, self.count), flat.size)
        numbers[places, owners] = copies
        return RowNumbers(numbers, flat.size)


class Windows:
    """Where a node's windows lie on images of one height and width."""

    def __init__(self, op: Operation, sizes: tuple[int, ...], window: tuple[int, ...]) -> None:
        self.sizes, self.pixels = sizes, math.prod(sizes)
        self.counts = tuple(count or 0 for count in window_counts(op, sizes, window))
        limits.check_array((*self.counts, *window), 32)
        axes = zip(sizes, window, steps(op, "strides")[1:3], steps(op, "dilations")[1:3], self.counts, strict=True)
        self.down, self.across = (_axis(*axis, op.attrs["padding"]) for axis in axes)
        self.shape = (math.prod(self.counts), math.prod(window))  # windows, cells
        self.other_tables: dict[Any, RowNumbers] = {}

    @functools.cached_property
    def by_window(self) -> RowNumbers:
        """[windows, cells]"""
        rows, columns = self.down.positions[:, None, :, None], self.across.positions[None, :, None, :]
        return RowNumbers(
            RowNumbers.of_pixels(self.down, rows, self.across, columns).numbers.reshape(self.shape), self.pixels
        )

    @functools.cached_property
    def by_cell(self) -> RowNumbers:
        """[cells, windows], which reduces more quickly."""
        return RowNumbers(self.by_window.numbers.T, self.pixels)

    @functools.cached_property
    def of_pixel(self) -> RowNumbers | None:
        """[pixels]: the window that each is in, unless windows overlap."""
        cells = self.by_window.backwards.numbers
        return RowNumbers(cells[0] // self.shape[1], self.shape[0]) if len(cells) == 1 else None

    @functools.cached_property
    def cells_inside(self) -> Resident:
        """For each window, how many of its cells lie on the image."""
        return Resident((self.by_window.numbers < self.pixels).sum(axis=1, keepdims=True))

    def scatter(self, xp: Namespace, table: RowNumbers, cells: Array) -> Array:
        """The reverse of `table.take`: give each pixel the sum of all the cells that lie on it."""
        shares = table.backwards.take(xp, cells)
        total = shares[:, 0] if shares.shape[1] == 1 else shares.sum(axis=1, dtype=cells.dtype)
        return total.reshape(len(cells), *self.sizes, cells.shape[-1])

    def parts(self, xp: Namespace, sizes: tuple[int, ...], most: int, filters: int = 0) -> Sequence[slice]:
        """Cut a batch of images with these sizes into parts whose windows have at most this many elements."""
        each = math.prod(self.shape) * sizes[3]
        if xp is not np:
            return parts_of(sizes[0], each, _ELEMENTS_ON_A_DEVICE)
        return parts_of(sizes[0], each, most, sizes[0] * each * filters)


def _axis(size: int, cells: int, stride: int, gap: int, count: int, padding: str) -> Sweep:
    """Odd padding puts its extra pixel last."""
    overhang = max(0, (count - 1) * stride + (cells - 1) * gap + 1 - size) if padding == "SAME" else 0
    return Sweep(size, cells, stride, gap, count, -(overhang // 2))


def parts_of(batch: int, each: int, most: int, multiplications: int = 0) -> Sequence[slice]:
    limits.check_array((each,), 24)
    largest = batch if multiplications < cores.WORTH_TWO_CORES else (batch + 1) // 2
    return cores.cut(batch, min(largest, most // max(1, each)))


def for_each(xp: Namespace, compute: Callable[[slice], Array], parts: Sequence[slice]) -> list[Array]:
    return cores.for_each(compute, parts) if xp is np else [compute(part) for part in parts]


def joined(
    xp: Namespace, compute: Callable[[slice], Array], parts: Sequence[slice], sizes: tuple[int, ...], dtype: Any
) -> Array:
    """The results for the parts of a batch, as one array with these sizes."""
    if len(parts) == 1:
        return compute(parts[0]).reshape(sizes)
    if xp is not np:
        return xp.concatenate([compute(part) for part in parts]).reshape(sizes)
    result = aligned_empty(sizes, dtype)
    cores.for_each(lambda part: np.copyto(result[part], compute(part).reshape(result[part].shape)), parts)
    return result


def windows_of(op: Operation, state: dict[str, Any], sizes: tuple[int, ...], window: tuple[int, ...]) -> Windows:
    """The node's windows for these sizes, which the session keeps until the sizes change."""
    if state.get("sizes") != (sizes, window):
        check_runnable(op)
        state["windows"] = Windows(op, sizes, window)
        state["sizes"] = sizes, window
    return state["windows"]
