"""Losses for choosing among classes."""

from __future__ import annotations

from typing import Any

from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.library import cross_entropies
from tfsh.library.losses.reduction import USUAL, compute_weighted_loss
from tfsh.library.losses.regression import paired
from tfsh.library.losses.weights import squeezed_alike, squeezed_if, squeezed_in_run
from tfsh.ops.arrays import fills, indexing, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import stop_gradient
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.math.arithmetic import multiply, subtract
from tfsh.ops.math.unary import log
from tfsh.ops.nn.activations import relu


def _beside_logits(labels: Any, logits: Any) -> tuple[Tensor, Tensor]:
    logits = convert(logits)
    labels = casts.cast(labels, logits.dtype.base_dtype)
    cross_entropies.check_one_label_each(labels, logits)
    return labels, logits


@function("losses.softmax_cross_entropy", example="run losses.softmax_cross_entropy([[1, 0]], [[2.0, -1.0]])")
def softmax_cross_entropy(
    onehot_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = USUAL,
) -> Tensor:
    """The mean cross-entropy of one-hot labels. `label_smoothing` spreads that share of each label over all classes."""
    with name_scope(scope, "softmax_cross_entropy_loss") as scope:
        labels, logits = _beside_logits(onehot_labels, logits)
        if label_smoothing > 0:
            # TensorFlow counts the classes along axis 1, whatever the rank.
            classes = indexing.subscript(shapes.shape(labels), -1 if labels.shape.ndims == 1 else 1)
            for_all = label_smoothing / casts.cast(classes, labels.dtype.base_dtype)
            labels = labels * (1.0 - label_smoothing) + for_all
        labels = stop_gradient(labels, "labels_stop_gradient")
        losses = cross_entropies.softmax_cross_entropy_with_logits_v2(labels, logits, name="xentropy")
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


@function("losses.sparse_softmax_cross_entropy", example="run losses.sparse_softmax_cross_entropy([0], [[2.0, -1.0]])")
def sparse_softmax_cross_entropy(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = USUAL,
) -> Tensor:
    """The mean cross-entropy, where each label is a class number: the usual loss for a classifier."""
    with name_scope(scope, "sparse_softmax_cross_entropy_loss") as scope:
        labels, logits = squeezed_alike(labels, logits, extra_axes=1)
        weights = convert(weights)
        if weights.shape.ndims is None or labels.shape.ndims is None:
            weights = squeezed_in_run(weights, shapes.rank(weights) - shapes.rank(labels), 1)
        else:
            weights = squeezed_if(weights.shape.ndims == labels.shape.ndims + 1, weights)
        losses = cross_entropies.sparse_softmax_cross_entropy_with_logits(None, labels, logits, "xentropy")
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


@function("losses.sigmoid_cross_entropy", example="run losses.sigmoid_cross_entropy([[1, 0]], [[2.0, -1.0]])")
def sigmoid_cross_entropy(
    multi_class_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = USUAL,
) -> Tensor:
    """The mean cross-entropy of yes-or-no labels, one for each logit. `label_smoothing` moves them towards 0.5."""
    with name_scope(scope, "sigmoid_cross_entropy_loss") as scope:
        labels, logits = _beside_logits(multi_class_labels, logits)
        if label_smoothing > 0:
            labels = labels * (1 - label_smoothing) + 0.5 * label_smoothing
        losses = cross_entropies.sigmoid_cross_entropy_with_logits(None, labels, logits, "xentropy")
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


@function("losses.log_loss", example="run losses.log_loss([1, 0], [0.9, 0.2])")
def log_loss(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    epsilon: Any = 1e-7,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = USUAL,
) -> Tensor:
    """The mean cross-entropy of yes-or-no labels, where the predictions are chances and not logits."""
    with name_scope(scope, "log_loss") as scope:
        labels, predictions = paired(labels, predictions)
        losses = -multiply(labels, log(predictions + epsilon)) - multiply(1 - labels, log(1 - predictions + epsilon))
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


@function("losses.hinge_loss", example="run losses.hinge_loss([1, 0], [0.5, -2.0])")
def hinge_loss(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = USUAL,
) -> Tensor:
    """The loss of a support vector machine: how far each logit falls short of 1 for a label of 1, or -1 for a 0."""
    with name_scope(scope, "hinge_loss") as scope:
        labels, logits = paired(labels, logits, "logits")
        ones = fills.ones_like(labels)
        losses = relu(subtract(ones, multiply(subtract(2 * labels, ones), logits)))
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)
