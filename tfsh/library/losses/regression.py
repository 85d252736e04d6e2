"""Losses for predicting numbers."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.library.cross_entropies import check_one_label_each
from tfsh.library.losses.reduction import USUAL, add_loss, compute_weighted_loss, count_present, safe_quotient
from tfsh.library.losses.weights import assert_broadcastable
from tfsh.ops.arrays import fills, ranges, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.older_names import either_name
from tfsh.ops.core.scopes import control_dependencies, name_scope
from tfsh.ops.math import logic, unary
from tfsh.ops.math.arithmetic import add, maximum, minimum, multiply, squared_difference, subtract
from tfsh.ops.math.reductions import reduce_sum


def paired(labels: Any, outputs: Any, word: str = "predictions") -> tuple[Tensor, Tensor]:
    """Labels and a network's outputs, as floats of one shape."""
    outputs = casts.to_float(outputs)
    labels = casts.to_float(labels)
    check_one_label_each(labels, outputs, word)
    return labels, outputs


@function("losses.mean_squared_error", example="run losses.mean_squared_error([1.0, 2.0], [1.0, 4.0])")
def mean_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = USUAL,
) -> Tensor:
    """The mean of (predictions - labels) ** 2: the usual loss for predicting a number. The shapes must be equal."""
    with name_scope(scope, "mean_squared_error") as scope:
        labels, predictions = paired(labels, predictions)
        losses = squared_difference(predictions, labels)
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


@function("losses.absolute_difference", example="run losses.absolute_difference([1.0, 2.0], [1.0, 5.0])")
def absolute_difference(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = USUAL,
) -> Tensor:
    """The mean of abs(predictions - labels), which minds an outlier less than the mean square does."""
    with name_scope(scope, "absolute_difference") as scope:
        labels, predictions = paired(labels, predictions)
        losses = unary.abs_(subtract(predictions, labels))
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


@function("losses.huber_loss", example="run losses.huber_loss([1.0, 2.0], [1.5, 9.0])")
def huber_loss(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    delta: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = USUAL,
) -> Tensor:
    """Half the square of each error up to `delta`, and a straight line beyond it, so that outliers count less."""
    with name_scope(scope, "huber_loss") as scope:
        labels, predictions = paired(labels, predictions)
        errors = unary.abs_(subtract(predictions, labels))
        near = minimum(errors, delta)
        beyond = subtract(errors, near)
        losses = add(multiply(convert(0.5), multiply(near, near)), multiply(delta, beyond))
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


@function("losses.cosine_distance", example="run losses.cosine_distance([[1.0, 0.0]], [[0.6, 0.8]], axis=1)")
def cosine_distance(
    labels: Any,
    predictions: Any,
    axis: int | None = None,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = USUAL,
    dim: int | None = None,
) -> Tensor:
    """The mean of 1 - cos(angle) between the vectors along `axis`, which must have a length of 1 already."""
    with name_scope(scope, "cosine_distance_loss") as scope:
        axis = either_name(axis=axis, dim=dim)
        if axis is None:
            message = "cosine_distance needs the `axis` along which the vectors lie"
            raise TfshValueError("missing-argument", message, help="for a vector in each row, write `axis=1`")
        labels, predictions = paired(labels, predictions)
        losses = 1 - reduce_sum(multiply(predictions, labels), [axis], keepdims=True)
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


@function(
    "losses.mean_pairwise_squared_error",
    example="run losses.mean_pairwise_squared_error([[1.0, 2.0, 3.0]], [[11.0, 12.0, 14.0]])",
)
def mean_pairwise_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
) -> Tensor:
    """How wrong the differences within each example are. Adding one number to all its predictions costs nothing."""
    with name_scope(scope, "mean_pairwise_squared_error"):
        weights, labels = casts.to_float(weights), casts.to_float(labels)
        with control_dependencies([assert_broadcastable(weights, labels)]):
            labels, predictions = paired(labels, predictions)
            errors = subtract(predictions, labels)
            axes = ranges.range_(1, shapes.rank(errors))
            squares, count = reduce_sum(unary.square(errors), axes, True), count_present(errors, weights, True)
            spread = 2.0 * safe_quotient(squares, maximum(count - 1, 0))
            total = reduce_sum(errors, axes, True)
            shift = 2.0 * safe_quotient(unary.square(total), maximum(multiply(count, count - 1), 0))
            loss = reduce_sum(multiply(spread - shift, weights))
            loss = logic.where(reduce_sum(count) > 0, loss, fills.zeros_like(loss), "value")
    add_loss(loss, loss_collection)
    return loss
