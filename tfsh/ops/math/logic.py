"""Comparisons, and the logic of the bool tensors that they give."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import fills
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.elementwise import binary_op, by_operator
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import broadcast, same_shape, unchanged


def _comparison(
    name: str, allowed: tuple[DType, ...], summary: str, compare: Callable[[Any, Any], Any], example: str
) -> OpDef:
    def bind(xp: Namespace, op: Operation) -> Callable[..., Array]:
        if op.attrs["T"] is dtypes.string:
            return lambda x, y: compare(np.asarray(x, object), np.asarray(y, object))
        return compare

    return binary_op(name, allowed, summary, "bool", bind=bind, gradient=NO_GRADIENT, example=example)


def _connective(name: str, summary: str, combine: Callable[[Any, Any], Any], example: str) -> OpDef:
    return OpDef(
        name,
        "x: bool, y: bool -> z: bool",
        {},
        summary=summary,
        shape=broadcast,
        bind=by_operator(combine),
        gradient=NO_GRADIENT,
        elementwise=True,
        example=example,
    )


EQUAL = _comparison("Equal", dtypes.ALL, "Where x equals y.", operator.eq, "run equal([1, 2, 3], 2)")


@function("equal", "math.equal", example=EQUAL.example)
def equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x == y`: a bool tensor that is true wherever x equals y."""
    return build(EQUAL, x, y, name=name)


NOT_EQUAL = _comparison("NotEqual", dtypes.ALL, "Where x differs from y.", operator.ne, "run not_equal([1, 2, 3], 2)")


@function("not_equal", "math.not_equal", example=NOT_EQUAL.example)
def not_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x != y`: a bool tensor that is true wherever x differs from y."""
    return build(NOT_EQUAL, x, y, name=name)


LESS = _comparison("Less", dtypes.NUMBERS, "Where x is less than y.", operator.lt, "run less([1, 2, 3], 2)")


@function("less", "math.less", example=LESS.example)
def less(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x < y`: a bool tensor that is true wherever x is less than y."""
    return build(LESS, x, y, name=name)


LESS_EQUAL = _comparison(
    "LessEqual", dtypes.NUMBERS, "Where x is at most y.", operator.le, "run less_equal([1, 2, 3], 2)"
)


@function("less_equal", "math.less_equal", example=LESS_EQUAL.example)
def less_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x <= y`: a bool tensor that is true wherever x is at most y."""
    return build(LESS_EQUAL, x, y, name=name)


GREATER = _comparison("Greater", dtypes.NUMBERS, "Where x is greater than y.", operator.gt, "run greater([1, 2, 3], 2)")


