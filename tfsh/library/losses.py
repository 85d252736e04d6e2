"""Whole losses: a loss for each element or example, weighted and then reduced to one number."""

from __future__ import annotations

from typing import Any

from tfsh.catalog import Constant, function
from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.wording import shown
from tfsh.library import cross_entropies
from tfsh.ops.arrays import fills, indexing, shapes
from tfsh.ops.core import casts, seeds
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.math import arithmetic, logic
from tfsh.ops.math.imported_arithmetic import DIV_NO_NAN
from tfsh.ops.math.reductions import reduce_mean, reduce_sum

NONE = Constant("losses.Reduction.NONE", "none")
SUM = Constant("losses.Reduction.SUM", "weighted_sum")
MEAN = Constant("losses.Reduction.MEAN", "weighted_mean")
SUM_OVER_BATCH_SIZE = Constant("losses.Reduction.SUM_OVER_BATCH_SIZE", "weighted_sum_over_batch_size")
SUM_BY_NONZERO_WEIGHTS = Constant("losses.Reduction.SUM_BY_NONZERO_WEIGHTS", "weighted_sum_by_nonzero_weights")
SUM_OVER_NONZERO_WEIGHTS = Constant("losses.Reduction.SUM_OVER_NONZERO_WEIGHTS", SUM_BY_NONZERO_WEIGHTS.value)
# Each with the number of nodes that TensorFlow builds for it, which seeds depend on, if one number is the weight.
_REDUCTIONS = ((NONE, 8), (SUM, 10), (MEAN, 19), (SUM_OVER_BATCH_SIZE, 15), (SUM_BY_NONZERO_WEIGHTS, 31))


@function("losses.mean_squared_error", example="run losses.mean_squared_error([1.0, 2.0], [1.0, 4.0])")
def mean_squared_error(
    g: Graph,
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = SUM_BY_NONZERO_WEIGHTS.value,
) -> Tensor:
    """The mean of (predictions - labels) ** 2: the usual loss for predicting a number. The shapes must be equal."""
    with g.name_scope(scope, "mean_squared_error"):
        labels, predictions = convert(g, labels, "labels"), convert(g, predictions, "predictions")
        cross_entropies.check_one_label_each(labels, predictions, "predictions")
        squares = arithmetic.squared_difference(g, casts.to_float(g, predictions), casts.to_float(g, labels))
        return _total(g, squares, weights, loss_collection, reduction)


@function("losses.softmax_cross_entropy", example="run losses.softmax_cross_entropy([[1, 0]], [[2.0, -1.0]])")
def softmax_cross_entropy(
    g: Graph,
    onehot_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = SUM_BY_NONZERO_WEIGHTS.value,
) -> Tensor:
    """The mean cross-entropy of one-hot labels. `label_smoothing` spreads that share of each label over all classes."""
    with g.name_scope(scope, "softmax_cross_entropy_loss"):
        labels, logits = convert(g, onehot_labels, "labels"), convert(g, logits, "logits")
        cross_entropies.check_one_label_each(labels, logits)
        if label_smoothing > 0:
            labels = _smoothed(g, casts.cast(g, labels, logits.dtype.base_dtype), label_smoothing)
        losses = cross_entropies.softmax_cross_entropy_with_logits(g, labels=labels, logits=logits, name="xentropy")
        return _total(g, losses, weights, loss_collection, reduction)


def _smoothed(g: Graph, labels: Tensor, share: float) -> Tensor:
    classes = casts.cast(g, indexing.subscript(g, shapes.shape(g, labels), -1), labels.dtype.base_dtype)
    for_all = arithmetic.realdiv(g, convert(g, share, "smoothing", labels.dtype), classes)
    return arithmetic.add(g, arithmetic.multiply(g, labels, 1 - share), for_all)


