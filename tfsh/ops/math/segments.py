"""Sum or average the rows of a tensor in groups, as k-means does with the points of each cluster."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshTypeError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.arrays import fills, gathers, joins, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.checking import at_hand
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.scatter import scatter_add
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.sizes import INDEX_TYPE, row_shape, static_count
from tfsh.ops.math import arithmetic, reductions


def grouped_shape(op: Operation) -> Shape:
    data, ids, count = op.inputs
    segments = static_count(op, count, "`num_segments`")
    row = row_shape(data, ids).dims
    return UNKNOWN if row is None else Shape((segments, *row))


def _sum_kernel(xp: Namespace, data: Array, ids: Array, count: Array) -> Array:
    segments, flat = int(count), ids.reshape(-1)
    dropped = flat < 0
    library, listed = at_hand(xp, ids)
    if library.any(listed >= segments):
        gathers.check_indices(xp, flat[~dropped], segments, f"num_segments is {segments}")
    # Rows with a negative id go to an extra segment, which is cut off.
    rows = data.reshape((flat.size, *data.shape[ids.ndim :]))
    return scatter_add(xp, segments + 1, xp.where(dropped, segments, flat), rows)[:segments]


def for_each_row(op: Operation, dy: Tensor) -> Tensor:
    """Each row gets the gradient of its segment, and a dropped row that of an extra segment of zeros."""
    ids = op.inputs[1]
    known = static_value(ids)
    if known is not None and (known >= 0).all():
        return gathers.gather(dy, ids)
    zeros = fills.zeros_like(reductions.reduce_sum(dy, 0, keepdims=True))
    shifted = arithmetic.maximum(ids + 1, 0)
    return gathers.gather(joins.concat([zeros, dy], 0), shifted)


SEGMENT_SUM = OpDef(
    "UnsortedSegmentSum",
    "data: T, segment_ids: Tindices, num_segments: Tnumsegments -> output: T",
    {"T": type_attr(dtypes.NUMBERS), "Tindices": type_attr(dtypes.INDICES), "Tnumsegments": INDEX_TYPE},
    summary="Adds up the rows that have the same id.",
    shape=grouped_shape,
    kernel=_sum_kernel,
    gradient=(for_each_row, None, None),
    host_inputs=("num_segments",),
    example="run unsorted_segment_sum([1.0, 2.0, 3.0, 4.0], [0, 2, 0, 2], 3)",
)


@function("unsorted_segment_sum", "math.unsorted_segment_sum", example=SEGMENT_SUM.example)
def unsorted_segment_sum(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
    """Row i of the result is the sum of the rows of `data` whose id is i. A row with a negative id is dropped."""
    return build(SEGMENT_SUM, data, segment_ids, num_segments, name=name)


@function(
    "unsorted_segment_mean",
    "math.unsorted_segment_mean",
    example="run unsorted_segment_mean([1.0, 2.0, 3.0, 4.0], [0, 2, 0, 2], 3)",
)
def unsorted_segment_mean(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
    """Row i of the result is the mean of the rows of `data` whose id is i, or zeros if there is none."""
    with name_scope(name, "UnsortedSegmentMean"):
        data, ids = convert(data), convert(segment_ids)
        members = unsorted_segment_sum(fills.ones(shapes.shape(ids), data.dtype.base_dtype), ids, num_segments)
        if data.shape.ndims is None or ids.shape.ndims is None:
            message = f"unsorted_segment_mean needs the ranks of {data.label} and {ids.label}"
            raise TfshTypeError("wrong-rank", message, help="give the placeholder a shape: `placeholder f32[?, 3]`")
        members = shapes.reshape(members, [num_segments] + [1] * (data.shape.ndims - ids.shape.ndims))
        at_least_one = arithmetic.maximum(members, 1)
        return unsorted_segment_sum(data, ids, num_segments) / at_least_one
