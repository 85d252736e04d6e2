"""Summaries of many numbers that take several reductions: counts, spreads, and the logarithm of a sum."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import fills, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.older_names import either_name
from tfsh.ops.core.plumbing import stop_gradient
from tfsh.ops.core.scatter import scatter_add
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.sizes import static_count
from tfsh.ops.core.sources import constant
from tfsh.ops.math import arithmetic, logic, numerics, reductions, segments, unary


@function("reduce_logsumexp", "math.reduce_logsumexp", example="run reduce_logsumexp([1000.0, 1000.0])")
def reduce_logsumexp(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """`log(reduce_sum(exp(x)))` that cannot overflow, because the largest element is taken out first."""
    axis = either_name(axis=axis, reduction_indices=reduction_indices)
    keep = bool(either_name(keepdims=keepdims, keep_dims=keep_dims))
    with name_scope(name, "ReduceLogSumExp"):
        peak = reductions.reduce_max(input_tensor, axis, True)
        peak = stop_gradient(logic.where(numerics.is_finite(peak), peak, fills.zeros_like(peak)))
        rest = unary.log(reductions.reduce_sum(unary.exp(arithmetic.subtract(input_tensor, peak)), axis, keep))
        result = arithmetic.add(rest, peak if keep else shapes.reshape(peak, shapes.shape(rest)))
        if axis is None and not keep:
            result.set_shape([])
        return result


@function("math.reduce_variance", example="run reduce_variance([1.0, 2.0, 6.0])")
def reduce_variance(input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None) -> Tensor:
    """The mean squared distance from the mean, of all elements or of those along `axis`."""
    with name_scope(name or "reduce_variance"):
        mean = reductions.reduce_mean(input_tensor, axis, True)
        return reductions.reduce_mean(unary.square(input_tensor - mean), axis, keepdims)


@function("math.reduce_std", example="run reduce_std([1.0, 2.0, 6.0])")
def reduce_std(input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None) -> Tensor:
    """The standard deviation of all elements, or of those along `axis`."""
    with name_scope(name or "reduce_std"):
        return unary.sqrt(reduce_variance(input_tensor, axis, keepdims))


@function("count_nonzero", "math.count_nonzero", example="run count_nonzero([[0, 3], [5, 7]], axis=1)")
def count_nonzero(
    input_tensor: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """How many elements are true, or not 0, in the whole tensor or along `axis`."""
    axis = either_name(axis=axis, reduction_indices=reduction_indices)
    with name_scope(name, "count_nonzero"):
        x = convert(input_tensor, "input_tensor")
        ones = casts.cast(logic.not_equal(x, fills.zeros([], x.dtype)), dtypes.int64)
        return casts.cast(reductions.reduce_sum(ones, axis, keepdims, keep_dims=keep_dims), dtype)


def _bincount(xp: Namespace, values: Array, size: Array, weights: Array, *, op: Operation) -> Array:
    if (values < 0).any() or weights.size not in (0, values.size):
        message = "bincount counts whole numbers from 0 up, with one weight for each or none"
        error = InvalidArgumentError("bad-index", message, help="leave out the negative ones with `boolean_mask`")
        raise error.about(op.inputs[0], "is counted")
    values = values.ravel()
    amounts = weights.ravel() if weights.size else np.ones(values.size, weights.dtype)
    return scatter_add(xp, int(size), values[values < size], amounts[values < size])


BINCOUNT = OpDef(
    "Bincount",
    "arr: int32, size: int32, weights: T -> bins: T",
    {"T": type_attr((dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64))},
    summary="Counts how often each whole number occurs.",
    shape=lambda op: Shape([static_count(op, op.inputs[1], "the size")]),
    kernel=_bincount,
    gradient=NO_GRADIENT,
    host_only=True,
    example="run bincount([1, 1, 3])",
)


@function("bincount", "math.bincount", example=BINCOUNT.example)
def bincount(
    arr: Any, weights: Any = None, minlength: Any = None, maxlength: Any = None, dtype: Any = dtypes.int32
) -> Tensor:
    """Element i of the result says how often i occurs, or adds up the `weights` of the places where it does."""
    with name_scope("bincount"):
        values = convert(arr, "arr", dtypes.int32)
        has_any = reductions.reduce_prod(shapes.shape(values)) > 0
        size = casts.cast(has_any, dtypes.int32) * (reductions.reduce_max(values) + 1)
        if minlength is not None:
            size = arithmetic.maximum(convert(minlength, "minlength", dtypes.int32), size)
        if maxlength is not None:
            size = arithmetic.minimum(convert(maxlength, "maxlength", dtypes.int32), size)
        if weights is not None:
            return segments.unsorted_segment_sum(convert(weights, "weights"), values, size)
        return build(BINCOUNT, values, size, constant([], dtype))
