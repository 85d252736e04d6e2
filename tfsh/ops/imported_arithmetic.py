"""Older and newer kin of the arithmetic ops, which no function here builds but imported graphs hold."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tfsh.graph import dtypes
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Namespace
from tfsh.ops import arithmetic, unary
from tfsh.ops.building import build
from tfsh.ops.elementwise import WIDE_NUMBERS, binary_op, by_operator
from tfsh.ops.unbroadcast import summed_back

_SAMPLE: Any = ([np.array([7, -7], np.float32), np.array(2, np.float32)], {})

ADD_V2 = binary_op(
    "AddV2",
    dtypes.NUMBERS,
    "The newer form of Add, for numbers only.",
    bind=by_operator(operator.add),
    gradient=summed_back(lambda g, op, dy: dy, lambda g, op, dy: dy),
    sample=_SAMPLE,
)


def _remainder(xp: Namespace, x: Array, y: Array) -> Array:
    if x.dtype.kind != "f":
        arithmetic.refuse_zero(xp, x, y)
    return xp.fmod(x, y)


MOD = binary_op(
    "Mod", WIDE_NUMBERS, "The remainder of Div, which has the sign of x.", kernel=_remainder, sample=_SAMPLE
)


def _divide(xp: Namespace, x: Array, y: Array) -> Array:
    return x / y if x.dtype.kind == "f" else (x - _remainder(xp, x, y)) // y


def _to_dividend(g: Graph, op: Operation, dy: Tensor) -> Tensor:
    return build(g, op.op_def, dy, op.inputs[1])


def _to_divisor(g: Graph, op: Operation, dy: Tensor) -> Tensor:
    return arithmetic.multiply(g, dy, _to_dividend(g, op, unary.negative(g, op.outputs[0])))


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
