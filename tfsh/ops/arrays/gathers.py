"""Pick entries of a tensor by a tensor of indices."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.arrays import arranging, fills, indexing, joins, ranges, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.checking import any_outside, at_hand
from tfsh.ops.core.folding import static_list, static_sizes
from tfsh.ops.core.scatter import scatter_add
from tfsh.ops.core.shape_rules import checked_axis, with_rank_at_least
from tfsh.ops.core.sizes import replaced, static_number
from tfsh.ops.math import segments

_INDEX = type_attr(dtypes.INDICES)


def check_indices(xp: Namespace, indices: Array, size: int, where: str) -> None:
    """Refuse an index outside an axis of this size. The array libraries would wrap it around or clamp it."""
    if any_outside(xp, indices, size):
        index = int(indices.reshape(-1)[xp.argmax((indices < 0) | (indices >= size))])
        advice = f"the valid ones are 0 to {size - 1}" if size else "that axis is empty, so none is valid"
        raise InvalidArgumentError(
            "index-out-of-range",
            f"the index {index} is out of range: {where}",
            help=advice + ("; a negative one does not count from the end here" if index < 0 else ""),
        )


def _gathered(op: Operation) -> Shape:
    params, indices = op.inputs[:2]
    dims = with_rank_at_least(op, params, 1, "a scalar has no entries to pick")
    axis = static_number(op, op.inputs[2], "the axis") if op.kind is GATHER else 0
    if dims is not None and axis is not None:
        axis = checked_axis(axis, len(dims), params)
    if dims is None or indices.shape.dims is None:
        return UNKNOWN
    if axis is None:
        return Shape.of_rank(len(dims) - 1 + len(indices.shape))
    return Shape(replaced(dims, axis, *indices.shape.dims))


def _gather_kernel(xp: Namespace, params: Array, indices: Array, axis: Array = 0) -> Array:
    axis = int(axis) % params.ndim
    size = params.shape[axis]
    if any_outside(xp, indices, size):
        check_indices(xp, indices, size, f"axis {axis} has the size {size}")
    if indices.size > size:  # Only then is the result larger than `params`.
        limits.check_array((params.size // size, indices.size), params.dtype.itemsize)
    return params.take(indices, axis) if indices.ndim else params.take(indices.reshape(1), axis).squeeze(axis)


def _gather_gradient(op: Operation, dy: Tensor) -> Tensor:
    """Add each entry's gradient to the entry that was picked. Sums go by rows, so that axis is moved first and back."""
    params, indices = op.inputs[:2]
    axis = static_list(op.inputs[2]) if op.kind is GATHER else 0
    rank, count = params.shape.ndims, indices.shape.ndims
    if axis is not None and rank:
        axis %= rank
    if axis == 0:
        return segments.unsorted_segment_sum(dy, indices, size_of_axis(params, 0))
    if axis is not None and rank is not None and count is not None:
        there: Any = [*range(axis, axis + count), *range(axis), *range(axis + count, rank + count - 1)]
        back: Any = [*range(1, axis + 1), 0, *range(axis + 1, rank)]
    else:
        axis = casts.cast(op.inputs[2], dtypes.int32) % shapes.rank(params)
        there = _moved_first(axis, shapes.rank(indices), shapes.rank(dy))
        back = build(arranging.INVERT_PERMUTATION, _moved_first(axis, 1, shapes.rank(params)))
    rows = arranging.transpose(dy, there)
    return arranging.transpose(segments.unsorted_segment_sum(rows, indices, size_of_axis(params, axis)), back)


def _moved_first(start: Tensor, count: Any, rank: Tensor) -> Tensor:
    """The order of axes that puts `count` of them, from `start` on, before the rest."""
    stop = start + count
    return joins.concat([ranges.range_(*ends) for ends in ((start, stop), (0, start), (stop, rank))], 0)


def size_of_axis(x: Tensor, axis: int | Tensor) -> int | Tensor:
    """The size as a number if it is known, or else as a node."""
    size = x.shape.dims[axis] if x.shape.dims and isinstance(axis, int) else None
    return indexing.subscript(shapes.shape(x), axis) if size is None else size


GATHER = OpDef(
    "GatherV2",
    "params: Tparams, indices: Tindices, axis: Taxis -> output: Tparams",
    {"Tparams": type_attr(), "Tindices": _INDEX, "Taxis": _INDEX},
    summary="Picks entries along one axis, by their indices.",
    shape=_gathered,
    kernel=_gather_kernel,
    gradient=(_gather_gradient, None, None),
    host_inputs=("axis",),
    example="run gather([10.0, 20.0, 30.0], [2, 0, 0])",
)

OLD_GATHER = OpDef(
    "Gather",
    "params: Tparams, indices: Tindices -> output: Tparams",
    {"validate_indices": Attr("bool", True), "Tparams": type_attr(), "Tindices": _INDEX},
    summary="Picks rows by their indices. It is the older form of GatherV2, which has no axis.",
    shape=_gathered,
    kernel=_gather_kernel,
    gradient=(_gather_gradient, None),
    sample=([[10.0, 20.0, 30.0], [2, 0, 0]], {}),
)


