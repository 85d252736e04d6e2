"""Ops that go along one axis: running totals, and the position of the largest or smallest element."""

from __future__ import annotations

from typing import Any

from tfsh.errors import InvalidArgumentError, Replace
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Gradient, Namespace, OpDef, type_attr
from tfsh.graph.shapes import SCALAR, UNKNOWN, Shape
from tfsh.ops.core.building import build
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.older_names import either_name
from tfsh.ops.core.shape_rules import checked_axis, unchanged, with_rank
from tfsh.ops.core.sizes import INDEX_TYPE
from tfsh.ops.math import reductions

_ONE_AXIS = "give one axis, as a number with no square brackets"


def _axis_in_the_run(op: Operation, x: Array, axis: Array) -> int:
    """TensorFlow lets these ops be built with an axis that is not there, and objects when they run."""
    if axis.ndim or not -x.ndim <= int(axis) < x.ndim:
        advice = f"use an axis from 0 to {x.ndim - 1}, or -1 for the last" if x.ndim else "a scalar has no axis"
        is_label = op.kind is ARG_MAX and x.ndim == 1 and not axis.ndim and int(axis) == 1
        is_label = is_label and (op.inputs[0].dtype.is_integer or op.inputs[0].op.op_def.role == "placeholder")
        if is_label:
            advice = f"if {op.inputs[0].label} holds class numbers already, and not one-hot rows, it needs no argmax"
        error = InvalidArgumentError(
            "bad-axis",
            f"{op.type} cannot go along axis {axis.tolist()} of {op.inputs[0].label}, whose shape is {list(x.shape)}",
            help=_ONE_AXIS if axis.ndim else advice,
        ).about(op.inputs[0], f"has rank {x.ndim}")
        if is_label and op.site and (name := op.inputs[0].alias):
            same = op.inputs[0].dtype is op.outputs[0].dtype
            error.suggest(Replace(op.site, name if same else f"cast({name}, {op.outputs[0].dtype.short})"))
        raise error
    return int(axis) % x.ndim


def _running(name: str, start: int, summary: str, gradient: Gradient, **rest: Any) -> OpDef:
    def kernel(xp: Namespace, x: Array, axis: Array, *, op: Operation, exclusive: bool, reverse: bool) -> Array:
        along = _axis_in_the_run(op, x, axis)
        before = (slice(None),) * along
        x = xp.flip(x, along) if reverse else x
        if exclusive:
            x = xp.concatenate([xp.full_like(x[*before, :1], start), x[*before, :-1]], axis=along)
        totals = getattr(xp, name.lower())(x, axis=along, dtype=x.dtype)
        return xp.flip(totals, along) if reverse else totals

    return OpDef(
        name,
        "x: T, axis: Tidx -> out: T",
        {
            "exclusive": Attr("bool", False),
            "reverse": Attr("bool", False),
            "T": type_attr(dtypes.NUMBERS),
            "Tidx": INDEX_TYPE,
        },
        summary=summary,
        shape=unchanged,
        kernel=kernel,
        gradient=(gradient, None),
        host_inputs=("axis",),
        **rest,
    )


def _summed_backwards(op: Operation, dy: Tensor) -> Tensor:
    """An element is part of all the totals that follow it."""
    return cumsum(dy, op.inputs[1], op.attrs["exclusive"], not op.attrs["reverse"])


def _cumprod_gradient(op: Operation, dy: Tensor) -> Tensor:
    return _summed_backwards(op, dy * op.outputs[0]) / op.inputs[0]


CUMSUM = _running(
    "Cumsum", 0, "The running total along an axis.", _summed_backwards, example="run cumsum([1.0, 2.0, 3.0])"
)
CUMPROD = _running(
    "Cumprod",
    1,
    "The running product along an axis.",
    _cumprod_gradient,
    example="x = const [2.0, 3.0, 4.0]\nrun gradients(reduce_prod(x), x)",
)