@function("losses.sparse_softmax_cross_entropy", example="run losses.sparse_softmax_cross_entropy([0], [[2.0, -1.0]])")
def sparse_softmax_cross_entropy(
    g: Graph,
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = SUM_BY_NONZERO_WEIGHTS.value,
) -> Tensor:
    """The mean cross-entropy, where each label is a class number: the usual loss for a classifier."""
    with g.name_scope(scope, "sparse_softmax_cross_entropy_loss"):
        logits = convert(g, logits, "logits")
        labels = _one_for_each_row(g, convert(g, labels, "labels"), logits)
        if _is_one(weights):
            seeds.spare(g, -1)  # Here TensorFlow makes the weight a node once, and not twice.
        else:
            weights = _one_for_each_row(g, convert(g, weights, "weights"), logits)
        losses = cross_entropies.sparse_softmax_cross_entropy_with_logits(g, None, labels, logits, "xentropy")
        return _total(g, losses, weights, loss_collection, reduction)


def _one_for_each_row(g: Graph, x: Tensor, logits: Tensor) -> Tensor:
    """A column, [batch, 1], is as good as a vector here."""
    is_column = x.shape.dims and x.shape.ndims == logits.shape.ndims and x.shape.dims[-1] in (1, None)
    return shapes.squeeze(g, x, [-1]) if is_column else x


def _is_one(weights: Any) -> bool:
    return isinstance(weights, int | float) and weights == 1


def _total(g: Graph, losses: Tensor, weights: Any, collection: str | None, reduction: Any) -> Tensor:
    nodes = next((nodes for each, nodes in _REDUCTIONS if reduction == each.value), None)
    if nodes is None:
        choices = ", ".join(each.path for each, _ in _REDUCTIONS)
        raise TfshValueError("bad-argument", f"{shown(reduction)} is not a reduction", help=f"use one of {choices}")
    if isinstance(weights, Tensor | Variable):
        nodes -= 2
    floats = casts.to_float(g, losses)
    with seeds.counted_as(g, nodes):
        scale = None if _is_one(weights) else _checked_weights(g, weights, losses)
        total = _reduced(g, floats, scale, reduction)
    loss = casts.cast(g, total, losses.dtype.base_dtype)
    if collection:
        g.add_to_collection(collection, loss)
    return loss


def _checked_weights(g: Graph, weights: Any, losses: Tensor) -> Tensor:
    tensor = convert(g, weights, "weights", preferred=dtypes.float32)
    own, wanted = tensor.shape.dims, losses.shape.dims
    if own and wanted is not None:
        pairs = zip(own, wanted, strict=False)
        if len(own) != len(wanted) or any(size not in (None, 1, other) for size, other in pairs if other is not None):
            raise TfshValueError(
                "broadcast-mismatch",
                f"weights of shape {tensor.shape.text} do not fit losses of shape {losses.shape.text}",
                help=f"give one number, or as many axes as the losses have; {spelling(tensor)}[:, none] adds one",
            ).about(tensor, f"is {tensor.shape.text}")
    return casts.to_float(g, tensor)


def _reduced(g: Graph, losses: Tensor, weights: Tensor | None, reduction: str) -> Tensor:
    weighted = losses if weights is None else arithmetic.multiply(g, losses, weights)
    if reduction == NONE.value:
        return weighted
    if reduction == SUM.value:
        return reduce_sum(g, weighted)
    if weights is None or reduction == SUM_OVER_BATCH_SIZE.value:
        if losses.shape.num_elements():
            return reduce_mean(g, weighted, name="value")
        count = casts.to_float(g, shapes.size(g, losses))
    else:
        counted = weights if reduction == MEAN.value else casts.to_float(g, logic.not_equal(g, weights, 0.0))
        count = reduce_sum(g, arithmetic.multiply(g, fills.ones_like(g, losses), counted))
    # With nothing to count, the loss is 0 and not nan.
    return build(g, DIV_NO_NAN, reduce_sum(g, weighted), count, name="value")
