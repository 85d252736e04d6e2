"""Whole losses: a loss for each element or example, weighted and then reduced to one number."""

from __future__ import annotations

from typing import Any

from tfsh.catalog import Constant
from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.wording import shown
from tfsh.library import cross_entropies
from tfsh.ops.arrays import fills, indexing, shapes
from tfsh.ops.core import casts, seeds
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.scopes import name_scope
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
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = SUM_BY_NONZERO_WEIGHTS.value,
) -> Tensor:
    """The mean of (predictions - labels) ** 2: the usual loss for predicting a number. The shapes must be equal."""
    with name_scope(scope, "mean_squared_error"):
        labels, predictions = convert(labels, "labels"), convert(predictions, "predictions")
        cross_entropies.check_one_label_each(labels, predictions, "predictions")
        squares = arithmetic.squared_difference(casts.to_float(predictions), casts.to_float(labels))
        return _total(squares, weights, loss_collection, reduction)


@function("losses.softmax_cross_entropy", example="run losses.softmax_cross_entropy([[1, 0]], [[2.0, -1.0]])")
def softmax_cross_entropy(
    onehot_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = SUM_BY_NONZERO_WEIGHTS.value,
) -> Tensor:
    """The mean cross-entropy of one-hot labels. `label_smoothing` spreads that share of each label over all classes."""
    with name_scope(scope, "softmax_cross_entropy_loss"):
        labels, logits = convert(onehot_labels, "labels"), convert(logits, "logits")
        cross_entropies.check_one_label_each(labels, logits)
        if label_smoothing > 0:
            labels = _smoothed(casts.cast(labels, logits.dtype.base_dtype), label_smoothing)
        losses = cross_entropies.softmax_cross_entropy_with_logits(labels=labels, logits=logits, name="xentropy")
        return _total(losses, weights, loss_collection, reduction)


def _smoothed(labels: Tensor, share: float) -> Tensor:
    classes = casts.cast(indexing.subscript(shapes.shape(labels), -1), labels.dtype.base_dtype)
    for_all = arithmetic.realdiv(convert(share, "smoothing", labels.dtype), classes)
    return arithmetic.add(arithmetic.multiply(labels, 1 - share), for_all)


@function("losses.sparse_softmax_cross_entropy", example="run losses.sparse_softmax_cross_entropy([0], [[2.0, -1.0]])")
def sparse_softmax_cross_entropy(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = SUM_BY_NONZERO_WEIGHTS.value,
) -> Tensor:
    """The mean cross-entropy, where each label is a class number: the usual loss for a classifier."""
    with name_scope(scope, "sparse_softmax_cross_entropy_loss"):
        logits = convert(logits, "logits")
        labels = _one_for_each_row(convert(labels, "labels"), logits)
        if _is_one(weights):
            seeds.spare(-1)  # Here TensorFlow makes the weight a node once, and not twice.
        else:
            weights = _one_for_each_row(convert(weights, "weights"), logits)
        losses = cross_entropies.sparse_softmax_cross_entropy_with_logits(None, labels, logits, "xentropy")
        return _total(losses, weights, loss_collection, reduction)


def _one_for_each_row(x: Tensor, logits: Tensor) -> Tensor:
    """A column, [batch, 1], is as good as a vector here."""
    is_column = x.shape.dims and x.shape.ndims == logits.shape.ndims and x.shape.dims[-1] in (1, None)
    return shapes.squeeze(x, [-1]) if is_column else x


def _is_one(weights: Any) -> bool:
    return isinstance(weights, int | float) and weights == 1


def _total(losses: Tensor, weights: Any, collection: str | None, reduction: Any) -> Tensor:
    nodes = next((nodes for each, nodes in _REDUCTIONS if reduction == each.value), None)
    if nodes is None:
        choices = ", ".join(each.path for each, _ in _REDUCTIONS)
        raise TfshValueError("bad-argument", f"{shown(reduction)} is not a reduction", help=f"use one of {choices}")
    if isinstance(weights, Tensor | Variable):
        nodes -= 2
    floats = casts.to_float(losses)
    with seeds.counted_as(nodes):
        scale = None if _is_one(weights) else _checked_weights(weights, losses)
        total = _reduced(floats, scale, reduction)
    loss = casts.cast(total, losses.dtype.base_dtype)
    if collection:
        default_graph().add_to_collection(collection, loss)
    return loss


def _checked_weights(weights: Any, losses: Tensor) -> Tensor:
    tensor = convert(weights, "weights", preferred=dtypes.float32)
    own, wanted = tensor.shape.dims, losses.shape.dims
    if own and wanted is not None:
        pairs = zip(own, wanted, strict=False)
        if len(own) != len(wanted) or any(size not in (None, 1, other) for size, other in pairs if other is not None):
            raise TfshValueError(
                "broadcast-mismatch",
                f"weights of shape {tensor.shape.text} do not fit losses of shape {losses.shape.text}",
                help=f"give one number, or as many axes as the losses have; `{spelling(tensor)}[:, none]` adds one",
            ).about(tensor, f"is {tensor.shape.text}")
    return casts.to_float(tensor)


def _reduced(losses: Tensor, weights: Tensor | None, reduction: str) -> Tensor:
    weighted = losses if weights is None else arithmetic.multiply(losses, weights)
    if reduction == NONE.value:
        return weighted
    if reduction == SUM.value:
        return reduce_sum(weighted)
    if weights is None or reduction == SUM_OVER_BATCH_SIZE.value:
        if losses.shape.num_elements():
            return reduce_mean(weighted, name="value")
        count = casts.to_float(shapes.size(losses))
    else:
        counted = weights if reduction == MEAN.value else casts.to_float(logic.not_equal(weights, 0.0))
        count = reduce_sum(arithmetic.multiply(fills.ones_like(losses), counted))
    # With nothing to count, the loss is 0 and not nan.
    return build(DIV_NO_NAN, reduce_sum(weighted), count, name="value")