@function("cumsum", "math.cumsum", example=CUMSUM.example)
def cumsum(x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None) -> Tensor:
    """The running total along an axis. `exclusive` leaves each element out of its own; `reverse` starts at the end."""
    return build(CUMSUM, x, axis, exclusive=exclusive, reverse=reverse, name=name)


@function("cumprod", "math.cumprod", example="run cumprod([2.0, 3.0, 4.0])")
def cumprod(x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None) -> Tensor:
    """The running product along an axis, with the same options as `cumsum`."""
    return build(CUMPROD, x, axis, exclusive=exclusive, reverse=reverse, name=name)


def _position_shape(op: Operation) -> Shape:
    x, axis = op.inputs
    with_rank(op, axis, 0, _ONE_AXIS)
    dims, value = x.shape.dims, static_value(axis)
    if dims is None or len(dims) <= 1:
        return UNKNOWN if dims is None else SCALAR
    if value is None:
        return Shape.of_rank(len(dims) - 1)
    along = checked_axis(int(value), len(dims), x)
    return Shape(dims[:along] + dims[along + 1 :])


def _position(name: str, method: str, which: str) -> OpDef:
    def kernel(xp: Namespace, x: Array, axis: Array, *, op: Operation, output_type: DType) -> Array:
        along = _axis_in_the_run(op, x, axis)
        if not x.shape[along]:
            raise InvalidArgumentError(
                "bad-axis",
                f"axis {along} of {op.inputs[0].label} is empty, so it has no {which} element",
                help=f"its shape is {list(x.shape)}; check the axis, and that the data is not empty",
            ).about(op.inputs[0], "is empty")
        return getattr(reductions.without_nan(xp, x, method), f"arg{method}")(axis=along).astype(output_type.numpy)

    return OpDef(
        name,
        "input: T, dimension: Tidx -> output: output_type",
        {
            "T": type_attr(dtypes.NUMBERS),
            "Tidx": INDEX_TYPE,
            "output_type": type_attr(dtypes.INDICES, dtypes.int64),
        },
        summary=f"The position of the {which} element along an axis.",
        shape=_position_shape,
        kernel=kernel,
        gradient=NO_GRADIENT,
        host_inputs=("dimension",),
        example=f"run {name.lower()}([[0.1, 0.7, 0.2], [0.5, 0.1, 0.4]], axis=1)",
    )


ARG_MAX = _position("ArgMax", "max", "largest")
ARG_MIN = _position("ArgMin", "min", "smallest")


@function("argmax", "math.argmax", example=ARG_MAX.example)
def argmax(
    input: Any, axis: Any = None, name: str | None = None, dimension: Any = None, output_type: Any = dtypes.int64
) -> Tensor:
    """The position of the largest element along an axis, which is 0 unless given. At a tie the first one wins."""
    axis = either_name(axis=axis, dimension=dimension)
    return arg_max(input, 0 if axis is None else axis, output_type, name)


@function("argmin", "math.argmin", example=ARG_MIN.example)
def argmin(
    input: Any, axis: Any = None, name: str | None = None, dimension: Any = None, output_type: Any = dtypes.int64
) -> Tensor:
    """The position of the smallest element along an axis, which is 0 unless given. At a tie the first one wins."""
    axis = either_name(axis=axis, dimension=dimension)
    return arg_min(input, 0 if axis is None else axis, output_type, name)


@function("arg_max", example="run arg_max([[1, 9], [5, 2]], 1)")
def arg_max(input: Any, dimension: Any, output_type: Any = dtypes.int64, name: str | None = None) -> Tensor:
    """The older form of `argmax`."""
    return build(ARG_MAX, input, dimension, output_type=output_type, name=name)


@function("arg_min", example="run arg_min([[1, 9], [5, 2]], 1)")
def arg_min(input: Any, dimension: Any, output_type: Any = dtypes.int64, name: str | None = None) -> Tensor:
    """The older form of `argmin`."""
    return build(ARG_MIN, input, dimension, output_type=output_type, name=name)
