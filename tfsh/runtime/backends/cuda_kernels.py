"""What a GPU does in a way of its own, with fewer kernels to start and fewer copies than the general one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Namespace, OpDef
from tfsh.ops.nn.convolution import CONV2D, CONV2D_BACKPROP_FILTER, CONV2D_BACKPROP_INPUT
from tfsh.ops.nn.pooling import MAX_POOL, MAX_POOL_GRAD
from tfsh.ops.random.distributions import RANDOM_UNIFORM
from tfsh.ops.random.generators import Unseeded, generator_of
from tfsh.ops.state.row_updates import FOR_ROWS
from tfsh.runtime.devices import Kernel

State = dict[str, Any]

# These write rows in place, which CuPy can and JAX cannot.
ROW_UPDATES = frozenset(FOR_ROWS.values())

# The host draws fewer numbers, and copies them, in the time that it takes to start the card's dozen kernels.
_WORTH_DRAWING = 1 << 14
_MOST_IN_WINDOWS = 1 << 27  # elements. Beyond that, the general kernel takes the batch in parts.


def kernel(xp: Namespace, op: Operation, state: State, general: Kernel) -> Kernel:
    """The GPU's version of this node, in the usual cases. The op's `general` kernel does, or refuses, the rest."""
    own = _KERNELS.get(op.kind)
    if own is None or op.attrs.get("data_format", "NHWC") != "NHWC":
        return general

    def own_or_general(*inputs: Array) -> Array:
        result = own(xp, op, state, *inputs) if all(each.size for each in inputs) else None
        return general(*inputs) if result is None else result

    return own_or_general


# Each of these gives None for a case that it leaves to the general kernel.


def _uniform(xp: Namespace, op: Operation, state: State, shape: Array) -> Array | None:
    generator, sizes = generator_of(op, state), shape.tolist()
    is_free = isinstance(generator, Unseeded) and not generator.must_repeat
    if not is_free or math.prod(sizes) < _WORTH_DRAWING or min(sizes) < 0:
        return None
    limits.check_array(sizes, 16)
    start = int.from_bytes(generator.words(2, 0).tobytes())
    return _unit_floats(xp, start, math.prod(sizes), op.attrs["dtype"].numpy).reshape(sizes)


def _unit_floats(xp: Namespace, start: int, count: int, dtype: np.dtype[Any]) -> Array:
    """Numbers from 0 up to 1: a counter, scrambled by SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = xp.arange(count, dtype=np.uint64)
    bits *= np.uint64(0x9E3779B97F4A7C15)
    bits += np.uint64(start)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(multiplier)
    digits = np.finfo(dtype).nmant
    return (bits >> np.uint64(64 - digits)).astype(dtype) * dtype.type(2.0**-digits)


def _tiles(op: Operation, images: Array) -> Array | None:
    """A view as [batch, rows, down, columns, across, channels], if the windows cover the images exactly once."""
    (first, down, across, last), (batch, height, width, channels) = op.attrs["ksize"], images.shape
    if op.attrs["ksize"] != op.attrs["strides"] or first * last != 1 or height % down or width % across:
        return None
    return images.reshape(batch, height // down, down, width // across, across, channels)


def _max_pool(xp: Namespace, op: Operation, state: State, images: Array) -> Array | None:
    cells = _tiles(op, images)
    return None if cells is None else cells.max(axis=(2, 4))


def _to_winners(xp: Namespace, op: Operation, state: State, images: Array, _: Array, dy: Array) -> Array | None:
    cells = _tiles(op, images)
    if cells is None:
        return None
    count = cells.shape[2] * cells.shape[4]
    if "earliness" not in state:
        numbers = np.arange(count, 0, -1).astype(np.min_scalar_type(count))
        state["earliness"] = xp.asarray(numbers.reshape(cells.shape[2], 1, cells.shape[4], 1))
    claims = (cells == cells.max(axis=(2, 4), keepdims=True)) * state["earliness"]
    return ((claims == claims.max(axis=(2, 4), keepdims=True)) * dy[:, :, None, :, None]).reshape(images.shape)


def _as_rows(xp: Namespace, op: Operation, images: Array, window: Sequence[int], is_back: bool = False) -> Array | None:
    """[batch, height, width, the numbers under a window], if the windows move by one pixel and fit in memory."""
    (batch, height, width, channels), (down, across) = images.shape, window[:2]
    is_plain = set(op.attrs["strides"]) == set(op.attrs["dilations"]) == {1}
    if not is_plain or 0 in window:
        return None
    # Odd padding puts its extra pixel last. The way back has the padding that the way there has not.
    margins = [((n - 1) // 2, n // 2) if op.attrs["padding"] == "SAME" else (0, 0) for n in (down, across)]
    if is_back:
        margins = [(n - 1 - before, n - 1 - after) for n, (before, after) in zip(window, margins, strict=False)]
    (top, bottom), (left, right) = margins
    sizes = (batch, top + height + bottom - down + 1, left + width + right - across + 1)
    if math.prod(sizes) * down * across * channels > _MOST_IN_WINDOWS:
        return None
    padded = xp.zeros((batch, top + height + bottom, left + width + right, channels), images.dtype)
    padded[:, top : top + height, left : left + width] = images
    strides = padded.strides[:3] + padded.strides[1:]
    return xp.lib.stride_tricks.as_strided(padded, (*sizes, down, across, channels), strides).reshape(*sizes, -1)


def _as_matrix(array: Array) -> Array:
    return array.reshape(-1, array.shape[-1])


def _convolve(xp: Namespace, op: Operation, state: State, images: Array, filter: Array, is_back: bool = False) -> Any:
    rows = _as_rows(xp, op, images, filter.shape, is_back)
    return None if rows is None else (_as_matrix(rows) @ _as_matrix(filter)).reshape(*rows.shape[:3], -1)


def _to_images(xp: Namespace, op: Operation, state: State, sizes: Array, filter: Array, dy: Array) -> Array | None:
    """A convolution of `dy` with the filter turned round. That copies less, unless `dy` has far more channels."""
    channels, filters = filter.shape[2:]
    return None if filters > 4 * channels else _convolve(xp, op, state, dy, filter[::-1, ::-1].swapaxes(2, 3), True)


def _to_filter(xp: Namespace, op: Operation, state: State, images: Array, sizes: Array, dy: Array) -> Array | None:
    rows = _as_rows(xp, op, images, sizes.tolist())
    return None if rows is None else (_as_matrix(rows).T @ _as_matrix(dy)).reshape(sizes.tolist())


_KERNELS: dict[OpDef, Kernel] = {
    RANDOM_UNIFORM: _uniform,
    MAX_POOL: _max_pool,
    MAX_POOL_GRAD: _to_winners,
    CONV2D: _convolve,
    CONV2D_BACKPROP_INPUT: _to_images,
    CONV2D_BACKPROP_FILTER: _to_filter,
}
