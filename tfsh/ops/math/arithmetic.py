"""Arithmetic on two tensors, element by element. Their dtypes must be equal, and their shapes broadcast."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshTypeError, TfshValueError, TfshZeroDivisionError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.ops.arrays import fills
from tfsh.ops.arrays.strings import join_elements
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.checking import at_hand
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.elementwise import binary_op, by_operator
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import same_shape
from tfsh.ops.math import logic, operators, unary
from tfsh.ops.math.unbroadcast import Rule, summed_back


def _bind_add(xp: Namespace, op: Operation) -> Callable[..., Array]:
    return functools.partial(join_elements, xp) if op.attrs["T"] is dtypes.string else operator.add


ADD = binary_op(
    "Add",
    (*dtypes.NUMBERS, dtypes.string),
    "Adds two tensors, element by element, or joins their strings.",
    bind=_bind_add,
    gradient=summed_back(lambda op, dy: dy, lambda op, dy: dy),
    derivative=("grad * 1", "grad * 1"),
    example="run add([[1.0], [2.0]], [10, 20, 30])",
)


@function("add", "math.add", example=ADD.example)
def add(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x + y`, element by element. Strings are joined."""
    return build(ADD, x, y, name=name)


SUB = binary_op(
    "Sub",
    dtypes.NUMBERS,
    "Subtracts y from x, element by element.",
    bind=by_operator(operator.sub),
    gradient=summed_back(lambda op, dy: dy, lambda op, dy: -dy),
    derivative=("grad * 1", "grad * -1"),
    example="run subtract([5.0, 7.0], 2)",
)


