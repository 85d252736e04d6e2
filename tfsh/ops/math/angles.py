"""The inverse trigonometric functions, and the hyperbolic ones with their inverses."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.graph import dtypes
from tfsh.graph.calls import function, named
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import OpDef
from tfsh.ops.core.building import build
from tfsh.ops.core.elementwise import binary_op, by_library, unary_op
from tfsh.ops.math import unary
from tfsh.ops.math.unbroadcast import summed_back

OfTensor = Callable[..., Tensor]


def of_one_number(name: str, summary: str, derivative: OfTensor, at: str, **how: Any) -> tuple[OpDef, OfTensor]:
    """An op type on floats, and the function that builds it. `at` holds the numbers of its example."""
    word = name.lower()
    gradient = (lambda op, dy: dy * derivative(op.inputs[0]),)
    op_def = unary_op(name, dtypes.FLOATS, summary, gradient=gradient, example=f"run {word}({at})", **how)

    def call(x: Any, name: str | None = None) -> Tensor:
        return build(op_def, x, name=name)

    return op_def, function(word, f"math.{word}", example=op_def.example)(named(call, word, summary))


def _angle(name: str, summary: str, derivative: OfTensor, at: str = "[-0.5, 0.0, 0.5]") -> tuple[OpDef, OfTensor]:
    return of_one_number(name, summary, derivative, at, bind=by_library(name.replace("A", "arc").lower()))


ASIN, asin = _angle("Asin", "The angle, in radians, whose sine is each element.", lambda x: unary.rsqrt(1 - x * x))
ACOS, acos = _angle("Acos", "The angle, in radians, whose cosine is each element.", lambda x: -unary.rsqrt(1 - x * x))
ATAN, atan = _angle("Atan", "The angle, in radians, whose tangent is each element.", lambda x: 1 / (1 + x * x))
SINH, sinh = _angle("Sinh", "The hyperbolic sine of each element.", lambda x: build(COSH, x))
COSH: OpDef
COSH, cosh = _angle("Cosh", "The hyperbolic cosine of each element.", sinh)
ASINH, asinh = _angle("Asinh", "The inverse of sinh, for each element.", lambda x: unary.rsqrt(x * x + 1))
ACOSH, acosh = _angle("Acosh", "The inverse of cosh, for each element.", lambda x: unary.rsqrt(x * x - 1), "[1.5, 3.0]")
ATANH, atanh = _angle("Atanh", "The inverse of tanh, for each element.", lambda x: 1 / (1 - x * x))


def _over_squared_length(op: Operation, dy: Tensor) -> Tensor:
    return dy / (unary.square(op.inputs[0]) + unary.square(op.inputs[1]))


ATAN2 = binary_op(
    "Atan2",
    dtypes.FLOATS,
    "The angle of each point, given its height and then its distance to the right.",
    bind=by_library("arctan2"),
    gradient=summed_back(
        lambda op, dy: _over_squared_length(op, dy) * op.inputs[1],
        lambda op, dy: _over_squared_length(op, dy) * -op.inputs[0],
    ),
    example="run atan2([1.0, 1.0], [1.0, -1.0])",
)
ATAN2.signature = "y: T, x: T -> z: T"


@function("atan2", "math.atan2", example=ATAN2.example)
def atan2(y: Any, x: Any, name: str | None = None) -> Tensor:
    """The angle of the point (x, y), from -pi to pi. Unlike `atan(y / x)`, it tells opposite directions apart."""
    return build(ATAN2, y, x, name=name)
