"""Older and newer kin of the arithmetic and logic ops, most of which only imported graphs hold."""

from __future__ import annotations

import copy
import operator
from typing import Any

import numpy as np

from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import fills
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.elementwise import binary_op, by_operator
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import broadcast
from tfsh.ops.math import arithmetic
from tfsh.ops.math.unbroadcast import summed_back, unbroadcast

_SAMPLE: Any = ([np.array([7, -7], np.float32), np.array(2, np.float32)], {})

ADD_V2 = binary_op(
    "AddV2",
    dtypes.NUMBERS,
    "The newer form of Add, for numbers only.",
    bind=by_operator(operator.add),
    gradient=summed_back(lambda op, dy: dy, lambda op, dy: dy),
    sample=_SAMPLE,
)


def _remainder(xp: Namespace, x: Array, y: Array) -> Array:
    if x.dtype.kind != "f":
        arithmetic.refuse_zero(xp, x, y)
    return xp.fmod(x, y)


MOD = binary_op(
    "Mod", dtypes.WIDE_NUMBERS, "The remainder of Div, which has the sign of x.", kernel=_remainder, sample=_SAMPLE
)


def _divide(xp: Namespace, x: Array, y: Array) -> Array:
    return x / y if x.dtype.kind == "f" else (x - _remainder(xp, x, y)) // y


def _to_dividend(op: Operation, dy: Tensor) -> Tensor:
    return build(op.op_def, dy, op.inputs[1])


def _to_divisor(op: Operation, dy: Tensor) -> Tensor:
    return dy * _to_dividend(op, -op.outputs[0])


DIV = binary_op(
    "Div",
    dtypes.NUMBERS,
    "The oldest division. It rounds whole numbers toward zero.",
    kernel=_divide,
    gradient=summed_back(_to_dividend, _to_divisor),
    sample=_SAMPLE,
)

DIV_NO_NAN = binary_op(
    "DivNoNan",
    dtypes.FLOATS,
    "x / y, or 0 wherever y is 0.",
    kernel=lambda xp, x, y: xp.where(y == 0, 0, x) / xp.where(y == 0, 1, y),
    gradient=summed_back(_to_dividend, _to_divisor),
    sample=_SAMPLE,
)


def _all_three_broadcast(op: Operation) -> Shape:
    condition, t, e = op.inputs
    pair = copy.copy(op)
    pair.inputs = (t, e)
    pair.inputs = (condition, Tensor(t.op, t.value_index, t.dtype, broadcast(pair)))
    return broadcast(pair)


def _where_chosen(op: Operation, dy: Tensor, index: int) -> Tensor:
    zero = fills.zeros([], dy.dtype)
    chosen = build(SELECT_V2, op.inputs[0], *((dy, zero) if index == 1 else (zero, dy)))
    return unbroadcast(chosen, op.inputs[index])


SELECT_V2 = OpDef(
    "SelectV2",
    "condition: bool, t: T, e: T -> output: T",
    {"T": type_attr()},
    summary="The newer form of Select, whose three inputs broadcast.",
    shape=_all_three_broadcast,
    kernel=lambda xp, condition, t, e, *, T: xp.where(condition, xp.asarray(t, T.numpy), xp.asarray(e, T.numpy)),
    gradient=(None, lambda op, dy: _where_chosen(op, dy, 1), lambda op, dy: _where_chosen(op, dy, 2)),
    sample=([[[True], [False]], [1.0, 2.0, 3.0], 0.5], {}),
)


@function("div_no_nan", example="run div_no_nan([1.0, 1.0], [2.0, 0.0])")
def div_no_nan(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x / y`, or 0 wherever y is 0."""
    with name_scope(name, "div_no_nan") as scope:
        x = convert(x, "x")
        return build(DIV_NO_NAN, x, convert(y, "y", x.dtype.base_dtype), name=scope)


TRUNCATE_DIV = binary_op(
    "TruncateDiv",
    dtypes.NUMBERS,
    "Divides whole numbers, and rounds toward zero.",
    kernel=_divide,
    kernel_dtypes=dtypes.INTEGERS,
    gradient=NO_GRADIENT,
    example="run truncatediv([7, -7], 2)",
)


@function("truncatediv", example=TRUNCATE_DIV.example)
def truncatediv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Divide whole numbers and drop the fraction: -7 by 2 gives -3, where `-7 // 2` is -4."""
    return build(TRUNCATE_DIV, x, y, name=name)
