"""Convolution, pooling, narrow products and row updates, in forms that XLA compiles better than the general ones."""

from __future__ import annotations

import functools
import math
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from tfsh.graph.cell import Cell
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, OpDef
from tfsh.ops.math.arithmetic import ADD, MUL, SUB
from tfsh.ops.math.matrices import MAT_MUL
from tfsh.ops.nn.convolution import CONV2D, CONV2D_BACKPROP_FILTER, CONV2D_BACKPROP_INPUT
from tfsh.ops.nn.pooling import MAX_POOL, MAX_POOL_GRAD
from tfsh.ops.state.row_updates import SCATTER_ADD, SCATTER_SUB
from tfsh.runtime.backends.donation import GuardedCell
from tfsh.runtime.devices import Kernel

# With fewer columns in the result, XLA's product on the CPU cannot fill its vector registers.
_NARROW = 16
_FEW_CELLS = 9  # in a window, each of which is compiled by itself


def kernel(op: Operation, general: Kernel) -> Kernel:
    """XLA's version of this node, in the usual cases. The op's `general` kernel does, or refuses, the rest."""
    attrs = op.attrs
    if op.op_def.elementwise and op.outputs[0].dtype.is_floating and not _is_among_plain_arithmetic(op):
        # XLA's algebra would cancel one node against the next, and make 100 of log(exp(100.0)), which is inf.
        return lambda *inputs: lax.optimization_barrier(general(*inputs))
    if op.kind is MAT_MUL and attrs["transpose_a"] and not attrs["transpose_b"]:
        return functools.partial(_product_of_columns, general)
    if op.kind in (SCATTER_ADD, SCATTER_SUB):
        return functools.partial(_update_rows, general, op.kind is SCATTER_SUB)
    if attrs.get("data_format") != "NHWC" or not op.outputs[0].dtype.is_floating:
        return general
    if any(attrs.get(key, (1,))[axis] != 1 for key in ("strides", "dilations", "ksize") for axis in (0, -1)):
        return general

    def convolve(images: Array, filter: Array) -> Array:
        layout = ("NHWC", "HWIO", "NHWC")
        strides, gaps = attrs["strides"][1:3], attrs["dilations"][1:3]
        return lax.conv_general_dilated(images, filter, strides, attrs["padding"], None, gaps, layout)

    def in_tiles(images: Array) -> Array | None:
        """[batch, rows, down, columns, across, channels], if the windows tile the image."""
        (batch, height, width, channels), (_, down, across, _) = images.shape, attrs["ksize"]
        if attrs["ksize"] != attrs["strides"] or height % down or width % across:
            return None
        return images.reshape(batch, height // down, down, width // across, across, channels)

    def pool(images: Array) -> Array:
        cells = in_tiles(images)
        if cells is not None and math.prod(attrs["ksize"]) <= _FEW_CELLS:  # XLA then shares this with the gradient.
            return _over_window(jnp.maximum, cells)[:, :, 0, :, 0]
        return lax.reduce_window(images, -jnp.inf, lax.max, attrs["ksize"], attrs["strides"], attrs["padding"])

    def to_winners(images: Array, pooled: Array, dy: Array) -> Array:
        cells = in_tiles(images)
        return general(images, pooled, dy) if cells is None else _to_first_largest(cells, dy).reshape(images.shape)

    def to_images(sizes: Array, filter: Array, dy: Array) -> Array:
        return _transposed(lambda images: convolve(images, filter), sizes, dy)

    def to_filter(images: Array, sizes: Array, dy: Array) -> Array:
        return _transposed(lambda filter: convolve(images, filter), sizes, dy)

    kernels: dict[OpDef, Kernel] = {
        CONV2D: convolve,
        CONV2D_BACKPROP_INPUT: to_images,
        CONV2D_BACKPROP_FILTER: to_filter,
        MAX_POOL: pool,
        MAX_POOL_GRAD: to_winners,
    }
    return kernels.get(op.kind, general)


def _is_among_plain_arithmetic(op: Operation) -> bool:
    """Between sums and products XLA cancels nothing, and a barrier there would only make it compile more slowly."""
    return all(each.kind in (ADD, SUB, MUL) for each in (op, *op.outputs[0].users))


def _update_rows(general: Kernel, subtracts: bool, table: Cell, indices: Array, rows: Array) -> Cell:
    if not isinstance(table, GuardedCell) or table.value is not table.start:
        return general(table, indices, rows)
    table.add_to_rows(indices, -rows if subtracts else rows)
    return table


def _product_of_columns(general: Kernel, a: Array, b: Array) -> Array:
    """a.T @ b. A narrow one, such as the gradient of a classifier's last layer, is quicker lying on its side."""
    if a.ndim == b.ndim == 2 and len(a) == len(b) and b.shape[1] < _NARROW <= a.shape[1]:
        return lax.optimization_barrier(general(b, a)).T
    return general(a, b)


def _over_window(combine: Any, cells: Array) -> Array:
    each = (cells[:, :, i : i + 1, :, j : j + 1] for i in range(cells.shape[2]) for j in range(cells.shape[4]))
    return functools.reduce(combine, each)


def _to_first_largest(cells: Array, dy: Array) -> Array:
    """The gradient of max pooling, for windows that tile the image."""
    down, across = cells.shape[2], cells.shape[4]
    number = jnp.arange(down * across, dtype=jnp.int32).reshape(down, 1, across, 1)
    first = _over_window(jnp.minimum, jnp.where(cells == _over_window(jnp.maximum, cells), number, number.size))
    return jnp.where(first == number, dy[:, :, None, :, None], 0)


def _transposed(linear: Any, sizes: Array, dy: Array) -> Array:
    """The gradient of a linear function is its transpose."""
    return jax.linear_transpose(linear, jax.ShapeDtypeStruct(tuple(sizes.tolist()), dy.dtype))(dy)[0]