@function("greater", "math.greater", example=GREATER.example)
def greater(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x > y`: a bool tensor that is true wherever x is greater than y."""
    return build(GREATER, x, y, name=name)


GREATER_EQUAL = _comparison(
    "GreaterEqual", dtypes.NUMBERS, "Where x is at least y.", operator.ge, "run greater_equal([1, 2, 3], 2)"
)


@function("greater_equal", "math.greater_equal", example=GREATER_EQUAL.example)
def greater_equal(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x >= y`: a bool tensor that is true wherever x is at least y."""
    return build(GREATER_EQUAL, x, y, name=name)


LOGICAL_AND = _connective("LogicalAnd", "Where both are true.", operator.and_, "run logical_and([true, false], true)")


@function("logical_and", "math.logical_and", example=LOGICAL_AND.example)
def logical_and(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x & y`: true wherever both bool tensors are."""
    return build(LOGICAL_AND, x, y, name=name)


LOGICAL_OR = _connective("LogicalOr", "Where either is true.", operator.or_, "run logical_or([true, false], false)")


@function("logical_or", "math.logical_or", example=LOGICAL_OR.example)
def logical_or(x: Any, y: Any, name: str | None = None) -> Tensor:
    """`x | y`: true wherever either bool tensor is."""
    return build(LOGICAL_OR, x, y, name=name)


LOGICAL_NOT = OpDef(
    "LogicalNot",
    "x: bool -> y: bool",
    {},
    summary="Swaps true and false.",
    shape=unchanged,
    bind=by_operator(operator.invert),
    gradient=NO_GRADIENT,
    elementwise=True,
    example="run logical_not([true, false])",
)


@function("logical_not", "math.logical_not", example=LOGICAL_NOT.example)
def logical_not(x: Any, name: str | None = None) -> Tensor:
    """`~x`: true wherever the bool tensor is false."""
    return build(LOGICAL_NOT, x, name=name)


def _select_shape(op: Operation) -> Shape:
    condition, x, y = op.inputs
    if not x.shape.fits(y.shape) and 0 in (x.shape.ndims, y.shape.ndims):
        raise _lone_number(*((x, y) if x.shape.ndims == 0 else (y, x)))
    shape, asked = same_shape(op, x, y), condition.shape
    if not asked.dims or shape.dims is None:
        return shape
    if len(asked.dims) == 1 and asked.fits(Shape(shape.dims[:1])):
        return shape
    merged = shape.merge(asked)
    if merged is None:
        error = TfshValueError(
            "shape-mismatch",
            f"a condition of shape {asked.text} cannot choose between tensors of shape {shape.text}",
            help="where does not broadcast; give the condition their shape, or one bool for each row"
            if shape.dims
            else f"where does not broadcast; give each the condition's shape: `fill(shape(c), {spelling(x)})`",
        )
        raise error.about(condition, f"is {asked.text}").about(x, f"is {x.shape.text}")
    return merged


def _lone_number(scalar: Tensor, other: Tensor) -> TfshError:
    like = f"zeros_like({spelling(other)})" + ("" if static_value(scalar) == 0 else f" + {spelling(scalar)}")
    error = TfshValueError(
        "shape-mismatch",
        f"where chooses between tensors of one shape, and got a scalar and {other.shape.text}",
        help=f"it does not broadcast; write {like}",
    )
    return error.about(scalar, "is a scalar").about(other, f"is {other.shape.text}")


def _select(xp: Namespace, condition: Array, x: Array, y: Array, *, T: DType) -> Array:
    if T is dtypes.string:
        x, y = np.asarray(x, object), np.asarray(y, object)
    if condition.ndim == 1:
        condition = condition.reshape(condition.shape + (1,) * (x.ndim - 1))
    return xp.where(condition, x, y)


SELECT = OpDef(
    "Select",
    "condition: bool, t: T, e: T -> output: T",
    {"T": type_attr()},
    summary="Takes elements or rows from t where the condition is true, and from e elsewhere.",
    shape=_select_shape,
    kernel=_select,
    gradient=(
        None,
        lambda op, dy: where(op.inputs[0], dy, fills.zeros_like(dy)),
        lambda op, dy: where(op.inputs[0], fills.zeros_like(dy), dy),
    ),
    derivative=("", "where(condition, grad, 0)", "where(condition, 0, grad)"),
    example="x = const [3.0, -1.0, 2.0]\nrun where(x > 0, x, zeros_like(x))",
)


def _positions(xp: Namespace, condition: Array, *, op: Operation) -> Array:
    if not condition.ndim:
        message = f"{op.inputs[0].label} is a scalar, which has no positions to list"
        raise InvalidArgumentError("wrong-rank", message, help="to choose between two values, write `where(c, x, y)`")
    return np.argwhere(condition).astype(np.int64)


WHERE = OpDef(
    "Where",
    "input: T -> index: int64",
    {"T": type_attr((*dtypes.NUMBERS, dtypes.bool_), dtypes.bool_)},
    summary="The position of each element that is true or not zero, one to a row.",
    shape=lambda op: Shape([None, op.inputs[0].shape.ndims]),
    kernel=_positions,
    gradient=NO_GRADIENT,
    host_only=True,
    example="run where([[true, false], [false, true]])",
)


@function("where", example=f"{SELECT.example}\nrun where(x > 0)")
def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Elements of x where the condition is true, and of y elsewhere. With no x and y, the true positions.

    x and y must have one shape, and both are computed. A vector as the condition chooses whole rows.
    """
    if x is not None and y is not None:
        return build(SELECT, condition, x, y, name=name)
    if x is not None or y is not None:
        advice = "write `where(condition, x, y)` to choose elements, or `where(condition)` for their positions"
        raise TfshValueError("missing-argument", "where takes both x and y, or neither", help=advice)
    with name_scope(name, "Where") as scope:
        return build(WHERE, convert(condition, "condition", preferred=dtypes.bool_), name=scope)


@function("logical_xor", "math.logical_xor", example="run logical_xor([true, true], [true, false])")
def logical_xor(x: Any, y: Any, name: str | None = "LogicalXor") -> Tensor:
    """True wherever exactly one of x and y is."""
    return logical_and(logical_or(x, y), logical_not(logical_and(x, y)), name)
