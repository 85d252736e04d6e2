"""Reductions, which combine the elements along some axes of a tensor into one."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function, named
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Gradient, Namespace, OpDef, type_attr
from tfsh.graph.shapes import SCALAR, UNKNOWN, Shape
from tfsh.ops.arrays import ranges, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.older_names import either_name
from tfsh.ops.core.shape_rules import checked_axis
from tfsh.ops.core.sizes import INDEX_TYPE
from tfsh.ops.core.sources import constant
from tfsh.ops.math import reduction_gradients

# ``combine(xp, x, axes, keepdims)``, where no axis occurs twice.
Combine = Callable[[Namespace, Array, tuple[int, ...], bool], Array]


def static_axes(op: Operation) -> list[int] | None:
    """The axes that a node reduces, counted from the front and in order, if they are known before a run."""
    x = op.inputs[0]
    rank, axes = x.shape.ndims, static_value(op.inputs[1])
    if rank is None or axes is None:
        return None
    return sorted({checked_axis(axis, rank, x) for axis in axes.ravel().tolist()})


def _reduced_shape(op: Operation) -> Shape:
    x, axis = op.inputs
    if (axis.shape.ndims or 0) > 1:
        message = f"the axes to reduce have the shape {axis.shape.text}"
        raise TfshValueError("bad-axis", message, help="give one axis, or one list of them: `axis=[0, 1]`")
    axes, keep = static_axes(op), op.attrs["keep_dims"]
    if axes is None or x.shape.dims is None:
        return Shape.of_rank(x.shape.ndims) if keep else UNKNOWN
    return Shape(1 if axis in axes else size for axis, size in enumerate(x.shape.dims) if keep or axis not in axes)


def _reduction(
    name: str, summary: str, combine: Combine, gradient: Gradient | None, example: str, derivative: str = ""
) -> OpDef:
    """A reduction of numbers, or of bools if it has no gradient."""

    def bind(xp: Namespace, op: Operation) -> Callable[[Array, Array], Array]:
        keep = op.attrs["keep_dims"]

        def compute(x: Array, axis: Array) -> Array:
            axes = axis.tolist() if axis.ndim else [int(axis)]
            if len(axes) > 1:
                axes = {each % x.ndim for each in axes}
            return combine(xp, x, tuple(axes), keep) if axes else x

        return compute

    dtype, numeric = ("T", {"T": type_attr(dtypes.NUMBERS)}) if gradient else ("bool", {})
    return OpDef(
        name,
        f"input: {dtype}, reduction_indices: Tidx -> output: {dtype}",
        {"keep_dims": Attr("bool", False), **numeric, "Tidx": INDEX_TYPE},
        summary=summary,
        shape=_reduced_shape,
        bind=bind,
        gradient=(gradient, None) if gradient else NO_GRADIENT,
        derivative=(derivative,) if derivative else (),
        host_inputs=("reduction_indices",),
        may_pass_on=True,
        example=example,
    )


def _reducer(op_def: OpDef, word: str, description: str) -> Callable[..., Tensor]:
    """The function that builds a reduction. All seven take the same arguments."""

    def reduce(
        input_tensor: Any,
        axis: Any = None,
        keepdims: bool | None = None,
        name: str | None = None,
        reduction_indices: Any = None,
        keep_dims: bool | None = None,
    ) -> Tensor:
        axis = either_name(axis=axis, reduction_indices=reduction_indices)
        keepdims = either_name(keepdims=keepdims, keep_dims=keep_dims)
        axes = _every_axis(input_tensor) if axis is None else axis
        result = build(op_def, input_tensor, axes, keep_dims=keepdims, name=name)
        if axis is None and not keepdims:
            result.shape = SCALAR
        return result

    help = f"{description}\n\nEach axis that is reduced disappears, or with keepdims=true gets the size 1."
    return function(word, f"math.{word}", example=op_def.example)(named(reduce, word, help))


def _every_axis(x: Any) -> Tensor:
    if isinstance(x, Tensor) and x.shape.dims is not None:
        return constant(np.arange(len(x.shape.dims)), dtypes.int32)
    return ranges.range_(0, shapes.rank(x))


def _sum(xp: Namespace, x: Array, axes: tuple[int, ...], keep: bool) -> Array:
    if xp is np:
        return xp.add.reduce(x, axes, x.dtype, None, keep)  # What `sum` calls, without its two layers of Python.
    return x.sum(axis=axes, dtype=x.dtype, keepdims=keep)


def _mean(xp: Namespace, x: Array, axes: tuple[int, ...], keep: bool) -> Array:
    total, count = _sum(xp, x, axes, keep), math.prod([x.shape[axis] for axis in axes])
    if x.dtype.kind == "f":
        return total / count
    # The mean of whole numbers is rounded toward zero, where `//` alone would round down.
    total, count = total.astype(np.int64), max(count, 1)
    return (total // count + ((total < 0) & (total % count != 0))).astype(x.dtype)


def _weakest(x: Array, method: str) -> float:
    """The value that no element loses to, in a search for the ``max`` or the ``min``."""
    low, high = (-np.inf, np.inf) if x.dtype.kind == "f" else (np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)
    return low if method == "max" else high


def without_nan(xp: Namespace, x: Array, method: str) -> Array:
    """In TensorFlow a nan loses every search for the ``max`` or the ``min``, where in NumPy it wins."""
    return xp.where(xp.isnan(x), _weakest(x, method), x) if x.dtype.kind == "f" else x


def _extreme(method: str) -> Combine:
    def combine(xp: Namespace, x: Array, axes: tuple[int, ...], keep: bool) -> Array:
        if not x.size:
            return xp.full_like(_sum(xp, x, axes, keep), _weakest(x, method))
        if any(x.shape[axis] > 1 for axis in axes):
            x = without_nan(xp, x, method)
        return getattr(x, method)(axis=axes, keepdims=keep)

    return combine


SUM = _reduction(
    "Sum",
    "Adds up the elements along some axes.",
    _sum,
    lambda op, dy: reduction_gradients.of_sum(op, dy),
    "m = const [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]\nrun reduce_sum(m, axis=1), reduce_sum(m)",
    derivative="grad * 1",
)
reduce_sum = _reducer(
    SUM, "reduce_sum", "The sum of all elements, or of those along `axis`: 0 adds up each column, and 1 each row."
)

PROD = _reduction(
    "Prod",
    "Multiplies the elements along some axes together.",
    lambda xp, x, axes, keep: x.prod(axis=axes, dtype=x.dtype, keepdims=keep),
    lambda op, dy: reduction_gradients.of_product(op, dy),
    "m = const [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]\nrun reduce_prod(m, axis=1), reduce_prod(m)",
)
reduce_prod = _reducer(PROD, "reduce_prod", "The product of all elements, or of those along `axis`.")

MEAN = _reduction(
    "Mean",
    "Averages the elements along some axes.",
    _mean,
    lambda op, dy: reduction_gradients.of_mean(op, dy),
    "m = const [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]\nrun reduce_mean(m, axis=1), reduce_mean(m)",
    derivative="grad / n",
)
reduce_mean = _reducer(
    MEAN, "reduce_mean", "The average of all elements, or of those along `axis`. Whole numbers lose the fraction."
)

MAX = _reduction(
    "Max",
    "The largest of the elements along some axes.",
    _extreme("max"),
    lambda op, dy: reduction_gradients.of_extreme(op, dy),
    "m = const [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]\nrun reduce_max(m, axis=1), reduce_max(m)",
)
reduce_max = _reducer(MAX, "reduce_max", "The largest of all elements, or of those along `axis`.")

MIN = _reduction(
    "Min",
    "The smallest of the elements along some axes.",
    _extreme("min"),
    lambda op, dy: reduction_gradients.of_extreme(op, dy),
    "m = const [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]\nrun reduce_min(m, axis=1), reduce_min(m)",
)
reduce_min = _reducer(MIN, "reduce_min", "The smallest of all elements, or of those along `axis`.")

ALL = _reduction(
    "All",
    "Whether every element along some axes is true.",
    lambda xp, x, axes, keep: x.all(axis=axes, keepdims=keep),
    None,
    "m = const [[true, true], [true, false]]\nrun reduce_all(m, axis=1), reduce_all(m)",
)
reduce_all = _reducer(ALL, "reduce_all", "Whether every element is true, in the whole tensor or along `axis`.")

ANY = _reduction(
    "Any",
    "Whether any element along some axes is true.",
    lambda xp, x, axes, keep: x.any(axis=axes, keepdims=keep),
    None,
    "m = const [[true, true], [true, false]]\nrun reduce_any(m, axis=1), reduce_any(m)",
)
reduce_any = _reducer(ANY, "reduce_any", "Whether any element is true, in the whole tensor or along `axis`.")
