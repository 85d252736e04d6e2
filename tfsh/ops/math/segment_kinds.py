"""More ways to combine rows in groups: by sorted ids, and into the largest or smallest of each group."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError
from tfsh.graph import dtypes
from tfsh.graph.calls import function, named
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Gradient, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.arrays import fills, gathers, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.shape_rules import with_rank, with_rank_at_least
from tfsh.ops.core.sizes import INDEX_TYPE, row_shape
from tfsh.ops.math import imported_arithmetic, logic, segments

_ATTRS = {"T": type_attr(dtypes.NUMBERS), "Tindices": type_attr(dtypes.INDICES)}


def _sorted_shape(op: Operation) -> Shape:
    data, ids = op.inputs
    with_rank_at_least(op, data, 1)
    with_rank(op, ids, 1, "give a list with one id for each row")
    row_shape(data, ids)
    return UNKNOWN if data.shape.dims is None else Shape((None, *data.shape.dims[1:]))


def _sorted_kernel(combine: np.ufunc, empty: int, is_mean: bool = False) -> Callable[..., Array]:
    def kernel(xp: Namespace, data: Array, ids: Array, *, op: Operation) -> Array:
        if (np.diff(ids, prepend=0) < 0).any():
            message = f"{op.type} needs ids that start at 0 or more and never go down"
            error = InvalidArgumentError("bad-index", message, help="`unsorted_segment_sum` takes them in any order")
            raise error.about(op.inputs[1], "is not in order")
        sizes = (int(ids[-1]) + 1 if ids.size else 0, *data.shape[1:])
        limits.check_array(sizes, data.dtype.itemsize)
        result = np.full(sizes, empty, data.dtype)
        present, starts, counts = np.unique(ids, return_index=True, return_counts=True)
        found = combine.reduceat(data, starts, dtype=data.dtype)
        result[present] = (found.T / counts).T if is_mean else found
        return result

    return kernel


def _shared_among(op: Operation, dy: Tensor, members: Tensor) -> Tensor:
    """Divide each segment's gradient equally among its elements for which `members` is 1."""
    counts = segments.unsorted_segment_sum(members, op.inputs[1], shapes.shape(op.outputs[0])[0])
    return members * segments.for_each_row(op, build(imported_arithmetic.DIV_NO_NAN, dy, counts))


def _to_the_winners(op: Operation, dy: Tensor) -> Tensor:
    has_won = logic.equal(op.inputs[0], segments.for_each_row(op, op.outputs[0]))
    return _shared_among(op, dy, casts.cast(has_won, dy.dtype))


def _sorted(
    kind: str, what: str, kernel: Callable[..., Array], gradient: Gradient | None
) -> tuple[OpDef, Callable[..., Tensor]]:
    word = f"segment_{kind.lower()}"
    op_def = OpDef(
        f"Segment{kind}",
        "data: T, segment_ids: Tindices -> output: T",
        _ATTRS,
        summary=f"Gives the {what} of each run of rows that have the same id.",
        shape=_sorted_shape,
        kernel=kernel,
        gradient=(gradient, None) if gradient else None,
        host_only=True,
        example=f"run {word}([1.0, 2.0, 3.0, 4.0], [0, 0, 1, 1])",
    )

    def call(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
        return build(op_def, data, segment_ids, name=name)

    help = f"Row i of the result is the {what} of the rows of `data` whose id is i. The ids must be sorted."
    return op_def, function(word, f"math.{word}", example=op_def.example)(named(call, word, help))


SUM, segment_sum = _sorted("Sum", "sum", _sorted_kernel(np.add, 0), lambda op, dy: segments.for_each_row(op, dy))
MEAN, segment_mean = _sorted(
    "Mean", "mean", _sorted_kernel(np.add, 0, True), lambda op, dy: _shared_among(op, dy, fills.ones_like(op.inputs[0]))
)
PROD, segment_prod = _sorted("Prod", "product", _sorted_kernel(np.multiply, 1), None)
MAX, segment_max = _sorted("Max", "largest", _sorted_kernel(np.maximum, 0), _to_the_winners)
MIN, segment_min = _sorted("Min", "smallest", _sorted_kernel(np.minimum, 0), _to_the_winners)


def _unsorted(kind: str, what: str, combine: np.ufunc) -> tuple[OpDef, Callable[..., Tensor]]:
    def kernel(xp: Namespace, data: Array, ids: Array, count: Array) -> Array:
        kept, rows = np.asarray(ids >= 0), np.asarray(data)
        places = np.asarray(ids)[kept]
        gathers.check_indices(xp, places, int(count), f"num_segments is {count}")
        ends = np.finfo(data.dtype) if data.dtype.kind == "f" else np.iinfo(data.dtype)
        sizes = fills.checked_sizes(np.array([count, *data.shape[ids.ndim :]]), data)
        result = np.full(sizes, ends.min if kind == "Max" else ends.max, data.dtype)
        combine.at(result, places, rows[kept])
        return result

    word = f"unsorted_segment_{kind.lower()}"
    op_def = OpDef(
        f"UnsortedSegment{kind}",
        "data: T, segment_ids: Tindices, num_segments: Tnumsegments -> output: T",
        {**_ATTRS, "Tnumsegments": INDEX_TYPE},
        summary=f"Gives the {what} of the rows that have the same id.",
        shape=lambda op: segments.grouped_shape(op),
        kernel=kernel,
        gradient=(_to_the_winners, None, None),
        host_only=True,
        example=f"run {word}([1.0, 2.0, 3.0, 4.0], [0, 1, 0, 1], 2)",
    )

    def call(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
        return build(op_def, data, segment_ids, num_segments, name=name)

    help = f"Row i of the result is the {what} of the rows of `data` whose id is i, element by element."
    return op_def, function(word, f"math.{word}", example=op_def.example)(named(call, word, help))


UNSORTED_MAX, unsorted_segment_max = _unsorted("Max", "largest", np.maximum)
UNSORTED_MIN, unsorted_segment_min = _unsorted("Min", "smallest", np.minimum)
