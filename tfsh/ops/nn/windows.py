"""The windows that convolution and pooling slide over a batch of images, [batch, height, width, channels].

A table lists the pixel under each cell of each window. Copying pixels by that table turns a
convolution into one matrix product, and pooling into one reduction. The table read backwards
carries gradients to the pixels that they came from.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, TfshValueError, UnimplementedError
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace
from tfsh.graph.shapes import Shape, Size
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.cores import in_halves
from tfsh.ops.core.folding import static_sizes
from tfsh.ops.core.shape_rules import with_rank

DATA_FORMAT = Attr("string", "NHWC", ("NHWC", "NCHW"))
PADDING = Attr("string", allowed=("SAME", "VALID"))
_ELEMENTS_AT_ONCE = 1 << 19  # few enough to stay in the processor's cache


def channels_last(op: Operation, values: tuple[Any, ...]) -> tuple[Any, ...]:
    """Four sizes or steps in the order batch, height, width, channels, whatever the node's own order."""
    return values if op.attrs["data_format"] == "NHWC" else (values[0], *values[2:], values[1])


def image_shape(op: Operation, batch: Size, height: Size, width: Size, channels: Size) -> Shape:
    last = op.attrs["data_format"] == "NHWC"
    return Shape((batch, height, width, channels) if last else (batch, channels, height, width))


def image_sizes(op: Operation, images: Tensor) -> tuple[Size, ...]:
    advice = f"images are [batch, height, width, channels]; for MNIST, `reshape({spelling(images)}, [-1, 28, 28, 1])`"
    return channels_last(op, with_rank(op, images, 4, advice))


def steps(op: Operation, key: str) -> tuple[int, ...]:
    """An attr that holds a positive number for each of the four axes."""
    values = op.attrs.get(key, (1, 1, 1, 1))
    if len(values) != 4 or min(values) < 1:
        size = max(1, *values) if values else 1
        raise TfshValueError(
            "bad-window",
            f"`{key}` of {op.type} is four positive numbers, not {list(values)}",
            help=f"give one each for batch, height, width and channels: [1, {size}, {size}, 1]",
        )
    return channels_last(op, values)


