"""The cross-entropy of a prediction for each step of a sequence, with weights that leave padding out."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.library.cross_entropies import sparse_softmax_cross_entropy_with_logits
from tfsh.ops.arrays import shapes
from tfsh.ops.core import casts
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.math import arithmetic, reductions

_TINY = 1e-12  # added to a sum of weights, which may be 0
_ONE_STEP = "([const [[2.0, 0.0]]], [const [0]], [const [1.0]])"


def _with_axes(parameter: str, value: Any, axes: str) -> Tensor:
    x = convert(value, parameter)
    if x.shape.ndims != len(axes.split()):
        message = f"`{parameter}` of sequence_loss has the shape [{axes}], and {x.label} is {x.shape.text}"
        advice = "logits are [batch, time, classes]; targets hold the class of each step, and weights 1 or 0 for it"
        raise TfshValueError("wrong-rank", message, help=advice).about(x, f"is {x.type_text}")
    return x


@function(
    "contrib.seq2seq.sequence_loss",
    example="run sequence_loss(zeros([2, 3, 4]), zeros([2, 3], i32), sequence_mask([3, 1], dtype=f32))",
)
def sequence_loss(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    softmax_loss_function: Callable[..., Tensor] | None = None,
    name: str | None = None,
) -> Tensor:
    """The weighted mean cross-entropy of `logits`, [batch, time, classes], for the classes `targets`, [batch, time].

    A weight of 0 leaves a step out. An axis that is not averaged across stays in the result.
    """
    logits = _with_axes("logits", logits, "batch, time, classes")
    targets, weights = _with_axes("targets", targets, "batch, time"), _with_axes("weights", weights, "batch, time")
    with name_scope(name, "sequence_loss"):
        rows = shapes.reshape(logits, [-1, shapes.shape(logits)[2]])
        loss = softmax_loss_function or sparse_softmax_cross_entropy_with_logits
        losses = loss(labels=shapes.reshape(targets, [-1]), logits=rows) * shapes.reshape(weights, [-1])
        axis = None
        if not (average_across_timesteps and average_across_batch):
            losses = shapes.reshape(losses, [shapes.shape(logits)[0], shapes.shape(logits)[1]])
            if not average_across_timesteps and not average_across_batch:
                return losses
            axis = [1 if average_across_timesteps else 0]
        return reductions.reduce_sum(losses, axis) / (reductions.reduce_sum(weights, axis) + _TINY)


@function("contrib.legacy_seq2seq.sequence_loss_by_example", example=f"run sequence_loss_by_example{_ONE_STEP}")
def sequence_loss_by_example(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    softmax_loss_function: Callable[..., Tensor] | None = None,
    name: str | None = None,
) -> Tensor:
    """The weighted cross-entropy of each example, from three lists that have a tensor for each step."""
    lists = (logits, targets, weights)
    if not all(isinstance(each, list | tuple) and len(each) == len(logits) for each in lists):
        message = "`logits`, `targets` and `weights` are lists of one length, with a tensor for each step"
        advice = "put each in square brackets; or use `contrib.seq2seq.sequence_loss`, which takes whole tensors"
        raise TfshValueError("structure-mismatch", message, help=advice)
    with name_scope(name, "sequence_loss_by_example"):
        losses = []
        for step, target, weight in zip(*lists, strict=True):
            labels = target if softmax_loss_function else shapes.reshape(target, [-1])
            loss = softmax_loss_function or sparse_softmax_cross_entropy_with_logits
            losses.append(loss(labels=labels, logits=step) * weight)
        total = arithmetic.add_n(losses)
        return total / (arithmetic.add_n(weights) + _TINY) if average_across_timesteps else total


@function("contrib.legacy_seq2seq.sequence_loss", example=f"run contrib.legacy_seq2seq.sequence_loss{_ONE_STEP}")
def sequence_loss_of_lists(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    softmax_loss_function: Callable[..., Tensor] | None = None,
    name: str | None = None,
) -> Tensor:
    """The mean, or else the sum, of what `sequence_loss_by_example` gives."""
    with name_scope(name, "sequence_loss"):
        losses = sequence_loss_by_example(logits, targets, weights, average_across_timesteps, softmax_loss_function)
        total = reductions.reduce_sum(losses)
        return total / casts.cast(shapes.shape(targets[0])[0], total.dtype) if average_across_batch else total