@function("subtract", "math.subtract", example=SUB.example)
def subtract(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x - y`, element by element."""
    return build(SUB, x, y, name=name)


MUL = binary_op(
    "Mul",
    dtypes.NUMBERS,
    "Multiplies two tensors, element by element.",
    bind=by_operator(operator.mul),
    gradient=summed_back(lambda op, dy: dy * op.inputs[1], lambda op, dy: dy * op.inputs[0]),
    derivative=("grad * y", "grad * x"),
    example="run multiply([[1.0, 2.0], [3.0, 4.0]], [10, 100])",
)


@function("multiply", "math.multiply", example=MUL.example)
def multiply(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x * y`, element by element. The matrix product is `matmul`."""
    return build(MUL, x, y, name=name)


REAL_DIV = binary_op(
    "RealDiv",
    dtypes.NUMBERS,
    "Divides x by y, element by element.",
    bind=by_operator(operator.truediv),
    kernel_dtypes=dtypes.FLOATS,
    gradient=summed_back(
        lambda op, dy: dy / op.inputs[1],
        lambda op, dy: dy * (-op.outputs[0] / op.inputs[1]),
    ),
    derivative=("grad / y", "grad * (-x / y ** 2)"),
    example="run truediv([1.0, 3.0], 2.0)",
)


def realdiv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """The one node that divides floats."""
    return build(REAL_DIV, x, y, name=name)


@function("truediv", "math.truediv", example=REAL_DIV.example)
def truediv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x / y`, element by element. Whole numbers are cast to floats first: int32 gives float64."""
    with name_scope(name, "truediv") as scope:
        x, y = convert(x, "x"), convert(y, "y")
        if x.dtype.is_integer and x.dtype.base_dtype is y.dtype.base_dtype:
            exact = dtypes.float32 if x.dtype.numpy.itemsize <= 2 else dtypes.float64
            x, y = casts.cast(x, exact), casts.cast(y, exact)
        return realdiv(x, y, scope)


@function("divide", "math.divide", example="run divide(constant([1, 3]), 2)")
def divide(x: Any, y: Any, name: str | None = None) -> Any:
    """`x / y`, just as the operator does it. So two host values give a host value, unless a name is given."""
    if name is not None:
        return truediv(x, y, name)
    if isinstance(x, Tensor | Variable) or isinstance(y, Tensor | Variable):
        return x / y
    try:
        with np.errstate(all="ignore"):
            return x / y
    except ZeroDivisionError:
        raise TfshZeroDivisionError("division-by-zero", "division by zero", help="check the divisor") from None
    except TypeError:
        message = "neither argument is a tensor, so divide works like `/` on host values, which takes no lists or text"
        raise TfshTypeError("bad-argument", message, help="make one a tensor: `divide(constant(x), y)`") from None


def refuse_zero(xp: Namespace, x: Array, y: Array) -> None:
    """Whole numbers have no inf to stand for a division by zero."""
    if isinstance(y, np.generic) and y:
        return
    xp, y = at_hand(xp, y)
    if x.size and xp.any(y == 0):
        advice = "keep 0 out of the divisor, as with `maximum(y, 1)`, or cast both sides to `f32` to get inf"
        raise InvalidArgumentError("division-by-zero", "a whole number cannot be divided by zero", help=advice)


def _floor_divide(xp: Namespace, x: Array, y: Array) -> Array:
    if x.dtype.kind == "f":
        return xp.floor(x / y)  # NumPy's own `//` makes 9 of 1.0 // 0.1, and TensorFlow 10.
    refuse_zero(xp, x, y)
    return x // y


FLOOR_DIV = binary_op(
    "FloorDiv",
    dtypes.NUMBERS,
    "Divides x by y and rounds down, element by element.",
    kernel=_floor_divide,
    gradient=NO_GRADIENT,
    example="run floordiv([7, -7], 2)",
)


@function("floordiv", "math.floordiv", example=FLOOR_DIV.example)
def floordiv(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x // y`: the quotient rounded down, so -7 // 2 is -4."""
    return build(FLOOR_DIV, x, y, name="floordiv" if name is None else name)


@function("div", example="run div(7, 2), div(7.0, 2.0)")
def div(x: Any, y: Any, name: str | None = None) -> Tensor:
    """The older division: `x // y` for whole numbers and `x / y` for floats."""
    with name_scope(name, "div") as scope:
        x = convert(x, "x")
        y = convert(y, "y", x.dtype.base_dtype)
        return build(REAL_DIV if x.dtype.is_floating else FLOOR_DIV, x, y, name=scope)


def _floor_mod(xp: Namespace, x: Array, y: Array) -> Array:
    if x.dtype.kind == "f":
        rest = xp.fmod(x, y)  # NumPy's own `%` can round up to y itself, as in -1e-9 % 1.
        return xp.fmod(xp.where((x < 0) == (y < 0), rest, rest + y), y)
    refuse_zero(xp, x, y)
    return x % y


FLOOR_MOD = binary_op(
    "FloorMod",
    dtypes.WIDE_NUMBERS,
    "The remainder of x // y, element by element. It has the sign of y.",
    kernel=_floor_mod,
    gradient=summed_back(
        lambda op, dy: dy,
        lambda op, dy: dy * -floordiv(op.inputs[0], op.inputs[1]),
    ),
    example="run mod([7.5, -7.5], 2)",
)


@function("mod", example=FLOOR_MOD.example)
def mod(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x % y`: what is left after `x // y`. It has the sign of y."""
    return build(FLOOR_MOD, x, y, name=name)


def _power(xp: Namespace, x: Array, y: Array) -> Array:
    if x.dtype.kind == "f":
        return x**y
    library, powers = at_hand(xp, y)
    if library.any(powers < 0):
        message = "a whole number to a negative power is no whole number"
        raise InvalidArgumentError("dtype-not-allowed", message, help="use floats: 2.0 ** -1.0, or `cast(x, f32)`")
    return x**y


def _base_gradient(op: Operation, dy: Tensor) -> Tensor:
    x, y = op.inputs
    return dy * y * x ** (y - 1)


def _exponent_gradient(op: Operation, dy: Tensor) -> Tensor:
    x = op.inputs[0]
    # A base of 0 or less has no logarithm. As in TensorFlow, it gives the gradient 0, which is log(1).
    positive = logic.where(x > 0, x, fills.ones_like(x))
    return dy * op.outputs[0] * unary.log(positive)


POW = binary_op(
    "Pow",
    dtypes.WIDE_NUMBERS,
    "Raises x to the power y, element by element.",
    kernel=_power,
    gradient=summed_back(_base_gradient, _exponent_gradient),
    derivative=("grad * (y * x ** (y - 1))", "grad * (z * log(x))"),
    example="run pow([2.0, 3.0], [3, 2])",
)


@function("pow", "math.pow", example=POW.example)
def pow_(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x ** y`, element by element."""
    return build(POW, x, y, name=name)


def _to_the_winner(x_wins: str) -> tuple[Rule, Rule]:
    """The gradient goes to the input that was chosen. At a tie that is x."""

    def chosen(op: Operation) -> Tensor:
        return operators.binary(x_wins, *op.inputs)

    return summed_back(
        lambda op, dy: logic.where(chosen(op), dy, fills.zeros_like(dy)),
        lambda op, dy: logic.where(chosen(op), fills.zeros_like(dy), dy),
    )


MAXIMUM = binary_op(
    "Maximum",
    dtypes.WIDE_NUMBERS,
    "The larger of x and y, element by element.",
    kernel=lambda xp, x, y: xp.where(x < y, y, x),
    gradient=_to_the_winner(">="),
    derivative=("grad * (x >= y)", "grad * (x < y)"),
    example="run maximum([-1.0, 2.0], 0)",
)


@function("maximum", "math.maximum", example=MAXIMUM.example)
def maximum(x: Any, y: Any, name: str | None = None) -> Tensor:
    """The larger of x and y, element by element. The largest within one tensor is `reduce_max`."""
    return build(MAXIMUM, x, y, name=name)


MINIMUM = binary_op(
    "Minimum",
    dtypes.WIDE_NUMBERS,
    "The smaller of x and y, element by element.",
    kernel=lambda xp, x, y: xp.where(y < x, y, x),
    gradient=_to_the_winner("<="),
    derivative=("grad * (x <= y)", "grad * (x > y)"),
    example="run minimum([-1.0, 2.0], 0)",
)


@function("minimum", "math.minimum", example=MINIMUM.example)
def minimum(x: Any, y: Any, name: str | None = None) -> Tensor:
    """The smaller of x and y, element by element. The smallest within one tensor is `reduce_min`."""
    return build(MINIMUM, x, y, name=name)


def _twice_the_difference(dy: Tensor, x: Tensor, y: Tensor) -> Tensor:
    return dy * 2 * (x - y)


SQUARED_DIFFERENCE = binary_op(
    "SquaredDifference",
    dtypes.WIDE_NUMBERS,
    "The square of x - y, element by element.",
    kernel=lambda xp, x, y: xp.square(x - y),
    gradient=summed_back(
        lambda op, dy: _twice_the_difference(dy, op.inputs[0], op.inputs[1]),
        lambda op, dy: _twice_the_difference(dy, op.inputs[1], op.inputs[0]),
    ),
    derivative=("grad * 2 * (x - y)", "grad * 2 * (y - x)"),
    example="run squared_difference([1.0, 5.0], [3, 2])",
)


@function("squared_difference", "math.squared_difference", example=SQUARED_DIFFERENCE.example)
def squared_difference(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`square(x - y)` in one node."""
    return build(SQUARED_DIFFERENCE, x, y, name=name)


ADD_N = OpDef(
    "AddN",
    "inputs: N * T -> sum: T",
    {"N": Attr("int", minimum=1), "T": type_attr(dtypes.NUMBERS)},
    summary="Adds any number of tensors of one shape.",
    shape=same_shape,
    kernel=lambda xp, *terms: functools.reduce(operator.add, terms),
    gradient=lambda op, dy: [dy] * len(op.inputs),
    derivative=("grad * 1",),
    example="run add_n([[1.0, 2.0], [10.0, 20.0], [100.0, 200.0]])",
)


@function("add_n", "math.add_n", example=ADD_N.example)
def add_n(inputs: Any, name: str | None = None) -> Tensor:
    """The sum of a list of tensors, which must all have one shape: it does not broadcast."""
    if not isinstance(inputs, list | tuple) or not inputs:
        raise (TfshTypeError if isinstance(inputs, Tensor) else TfshValueError)(
            "bad-argument",
            "add_n takes a list of one or more tensors",
            help="write `add_n([a, b, c])`; the sum of one tensor's elements is `reduce_sum(a)`",
        )
    terms = [convert(term) for term in inputs]
    if len(terms) == 1:
        return identity(terms[0], name) if name else terms[0]
    return build(ADD_N, terms, name=name)
