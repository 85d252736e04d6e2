"""Functions of one number, applied to every element of a tensor."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Gradient, Namespace
from tfsh.ops.arrays import fills
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.elementwise import by_library, by_operator, unary_op
from tfsh.ops.math import arithmetic, slopes

_MANY = 100  # elements


def _times(derivative: Callable[[Tensor], Tensor]) -> tuple[Gradient]:
    """The chain rule: the gradient that arrives, times the derivative at the input."""
    return (lambda op, dy: dy * derivative(op.inputs[0]),)


NEG = unary_op(
    "Neg",
    dtypes.WIDE_NUMBERS,
    "Changes the sign of each element.",
    bind=by_operator(operator.neg),
    gradient=(lambda op, dy: -dy,),
    derivative=("-grad",),
    example="run negative([1.0, -2.0])",
)


@function("negative", "math.negative", example=NEG.example)
def negative(x: Any, name: str | None = None) -> Tensor:
    """`-x`, element by element."""
    return build(NEG, x, name=name)


ABS = unary_op(
    "Abs",
    dtypes.WIDE_NUMBERS,
    "Each element without its sign.",
    bind=by_operator(abs),
    gradient=_times(lambda x: sign(x)),
    derivative=("grad * sign(x)",),
    example="run tf.abs([1.0, -2.0])",
)


@function("abs", "math.abs", example=ABS.example)
def abs_(x: Any, name: str | None = None) -> Tensor:
    """Each element without its sign."""
    return build(ABS, x, name=name)


SIGN = unary_op(
    "Sign",
    dtypes.WIDE_NUMBERS,
    "-1, 0 or 1, by the sign of each element.",
    kernel=lambda xp, x: (x > 0).astype(x.dtype) - (x < 0).astype(x.dtype),
    gradient=(lambda op, dy: fills.zeros_like(op.inputs[0]),),
    derivative=("grad * 0",),
    example="run sign([-3.0, 0.5])",
)


@function("sign", "math.sign", example=SIGN.example)
def sign(x: Any, name: str | None = None) -> Tensor:
    """-1 for each negative element, 1 for each positive one, and 0 for 0."""
    return build(SIGN, x, name=name)


SQUARE = unary_op(
    "Square",
    dtypes.WIDE_NUMBERS,
    "Each element times itself.",
    bind=by_operator(lambda x: x * x),
    gradient=_times(lambda x: arithmetic.multiply(x, 2)),
    derivative=("grad * (2 * x)",),
    example="run square([3.0, -4.0])",
)


@function("square", "math.square", example=SQUARE.example)
def square(x: Any, name: str | None = None) -> Tensor:
    """`x * x`, element by element."""
    return build(SQUARE, x, name=name)


SQRT = unary_op(
    "Sqrt",
    dtypes.FLOATS,
    "The square root of each element.",
    bind=by_library("sqrt"),
    gradient=(lambda op, dy: build(slopes.SQRT_GRAD, op.outputs[0], dy),),
    derivative=("grad / (2 * y)",),
    example="run sqrt([4.0, 2.0])",
)


@function("sqrt", "math.sqrt", example=SQRT.example)
def sqrt(x: Any, name: str | None = None) -> Tensor:
    """The square root of each element. A negative one gives nan."""
    return build(SQRT, x, name=name)


RSQRT = unary_op(
    "Rsqrt",
    dtypes.FLOATS,
    "One over the square root of each element.",
    kernel=lambda xp, x: 1 / xp.sqrt(x),
    gradient=(lambda op, dy: build(slopes.RSQRT_GRAD, op.outputs[0], dy),),
    derivative=("grad * (-0.5 * y ** 3)",),
    example="run rsqrt([4.0, 0.25])",
)


@function("rsqrt", "math.rsqrt", example=RSQRT.example)
def rsqrt(x: Any, name: str | None = None) -> Tensor:
    """`1 / sqrt(x)` in one node."""
    return build(RSQRT, x, name=name)


RECIPROCAL = unary_op(
    "Reciprocal",
    dtypes.WIDE_NUMBERS,
    "One over each element.",
    bind=by_operator(lambda x: 1 / x),
    kernel_dtypes=dtypes.FLOATS,
    gradient=(lambda op, dy: build(slopes.RECIPROCAL_GRAD, op.outputs[0], dy),),
    derivative=("grad * -(y ** 2)",),
    example="run reciprocal([2.0, 0.25])",
)


@function("reciprocal", "math.reciprocal", example=RECIPROCAL.example)
def reciprocal(x: Any, name: str | None = None) -> Tensor:
    """`1 / x`, element by element. It runs on floats only."""
    return build(RECIPROCAL, x, name=name)


EXP = unary_op(
    "Exp",
    dtypes.FLOATS,
    "e to the power of each element.",
    bind=by_library("exp"),
    gradient=(lambda op, dy: dy * op.outputs[0],),
    derivative=("grad * y",),
    example="run exp([0.0, 1.0])",
)


@function("exp", "math.exp", example=EXP.example)
def exp(x: Any, name: str | None = None) -> Tensor:
    """e to the power of each element. In f32 that is inf from about 89 on."""
    return build(EXP, x, name=name)


LOG = unary_op(
    "Log",
    dtypes.FLOATS,
    "The natural logarithm of each element.",
    bind=by_library("log"),
    gradient=(lambda op, dy: dy / op.inputs[0],),
    derivative=("grad / x",),
    example="run log([1.0, 10.0])",
)


@function("log", "math.log", example=LOG.example)
def log(x: Any, name: str | None = None) -> Tensor:
    """The natural logarithm of each element. 0 gives -inf, and a negative number nan."""
    return build(LOG, x, name=name)


LOG1P = unary_op(
    "Log1p",
    dtypes.FLOATS,
    "The natural logarithm of one plus each element.",
    bind=by_library("log1p"),
    gradient=(lambda op, dy: dy / (op.inputs[0] + 1),),
    derivative=("grad / (1 + x)",),
    example="run log1p([1e-10, 1.0])",
)


@function("log1p", "math.log1p", example=LOG1P.example)
def log1p(x: Any, name: str | None = None) -> Tensor:
    """`log(1 + x)`, still accurate where x is so small that `1 + x` rounds to 1."""
    return build(LOG1P, x, name=name)


SIN = unary_op(
    "Sin",
    dtypes.FLOATS,
    "The sine of each element.",
    bind=by_library("sin"),
    gradient=_times(lambda x: cos(x)),
    derivative=("grad * cos(x)",),
    example="run sin([0.0, np.pi / 6])",
)


@function("sin", "math.sin", example=SIN.example)
def sin(x: Any, name: str | None = None) -> Tensor:
    """The sine of each element, an angle in radians."""
    return build(SIN, x, name=name)


COS = unary_op(
    "Cos",
    dtypes.FLOATS,
    "The cosine of each element.",
    bind=by_library("cos"),
    gradient=_times(lambda x: negative(sin(x))),
    derivative=("grad * -sin(x)",),
    example="run cos([0.0, np.pi / 3])",
)


@function("cos", "math.cos", example=COS.example)
def cos(x: Any, name: str | None = None) -> Tensor:
    """The cosine of each element, an angle in radians."""
    return build(COS, x, name=name)


TAN = unary_op(
    "Tan",
    dtypes.WIDE_NUMBERS,
    "The tangent of each element.",
    bind=by_library("tan"),
    kernel_dtypes=dtypes.FLOATS,
    gradient=(lambda op, dy: dy / square(cos(op.inputs[0])),),
    derivative=("grad / cos(x) ** 2",),
    example="run tan([0.0, np.pi / 4])",
)


@function("tan", "math.tan", example=TAN.example)
def tan(x: Any, name: str | None = None) -> Tensor:
    """The tangent of each element, an angle in radians."""
    return build(TAN, x, name=name)


TANH = unary_op(
    "Tanh",
    dtypes.FLOATS,
    "The hyperbolic tangent of each element.",
    bind=by_library("tanh"),
    gradient=(lambda op, dy: build(slopes.TANH_GRAD, op.outputs[0], dy),),
    derivative=("grad * (1 - y ** 2)",),
    example="run tanh([-2.0, 0.0, 2.0])",
    activation=True,
)


@function("tanh", "math.tanh", "nn.tanh", example=TANH.example)
def tanh(x: Any, name: str | None = None) -> Tensor:
    """The hyperbolic tangent, which squashes each element to between -1 and 1."""
    return build(TANH, x, name=name)


def times_sigmoid(xp: Namespace, factor: Array, x: Array) -> Array:
    if x.size < _MANY:  # The power cannot overflow, and the last digits are more often TensorFlow's.
        power = xp.exp(-abs(x))
        return factor * xp.maximum(power, x >= 0) / (power + 1)
    return _over_one_plus_exp(factor, -x) if xp is np else factor / (xp.exp(-x) + 1)


@np.errstate(over="ignore")  # Dividing by inf gives the right answer, 0.
def _over_one_plus_exp(factor: Array, spare: Array) -> Array:
    np.exp(spare, spare)
    spare += 1
    return np.divide(factor, spare, spare)


SIGMOID = unary_op(
    "Sigmoid",
    dtypes.FLOATS,
    "1 / (1 + exp(-x)) for each element.",
    kernel=lambda xp, x: times_sigmoid(xp, 1, x),
    gradient=(lambda op, dy: build(slopes.SIGMOID_GRAD, op.outputs[0], dy),),
    derivative=("grad * y * (1 - y)",),
    example="run sigmoid([-2.0, 0.0, 2.0])",
    activation=True,
)


@function("sigmoid", "math.sigmoid", "nn.sigmoid", example=SIGMOID.example)
def sigmoid(x: Any, name: str | None = None) -> Tensor:
    """`1 / (1 + exp(-x))`, which squashes each element to between 0 and 1, like a probability."""
    return build(SIGMOID, x, name=name)


FLOOR = unary_op(
    "Floor",
    dtypes.FLOATS,
    "Rounds each element down.",
    bind=by_library("floor"),
    gradient=NO_GRADIENT,
    example="run floor([1.7, -1.2])",
)


@function("floor", "math.floor", example=FLOOR.example)
def floor(x: Any, name: str | None = None) -> Tensor:
    """Each element rounded down. The dtype stays a float."""
    return build(FLOOR, x, name=name)


CEIL = unary_op(
    "Ceil",
    dtypes.FLOATS,
    "Rounds each element up.",
    bind=by_library("ceil"),
    gradient=NO_GRADIENT,
    example="run ceil([1.2, -1.7])",
)


@function("ceil", "math.ceil", example=CEIL.example)
def ceil(x: Any, name: str | None = None) -> Tensor:
    """Each element rounded up. The dtype stays a float."""
    return build(CEIL, x, name=name)


ROUND = unary_op(
    "Round",
    dtypes.WIDE_NUMBERS,
    "Rounds each element to the nearest whole number, and halves to the even one.",
    kernel=lambda xp, x: xp.round(x) + 0,  # Adding 0 turns -0.0 into 0.0.
    gradient=NO_GRADIENT,
    example="run tf.round([0.5, 1.5, 2.6])",
)


@function("round", "math.round", example=ROUND.example)
def round_(x: Any, name: str | None = None) -> Tensor:
    """Each element rounded to the nearest whole number. A half goes to the even one, so 2.5 gives 2."""
    x = convert(x, "x")
    return x if x.dtype.is_integer else build(ROUND, x, name=name)
