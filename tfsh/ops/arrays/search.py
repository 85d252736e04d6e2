"""Find things in a tensor: its largest entries, and its distinct ones."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.arrays import fills, gathers, ranges, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import with_rank, with_rank_at_least
from tfsh.ops.core.sizes import INDEX_TYPE, static_count
from tfsh.ops.math import segments


class TopKV2(NamedTuple):
    """What `top_k` gives: two tensors, or their values once it has been run."""

    values: Any
    indices: Any


class Unique(NamedTuple):
    """What `unique` gives: two tensors, or their values once it has been run."""

    y: Any
    idx: Any


def _top_shape(op: Operation) -> list[Shape]:
    x = op.inputs[0]
    dims, k = with_rank_at_least(op, x, 1, "a scalar has no entries to rank"), static_count(op, op.inputs[1], "`k`")
    if dims is None:
        return [UNKNOWN] * 2
    if k is not None and dims[-1] is not None and k > dims[-1]:
        raise TfshValueError(
            "index-out-of-range",
            f"cannot take the top {k} of the {dims[-1]} entries on the last axis of {x.label}",
            help=f"use a k of at most {dims[-1]}",
        ).about(x, f"is {x.shape.text}")
    return [Shape((*dims[:-1], k))] * 2


def _top_kernel(xp: Namespace, x: Array, k: Array) -> tuple[Array, Array]:
    # A stable sort keeps the first of equal entries first. `~` turns the order of integers around without overflow.
    rows, shape = x.reshape(math.prod(x.shape[:-1]), x.shape[-1]), (*x.shape[:-1], int(k))
    order = xp.argsort(-rows if x.dtype.kind == "f" else ~rows, axis=-1, **_stable(xp))[:, : int(k)]
    return xp.take_along_axis(rows, order, axis=-1).reshape(shape), order.astype(np.int32).reshape(shape)


def _stable(xp: Namespace) -> dict[str, Any]:
    """CuPy and JAX always sort stably, and disagree on how to ask for it."""
    return {"kind": "stable"} if xp is np else {}


def _top_gradient(op: Operation, dy: Tensor | None, _: Tensor | None) -> Tensor:
    """Send each gradient to its entry, which is found by its place among all the elements."""
    x, (values, indices) = op.inputs[0], op.outputs
    count = shapes.size(x)
    row_starts = ranges.range_(0, count, gathers.size_of_axis(x, -1))
    rows = shapes.reshape(indices, [shapes.size(row_starts), op.inputs[1]])
    places = shapes.reshape(rows + shapes.expand_dims(row_starts, 1), [-1])
    flat = shapes.reshape(fills.zeros_like(values) if dy is None else dy, [-1])
    return shapes.reshape_like_input(op, segments.unsorted_segment_sum(flat, places, count))


TOP_K = OpDef(
    "TopKV2",
    "input: T, k: int32 -> values: T, indices: int32",
    {"sorted": Attr("bool", True), "T": type_attr(dtypes.NUMBERS)},
    summary="Gives the k largest entries along the last axis, and their indices.",
    shape=_top_shape,
    kernel=_top_kernel,
    gradient=(_top_gradient, None),
    host_inputs=("k",),
    example="best = top_k([0.1, 0.7, 0.2], 2)\nrun best.values, best.indices",
)


@function("nn.top_k", "math.top_k", example=TOP_K.example)
def top_k(input: Any, k: Any = 1, sorted: bool = True, name: str | None = None) -> TopKV2:
    """The `k` largest entries along the last axis, largest first, as `.values`, and their `.indices`."""
    return TopKV2(*build(TOP_K, input, k, sorted=sorted, name=name))


def _in_top_shape(op: Operation) -> Shape:
    predictions, targets = op.inputs[:2]
    rows, _ = with_rank(op, predictions, 2, "predictions have one row for each example and one column for each class")
    advice = f"targets are class numbers; `argmax({spelling(targets)}, 1)` makes them from one-hot rows"
    shape = Shape(with_rank(op, targets, 1, advice)).merge(Shape([rows]))
    if shape is None:
        message = f"there are {rows} rows of predictions, and {targets.shape[0]} targets"
        error = TfshValueError("shape-mismatch", message, help="give one target for each row")
        raise error.about(predictions, f"is {predictions.shape.text}").about(targets, f"is {targets.shape.text}")
    return shape


def _in_top_kernel(xp: Namespace, predictions: Array, targets: Array, k: Array) -> Array:
    if np.ndim(k):
        raise InvalidArgumentError("wrong-rank", "`k` is one number", help="leave out the square brackets")
    classes = predictions.shape[1]
    gathers.check_indices(xp, targets, classes, f"the number of classes is {classes}")
    own = xp.take_along_axis(predictions, targets[:, None], axis=1)
    return (xp.sum(predictions > own, axis=1) < int(k)) & xp.all(xp.isfinite(predictions), axis=1)


IN_TOP_K = OpDef(
    "InTopKV2",
    "predictions: float32, targets: T, k: T -> precision: bool",
    {"T": INDEX_TYPE},
    summary="Tells for each example whether its class is among the k with the highest scores.",
    shape=_in_top_shape,
    kernel=_in_top_kernel,
    host_inputs=("k",),
    example="run in_top_k([[0.1, 0.7, 0.2], [0.5, 0.1, 0.4]], [2, 1], 2)",
)

OLD_IN_TOP_K = OpDef(
    "InTopK",
    "predictions: float32, targets: T -> precision: bool",
    {"k": Attr("int"), "T": INDEX_TYPE},
    summary="The older form of InTopKV2, in which k is an attribute.",
    shape=_in_top_shape,
    kernel=lambda xp, predictions, targets, *, k: _in_top_kernel(xp, predictions, targets, k),
    sample=([[[0.1, 0.7, 0.2], [0.5, 0.1, 0.4]], [2, 1]], {"k": 2}),
)


@function("nn.in_top_k", "math.in_top_k", example=IN_TOP_K.example)
def in_top_k(predictions: Any, targets: Any, k: Any, name: str | None = None) -> Tensor:
    """For each row of scores, whether the class in `targets` is among its `k` highest. A tie counts."""
    with name_scope(name, "in_top_k"):
        return build(IN_TOP_K, predictions, targets, k, name=name)


def _unique_shape(op: Operation) -> list[Shape]:
    x = op.inputs[0]
    with_rank(op, x, 1, f"flatten it first: `reshape({spelling(x)}, [-1])`")
    return [Shape([None]), x.shape]


def _unique_kernel(xp: Namespace, x: Array, *, out_idx: DType) -> tuple[Array, Array]:
    _, first_places, numbers = np.unique(x, return_index=True, return_inverse=True, equal_nan=False)
    # NumPy sorts the distinct elements, and TensorFlow lists them as it meets them.
    as_met = np.argsort(first_places)
    return x[first_places[as_met]], np.argsort(as_met)[numbers].astype(out_idx.numpy)


UNIQUE = OpDef(
    "Unique",
    "x: T -> y: T, idx: out_idx",
    {"T": type_attr(), "out_idx": INDEX_TYPE},
    summary="Gives the distinct elements of a vector, and for each element which of them it is.",
    shape=_unique_shape,
    kernel=_unique_kernel,
    kernel_dtypes=(*dtypes.NUMBERS, dtypes.string),
    host_only=True,
    example="found = unique([4, 1, 4, 7, 1])\nrun found.y, found.idx",
    slow_when_large=True,
)


@function("unique", example=UNIQUE.example)
def unique(x: Any, out_idx: Any = dtypes.int32, name: str | None = None) -> Unique:
    """The distinct elements of a vector as `.y`, in the order met, and as `.idx` where each element is in `.y`."""
    return Unique(*build(UNIQUE, x, out_idx=out_idx, name=name))
