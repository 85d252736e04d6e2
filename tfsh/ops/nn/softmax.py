"""Softmax, which turns scores (logits) into chances that add up to 1, and its logarithm."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import Array, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.graph.wording import shown
from tfsh.ops.arrays import arranging, joins, ranges, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.older_names import either_name
from tfsh.ops.core.shape_rules import checked_axis, with_rank_at_least
from tfsh.ops.math import arithmetic, logic, reductions, unary


def _scores_shape(op: Operation) -> Shape:
    with_rank_at_least(op, op.inputs[0], 1, "it compares several scores, so give it a list, or a row for each example")
    return op.inputs[0].shape


def below_largest(logits: Array) -> Array:
    """Each row less its largest score. That changes no chance, and exp can no longer overflow."""
    return logits - logits.max(axis=-1, keepdims=True) if logits.size else logits


def _softmax(xp: Namespace, logits: Array) -> Array:
    if not logits.size:
        return logits
    weights = xp.exp(below_largest(logits))
    return weights * (1 / weights.sum(axis=-1, keepdims=True))


def _log_softmax(xp: Namespace, logits: Array) -> Array:
    if not logits.size:
        return logits
    shifted = below_largest(logits)
    return shifted - xp.log(xp.exp(shifted).sum(axis=-1, keepdims=True))


def through_softmax(chances: Tensor, dy: Tensor) -> Tensor:
    """The gradient for the logits, given softmax's result and the gradient for that."""
    expected = reductions.reduce_sum(dy * chances, -1, keepdims=True)
    return (dy - expected) * chances


def _log_softmax_gradient(op: Operation, dy: Tensor) -> Tensor:
    total = reductions.reduce_sum(dy, -1, keepdims=True)
    return dy - total * unary.exp(op.outputs[0])


SOFTMAX = OpDef(
    "Softmax",
    "logits: T -> softmax: T",
    {"T": type_attr(dtypes.FLOATS)},
    summary="Turns each row of scores into chances that add up to 1.",
    shape=_scores_shape,
    kernel=_softmax,
    gradient=(lambda op, dy: through_softmax(op.outputs[0], dy),),
    derivative=("softmax * (grad - row_sums(grad * softmax))",),
    example="run softmax([[1.0, 2.0, 3.0], [0.0, 0.0, 0.0]])",
    activation=True,
)

LOG_SOFTMAX = OpDef(
    "LogSoftmax",
    "logits: T -> logsoftmax: T",
    {"T": type_attr(dtypes.FLOATS)},
    summary="Gives the logarithm of each row's softmax.",
    shape=_scores_shape,
    kernel=_log_softmax,
    gradient=(_log_softmax_gradient,),
    derivative=("grad - exp(logsoftmax) * row_sums(grad)",),
    example="run log_softmax([[1.0, 2.0, 3.0], [0.0, 0.0, 0.0]])",
)


@function("nn.softmax", "math.softmax", example=SOFTMAX.example)
def softmax(logits: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """exp(logits), scaled to add up to 1 along the last axis, or along `axis`."""
    return _along(SOFTMAX, logits, either_name(axis=axis, dim=dim), name)


@function("nn.log_softmax", "math.log_softmax", example=LOG_SOFTMAX.example)
def log_softmax(logits: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """log(softmax(logits)), computed so that a tiny chance does not become log(0)."""
    return _along(LOG_SOFTMAX, logits, either_name(axis=axis, dim=dim), name)


def _along(op_def: OpDef, logits: Any, axis: Any, name: str | None) -> Tensor:
    """The op works on the last axis, so any other is swapped there and back."""
    logits, axis = convert(logits), -1 if axis is None else axis
    rank, is_node = logits.shape.ndims, isinstance(axis, Tensor | Variable)
    if axis.shape.ndims if is_node else not isinstance(axis, int | np.integer):
        message = f"`axis` is a whole number, not {shown(axis)}"
        raise TfshTypeError("bad-argument", message, help="-1 is the last axis").about(axis, "is given as `axis`")
    if not is_node and (axis == -1 or axis + 1 == rank):
        return build(op_def, logits, name=name)
    if rank is None:
        message = f"{op_def.name} along a chosen axis needs to know the rank of {logits.label}"
        raise TfshTypeError("wrong-rank", message, help="give the placeholder a shape, as in `placeholder f32[?, 3]`")
    if (known := static_value(convert(axis)) if is_node else axis) is not None:
        try:
            checked_axis(int(known), rank, logits)
        except TfshValueError as error:  # TensorFlow gives this one a run's kind, although it is still building.
            raise InvalidArgumentError("bad-axis", error.message, help=error.help) from None
    count = shapes.rank(logits)
    if is_node:
        axis = logic.where(logic.less(axis, 0), axis + count, axis)
    elif axis < 0:
        axis = axis + count
    count = shapes.rank(logits)  # TensorFlow builds this node a second time.
    axis = axis % rank if isinstance(axis, Tensor) else int(axis)
    result = _swap_with_last(build(op_def, _swap_with_last(logits, axis, count)), axis, count, name)
    result.set_shape(logits.shape)
    return result


def _swap_with_last(x: Tensor, axis: int | Tensor, rank: Tensor, name: str | None = None) -> Tensor:
    last = arithmetic.subtract(rank, 1)
    before = ranges.range_(axis)
    between = ranges.range_(axis + 1, last)
    return arranging.transpose(x, joins.concat([before, [last], between, [axis]], 0), name=name)
