"""Move a tensor's elements about: swap its axes, reverse them, or repeat the whole."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape, Size
from tfsh.ops.arrays import fills, ranges, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_list, static_sizes
from tfsh.ops.core.packing import PACK
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import checked_axis, with_rank
from tfsh.ops.core.sizes import INDEX_TYPE, rank_with_one_each
from tfsh.ops.math import reductions, unbroadcast

_QUICKER_THAN_A_VIEW = 1 << 16  # Up to so many elements, NumPy makes and reads real copies faster.

_QUICKER_THAN_A_VIEW = 1 << 16  # Up to so many elements, NumPy makes and reads real copies faster.


def _transposed(op: Operation) -> Shape:
    x, perm = op.inputs
    (length,) = with_rank(op, perm, 1, "list the axes in their new order, as in [1, 0]")
    rank = rank_with_one_each(op, x, perm, length, "one entry in `perm`")
    if rank is None or (x.shape.dims is None and rank < 2):
        return UNKNOWN
    order, dims = static_list(perm), with_rank(op, x, rank)
    if order is None:
        return Shape.of_rank(rank)
    return Shape(dims[checked_axis(axis, rank, x)] for axis in order)


def _checked_permutation(perm: Array) -> list[int]:
    order = perm.tolist()
    if sorted(order) != list(range(len(order))):
        raise InvalidArgumentError(
            "bad-axis",
            f"{order} is no order of axes: it must hold each of 0 to {len(order) - 1} once",
            help="count the axes from 0; negative numbers do not work here",
        )
    return order


def _transpose_gradient(op: Operation, dy: Tensor) -> Tensor:
    perm = op.inputs[1]
    order = static_list(perm)
    return transpose(dy, build(INVERT_PERMUTATION, perm) if order is None else np.argsort(order))


TRANSPOSE = OpDef(
    "Transpose",
    "x: T, perm: Tperm -> y: T",
    {"T": type_attr(), "Tperm": INDEX_TYPE},
    summary="Puts the axes in another order.",
    shape=_transposed,
    kernel=lambda xp, x, perm: x.transpose(_checked_permutation(perm)),
    gradient=(_transpose_gradient, None),
    host_inputs=("perm",),
    example="run transpose([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])",
)

INVERT_PERMUTATION = OpDef(
    "InvertPermutation",
    "x: T -> y: T",
    {"T": INDEX_TYPE},
    summary="Gives the order that undoes an order of axes.",
    shape=lambda op: Shape(with_rank(op, op.inputs[0], 1)),
    kernel=lambda xp, x: np.argsort(_checked_permutation(x)).astype(x.dtype),
    gradient=NO_GRADIENT,
    host_only=True,
    sample=([[2, 0, 1]], {}),
)


@function("transpose", example=TRANSPOSE.example)
def transpose(a: Any, perm: Any = None, name: str | None = "transpose", conjugate: bool = False) -> Tensor:
    """Swap rows and columns. With `perm`, axis i of the result is axis perm[i] of `a`.

    `conjugate` changes nothing, because it concerns complex numbers alone.
    """
    with name_scope(name, "transpose") as scope:
        if perm is not None:
            return build(TRANSPOSE, a, perm, name=scope)
        a = convert(a, "a")
        result = build(TRANSPOSE, a, _reversed_axes(a), name=scope)
        if a.shape.dims is not None:
            result.set_shape(a.shape.dims[::-1])
        return result


def _reversed_axes(x: Tensor) -> Any:
    if x.shape.ndims:
        return list(reversed(range(x.shape.ndims)))
    rank = build(shapes.RANK, x)
    last = rank - 1
    return last - build(ranges.RANGE, 0, rank, 1)


def _reversed(op: Operation) -> Shape:
    x, axes = op.inputs
    with_rank(op, axes, 1, "put the axes in square brackets, as in `reverse(x, [0])`")
    listed, rank = static_list(axes), x.shape.ndims
    if listed and rank is not None and len({checked_axis(axis, rank, x) for axis in listed}) < len(listed):
        message = f"{listed} names one axis of {x.label} twice"
        raise TfshValueError("bad-axis", message, help="list each axis once").about(x, f"has rank {rank}")
    return x.shape


def _reverse_gradient(op: Operation, dy: Tensor) -> Tensor:
    return reverse(dy, op.inputs[1])


REVERSE = OpDef(
    "ReverseV2",
    "tensor: T, axis: Tidx -> output: T",
    {"Tidx": INDEX_TYPE, "T": type_attr(dtypes.ALL)},
    summary="Reverses the order of the elements along some axes.",
    shape=_reversed,
    kernel=lambda xp, x, axes: xp.flip(x, tuple(axes.tolist())) if axes.size else x,
    gradient=(_reverse_gradient, None),
    host_inputs=("axis",),
    example="run reverse([[1.0, 2.0], [3.0, 4.0]], [1])",
)


@function("reverse", "manip.reverse", "reverse_v2", example=REVERSE.example)
def reverse(tensor: Any, axis: Any, name: str | None = None) -> Tensor:
    """The tensor read backwards along each axis in the list `axis`."""
    return build(REVERSE, tensor, axis, name=name)


def _tiled(op: Operation) -> Shape:
    x, multiples = op.inputs
    with_rank(op, multiples, 1, "list one count for each axis, as in [2, 1]")
    counts = static_sizes(multiples)
    rank = rank_with_one_each(op, x, multiples, counts.ndims, "one count")
    if rank is None:
        return UNKNOWN
    return Shape(map(_times, with_rank(op, x, rank), counts.dims or [None] * rank))


def _times(size: Size, count: Size) -> Size:
    if size == 0 or count == 0:
        return 0
    return None if size is None or count is None else size * count


def _tile_kernel(xp: Namespace, x: Array, multiples: Array) -> Array:
    counts = multiples.tolist()
    if min(counts, default=0) < 0:
        message = f"tile cannot repeat a tensor {counts} times"
        raise InvalidArgumentError("bad-shape", message, help="write 1 for an axis that stays as it is")
    limits.check_array([*x.shape, *counts], x.dtype.itemsize)
    return xp.tile(x, counts) if counts else x


def _tile_gradient(op: Operation, dy: Tensor) -> Tensor:
    """Split each axis in two, (copy, place in the copy), and sum over the copies."""
    x, multiples = op.inputs
    counts, sizes, rank = static_list(multiples), x.shape.sizes, x.shape.ndims
    split: Any
    if counts is not None and sizes is not None:
        split = np.array([counts, sizes], np.int32).T.ravel()
    else:
        pairs = build(PACK, [multiples, shapes.shape(x, out_type=multiples.dtype.base_dtype)], axis=1)
        split = shapes.reshape(pairs, [-1])
    copies = ranges.range_(0, shapes.size(split), 2) if rank is None else list(range(0, 2 * rank, 2))
    return reductions.reduce_sum(shapes.reshape(dy, split), copies)


TILE = OpDef(
    "Tile",
    "input: T, multiples: Tmultiples -> output: T",
    {"T": type_attr(), "Tmultiples": INDEX_TYPE},
    summary="Repeats its input along each axis.",
    shape=_tiled,
    kernel=_tile_kernel,
    gradient=(_tile_gradient, None),
    host_inputs=("multiples",),
    example="run tile([[1.0, 2.0]], [2, 3])",
)


@function("tile", "manip.tile", example=TILE.example)
def tile(input: Any, multiples: Any, name: str | None = None) -> Tensor:
    """Copies of the tensor side by side, multiples[i] of them along axis i."""
    return build(TILE, input, multiples, name=name)


def _broadcast_shape(op: Operation) -> Shape:
    x, wanted = op.inputs[0], static_sizes(op.inputs[1])
    if x.shape.dims is None or wanted.dims is None:
        return wanted
    needed = (None,) * (len(wanted) - len(x.shape)) + tuple(None if size == 1 else size for size in x.shape.dims)
    merged = wanted.merge(Shape(needed))
    if merged is None:
        raise TfshValueError(
            "broadcast-mismatch",
            f"the shape {x.shape.text} cannot be broadcast to {wanted.text}",
            help="shapes line up from the right, and only a size of 1 is repeated",
        ).about(x, f"is {x.shape.text}")
    return merged


def _broadcast_kernel(xp: Namespace, x: Array, shape: Array) -> Array:
    sizes = fills.checked_sizes(shape, x)
    if xp is np and math.prod(sizes) <= _QUICKER_THAN_A_VIEW:
        return np.full(sizes, x, x.dtype)
    return xp.broadcast_to(x, sizes)


def _broadcast_gradient(op: Operation, dy: Tensor) -> Tensor:
    sizes = shapes.shape(op.inputs[0], out_type=op.attrs["Tidx"])
    repeated, _ = build(unbroadcast.BROADCAST_GRADIENT_ARGS, sizes, op.inputs[1])
    return shapes.reshape(reductions.reduce_sum(dy, repeated), sizes)


BROADCAST_TO = OpDef(
    "BroadcastTo",
    "input: T, shape: Tidx -> output: T",
    {"T": type_attr(), "Tidx": INDEX_TYPE},
    summary="Repeats its input along its axes of size 1, and along new ones in front, to fill a shape.",
    shape=_broadcast_shape,
    kernel=_broadcast_kernel,
    gradient=(_broadcast_gradient, None),
    host_inputs=("shape",),
    sample=([[[1.0], [2.0]], [2, 2, 3]], {}),
)