@function("gather", example=GATHER.example)
def gather(
    params: Any, indices: Any, validate_indices: bool | None = None, name: str | None = None, axis: Any = 0
) -> Tensor:
    """The rows of `params` that `indices` lists, in that order, or the entries along another `axis`.

    Indices are always checked, whatever `validate_indices` says.
    """
    return build(GATHER, params, indices, axis, name=name)


def _picked(op: Operation, indices: Tensor, whole: Tensor, shape: Shape) -> Shape:
    """The shape of what `indices` picks from a tensor of this shape, with one address in each of its rows."""
    dims = with_rank_at_least(op, indices, 1, "an address is a list, such as [row, column]")
    if dims is None or dims[-1] is None or shape.dims is None:
        return UNKNOWN
    if dims[-1] > len(shape):
        error = TfshValueError(
            "wrong-rank",
            f"each address in {indices.label} has {dims[-1]} indices, too many for the shape {shape.text}",
            help="give each address its own brackets, as in [[0], [2]], or use gather, which picks rows",
        )
        raise error.about(indices, f"is {indices.shape.text}").about(whole, f"has rank {len(shape)}")
    return Shape((*dims[:-1], *shape.dims[dims[-1] :]))


def flat_addresses(xp: Namespace, indices: Array, shape: Any) -> Array:
    """Each address as one row number, for a tensor whose addressed axes have been merged into one."""
    flat = xp.zeros(indices.shape[:-1], np.int64)
    library, listed = at_hand(xp, indices)
    for axis in range(indices.shape[-1]):
        check_indices(library, listed[..., axis], shape[axis], f"axis {axis} has the size {shape[axis]}")
        flat = flat * shape[axis] + indices[..., axis]
    return flat.reshape(-1)


def _gather_nd_kernel(xp: Namespace, params: Array, indices: Array) -> Array:
    if params.ndim == 0:
        raise InvalidArgumentError("wrong-rank", "a scalar has no entries to pick", help="use the scalar as it is")
    depth = indices.shape[-1]
    rows = params.reshape((math.prod(params.shape[:depth]), *params.shape[depth:]))
    shape = indices.shape[:-1] + params.shape[depth:]
    limits.check_array(shape, params.dtype.itemsize)
    return xp.take(rows, flat_addresses(xp, indices, params.shape), axis=0).reshape(shape)


def _gather_nd_gradient(op: Operation, dy: Tensor) -> Tensor:
    return build(SCATTER_ND, op.inputs[1], dy, shapes.shape(op.inputs[0], out_type=op.attrs["Tindices"]))


GATHER_ND = OpDef(
    "GatherNd",
    "params: Tparams, indices: Tindices -> output: Tparams",
    {"Tparams": type_attr(), "Tindices": _INDEX},
    summary="Picks entries by addresses that cover several axes.",
    shape=lambda op: _picked(op, op.inputs[1], op.inputs[0], op.inputs[0].shape),
    kernel=_gather_nd_kernel,
    gradient=(_gather_nd_gradient, None),
    example="run gather_nd([[1.0, 2.0], [3.0, 4.0]], [[0, 1], [1, 0]])",
)


@function("gather_nd", "manip.gather_nd", example=GATHER_ND.example)
def gather_nd(params: Any, indices: Any, name: str | None = None) -> Tensor:
    """The entry of `params` at each address in `indices`: [[0, 1], [1, 0]] picks params[0, 1] and params[1, 0]."""
    return build(GATHER_ND, params, indices, name=name)


def _scattered(op: Operation) -> Shape:
    indices, updates, sizes = op.inputs
    shape = static_sizes(sizes)
    needed = _picked(op, indices, sizes, shape)
    if not needed.fits(updates.shape):
        message = f"these addresses take values of the shape {needed.text}, not {updates.shape.text}"
        raise TfshValueError("shape-mismatch", message, help="give one value for each address")
    return shape


def _scatter_nd_kernel(xp: Namespace, indices: Array, updates: Array, shape: Array) -> Array:
    sizes, depth = fills.checked_sizes(shape, updates), indices.shape[-1]
    flat = flat_addresses(xp, indices, sizes)
    return scatter_add(xp, math.prod(sizes[:depth]), flat, updates.reshape((flat.size, *sizes[depth:]))).reshape(sizes)


SCATTER_ND = OpDef(
    "ScatterNd",
    "indices: Tindices, updates: T, shape: Tindices -> output: T",
    {"T": type_attr(), "Tindices": _INDEX},
    summary="Adds values into a tensor of zeros, each at its address.",
    shape=_scattered,
    kernel=_scatter_nd_kernel,
    gradient=(None, lambda op, dy: gather_nd(dy, op.inputs[0]), None),
    host_inputs=("shape",),
    kernel_dtypes=dtypes.NUMBERS,
    example="run scatter_nd([[0, 1], [1, 0]], [5.0, 7.0], [2, 3])",
)


@function("scatter_nd", "manip.scatter_nd", example=SCATTER_ND.example)
def scatter_nd(indices: Any, updates: Any, shape: Any, name: str | None = None) -> Tensor:
    """Zeros of this shape, with each of `updates` added at its address in `indices`. It undoes `gather_nd`."""
    return build(SCATTER_ND, indices, updates, shape, name=name)
