"""Adding one bias for each unit or channel: an Add that checks its shapes and does not broadcast by accident."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.arrays import fills
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import with_rank, with_rank_at_least
from tfsh.ops.nn.window_rules import DATA_FORMAT

_ATTRS = {"T": type_attr(dtypes.NUMBERS), "data_format": DATA_FORMAT}


def _channel_axis(data_format: str, rank: int) -> int:
    return 1 if data_format == "NCHW" else rank - 1


def _bias_add_shape(op: Operation) -> Shape:
    value, bias = op.inputs
    dims = with_rank_at_least(op, value, 2, "it takes a batch, with a row for each example; `+` takes any shapes")
    (count,) = with_rank(op, bias, 1, "the bias is a vector, with one number for each unit")
    if dims is None:
        return UNKNOWN
    axis = _channel_axis(op.attrs["data_format"], len(dims))
    if None not in (count, dims[axis]) and count != dims[axis]:
        error = TfshValueError(
            "shape-mismatch",
            f"cannot add a bias of shape {bias.shape.text} to {value.shape.text}",
            help=f"there is one bias for each unit, so give {bias.label} the shape [{dims[axis]}]",
        )
        raise error.about(value, f"has {dims[axis]} on axis {axis}").about(bias, f"has {count}")
    return Shape((*dims[:axis], dims[axis] if count is None else count, *dims[axis + 1 :]))


def _bias_add(xp: Namespace, value: Array, bias: Array, *, data_format: str) -> Array:
    return value + (bias if data_format == "NHWC" else bias.reshape(bias.shape + (1,) * (value.ndim - 2)))


BIAS_ADD = OpDef(
    "BiasAdd",
    "value: T, bias: T -> output: T",
    _ATTRS,
    summary="Adds a vector of biases to every row.",
    shape=_bias_add_shape,
    kernel=_bias_add,
    gradient=(lambda op, dy: dy, lambda op, dy: build(BIAS_ADD_GRAD, dy, data_format=op.attrs["data_format"])),
    derivative=("grad * 1", "grad * 1"),
    example="run bias_add([[1.0, 2.0], [3.0, 4.0]], [10.0, 20.0])",
)


@function("nn.bias_add", example=BIAS_ADD.example)
def bias_add(value: Any, bias: Any, data_format: str | None = None, name: str | None = None) -> Tensor:
    """`value + bias`, where the bias is a vector as long as the last axis of `value`."""
    with name_scope(name, "BiasAdd") as scope:
        value = convert(value, "input")
        return build(BIAS_ADD, value, convert(bias, "bias", value.dtype), data_format=data_format, name=scope)


def _bias_gradient_shape(op: Operation) -> Shape:
    dims = with_rank_at_least(op, op.inputs[0], 2)
    return Shape([None if dims is None else dims[_channel_axis(op.attrs["data_format"], len(dims))]])


def _sum_for_each_channel(xp: Namespace, dy: Array, *, data_format: str) -> Array:
    others = tuple(axis for axis in range(dy.ndim) if axis != _channel_axis(data_format, dy.ndim))
    if xp is np and dy.ndim > 2 and data_format == "NHWC":
        # NumPy is quick with long rows and slow with short ones, so add whole examples first.
        dy = dy.sum(axis=0, dtype=dy.dtype, keepdims=True)
    return dy.sum(axis=others, dtype=dy.dtype)


BIAS_ADD_GRAD: OpDef = OpDef(
    "BiasAddGrad",
    "out_backprop: T -> output: T",
    _ATTRS,
    summary="Sums a gradient over everything that shared each bias.",
    shape=_bias_gradient_shape,
    kernel=_sum_for_each_channel,
    gradient=(lambda op, ddy: bias_add(fills.zeros_like(op.inputs[0]), ddy, op.attrs["data_format"]),),
    example="b = const [1.0, 2.0]\nrun gradients(bias_add([[1.0, 2.0], [3.0, 4.0]], b), b)",
)