def window_counts(op: Operation, sizes: tuple[Size, ...], window: tuple[Size, ...]) -> list[Size]:
    """How many windows fit down and across an image with this height and width."""
    counts: list[Size] = []
    for size, cells, stride, gap in zip(
        sizes, window, steps(op, "strides")[1:3], steps(op, "dilations")[1:3], strict=True
    ):
        reach = 1 if op.attrs["padding"] == "SAME" else None if cells is None else (cells - 1) * gap + 1
        if size is None or reach is None:
            counts.append(None)
        elif reach > size and op.attrs["padding"] == "VALID":
            message = f"a window of {reach} pixels does not fit an image of {Shape(sizes).text} pixels"
            advice = 'use a smaller window, or "SAME" padding, which lets a window hang over the edge'
            raise TfshValueError("bad-window", message, help=advice)
        else:
            counts.append((size - reach) // stride + 1)
    return counts


def four_sizes(op: Operation, sizes: Tensor) -> tuple[Size, ...]:
    """The shape that a gradient node is told to give."""
    shape = static_sizes(sizes)
    if shape.ndims not in (None, 4):
        message = f"{op.type} needs four sizes, not {shape.text}"
        raise TfshValueError("bad-shape", message, help="pass `shape(x)` for the tensor whose gradient this is")
    return shape.dims or (None,) * 4


def check_gradient_shape(op: Operation, dy: Tensor, expected: Shape) -> None:
    if not dy.shape.fits(expected):
        message = f"{op.type} needs a gradient of shape {expected.text}, and got {dy.shape.text}"
        error = TfshValueError("shape-mismatch", message, help="a gradient has the shape of the result that it is for")
        raise error.about(dy, f"is {dy.shape.text}")


class Windows:
    """Where a node's windows lie on images of one height and width."""

    def __init__(self, op: Operation, sizes: tuple[int, ...], window: tuple[int, ...]) -> None:
        self.sizes = sizes
        self.counts = tuple(count or 0 for count in window_counts(op, sizes, window))
        limits.check_array((*self.counts, *window), 32)
        axes = zip(sizes, window, steps(op, "strides")[1:3], steps(op, "dilations")[1:3], self.counts, strict=True)
        rows, columns = (_positions(*axis, op.attrs["padding"]) for axis in axes)
        rows, columns = rows[:, None, :, None], columns[None, :, None, :]
        self.pixels = sizes[0] * sizes[1]
        inside = (rows >= 0) & (rows < sizes[0]) & (columns >= 0) & (columns < sizes[1])
        # [windows, cells]. A cell over the edge points just past the last pixel, where `gather` puts the padding.
        self.table = np.where(inside, rows * sizes[1] + columns, self.pixels).reshape(-1, window[0] * window[1])

    def gather(self, xp: Namespace, images: Array, padding: float = 0, cells_first: bool = False) -> Array:
        """[batch, windows, cells, channels], or [batch, cells, windows, channels], which reduces more quickly."""
        pixels = images.reshape(len(images), self.pixels, images.shape[3])
        return _taken(xp, pixels, self.table.T if cells_first else self.table, padding)

    def scatter(self, xp: Namespace, cells: Array, cells_first: bool = False) -> Array:
        """The reverse of `gather`: give each pixel the sum of all the cells that lie on it."""
        batch, channels = len(cells), cells.shape[3]
        table = self._cells_first_on_pixels if cells_first else self._cells_on_pixels
        shares = _taken(xp, cells.reshape(batch, self.table.size, channels), table, 0)
        total = shares[:, 0] if len(table) == 1 else shares.sum(axis=1, dtype=cells.dtype)
        return total.reshape(batch, *self.sizes, channels)

    def parts(self, sizes: tuple[int, ...]) -> Iterator[slice]:
        """Cut a batch of images with these sizes into parts whose windows fit in the cache."""
        each = self.table.size * sizes[3]
        limits.check_array((each,), 24)
        step = max(1, _ELEMENTS_AT_ONCE // max(1, each))
        return (slice(start, start + step) for start in range(0, max(1, sizes[0]), step))

    def in_parts(self, xp: Namespace, sizes: tuple[int, ...], compute: Callable[[slice], Array]) -> Array:
        results = self.for_each_part(xp, sizes, compute)
        return results[0] if len(results) == 1 else xp.concatenate(results)

    def for_each_part(self, xp: Namespace, sizes: tuple[int, ...], compute: Callable[[slice], Array]) -> list[Array]:
        parts = list(self.parts(sizes))
        if xp is not np or len(parts) == 1:
            return [compute(part) for part in parts]
        first, second = in_halves(lambda half: [compute(part) for part in parts[half]], len(parts))
        return first + second

    @functools.cached_property
    def _cells_on_pixels(self) -> Array:
        return _reversed(self.table.ravel(), self.pixels)

    @functools.cached_property
    def _cells_first_on_pixels(self) -> Array:
        return _reversed(self.table.T.ravel(), self.pixels)


def _positions(size: int, cells: int, stride: int, gap: int, count: int, padding: str) -> Array:
    """Along one axis, the position of each cell of each window. Odd padding puts its extra pixel last."""
    overhang = max(0, (count - 1) * stride + (cells - 1) * gap + 1 - size) if padding == "SAME" else 0
    return np.arange(count)[:, None] * stride + np.arange(cells) * gap - overhang // 2


def _taken(xp: Namespace, rows: Array, table: Array, padding: float) -> Array:
    batch, count, channels = rows.shape
    if table.size and table.max() == count:
        rows = xp.concatenate([rows, xp.full((batch, 1, channels), padding, rows.dtype)], axis=1)
    return xp.take(rows, xp.asarray(table), axis=1)


def _reversed(pixel_of_cell: Array, pixels: int) -> Array:
    """A column for each pixel that lists the cells on it, filled up with a number just past the last cell."""
    cells = np.argsort(pixel_of_cell, kind="stable")[: np.count_nonzero(pixel_of_cell < pixels)]
    owners = pixel_of_cell[cells]
    places = np.arange(len(cells)) - np.searchsorted(owners, owners)
    table = np.full((places.max(initial=0) + 1, pixels), len(pixel_of_cell))
    table[places, owners] = cells
    return table


def windows_of(op: Operation, state: dict[str, Any], sizes: tuple[int, ...], window: tuple[int, ...]) -> Windows:
    """The node's windows for these sizes, which the session keeps until the sizes change."""
    if state.get("sizes") != (sizes, window):
        _check_runnable(op)
        state["windows"] = Windows(op, sizes, window)
        state["sizes"] = sizes, window
    return state["windows"]


def _check_runnable(op: Operation) -> None:
    is_pooling = "ksize" in op.attrs
    if op.attrs["data_format"] != "NHWC":
        raise (InvalidArgumentError if is_pooling else UnimplementedError)(
            "not-supported",
            f"{op.type} runs only on images with their channels last",
            help='leave data_format as "NHWC"; `transpose(x, [0, 2, 3, 1])` moves the channels there',
        )
    for key in ("ksize", "strides", "dilations"):
        batch, height, width, channels = steps(op, key)
        if batch != 1 or channels != 1:
            raise (UnimplementedError if is_pooling else InvalidArgumentError)(
                "bad-window",
                f"{op.type} slides over height and width only, and `{key}` is {list(op.attrs[key])}",
                help=f"the first and last must be 1: [1, {max(batch, height)}, {max(width, channels)}, 1]",
            )
