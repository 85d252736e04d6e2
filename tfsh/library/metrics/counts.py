"""Counts of right and wrong classifications, and the scores that are worked out from them."""

from __future__ import annotations

import functools
from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.library.assertions import after, assert_greater_equal, assert_less, assert_less_equal, assert_non_negative
from tfsh.library.metrics.means import Metric, collected, example, offered, paired, tally, weights_for
from tfsh.library.variable_scopes import variable_scope
from tfsh.ops.arrays import fills, joins, shapes, sparse
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import identity, no_op
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.math import arithmetic, logic
from tfsh.ops.math.reductions import reduce_max, reduce_sum
from tfsh.ops.state.storage import assign_add

# The label and the prediction that each count is of.
_OUTCOMES = {
    "true_positives": (True, True),
    "false_negatives": (True, False),
    "true_negatives": (False, False),
    "false_positives": (False, True),
}
_ANSWERS = "[1, 1, 0, 0, 1], [1, 0, 1, 0, 0]"


def _truth_values(labels: Any, predictions: Any) -> tuple[Tensor, Tensor]:
    predictions = casts.cast(predictions, dtypes.bool_)
    return paired(casts.cast(labels, dtypes.bool_), predictions)


def _count(outcome: str, labels: Any, predictions: Any, weights: Any, name: str | None) -> Metric:
    with variable_scope(name, outcome):
        has_label, has_guess = map(logic.equal, _truth_values(labels, predictions), _OUTCOMES[outcome])
        matches = logic.logical_and(has_label, has_guess)
        no_op("assert_type/statically_determined_correct_type")  # The count of nodes sets later seeds.
        count, ones = tally("count"), casts.to_float(matches)
        ones = ones if weights is None else ones * weights_for(ones, weights)
        return identity(count), assign_add(count, reduce_sum(ones))


def _share(word: str, mistake: str, labels: Any, predictions: Any, weights: Any, name: str | None) -> Metric:
    with variable_scope(name, word):
        pair = _truth_values(labels, predictions)
        hits, misses = (_count(outcome, *pair, weights, None) for outcome in ("true_positives", mistake))
        value, update = (
            logic.where(logic.greater(hit + miss, 0), arithmetic.div(hit, hit + miss), 0, called)
            for hit, miss, called in zip(hits, misses, ("value", "update_op"), strict=True)
        )
        return value, update


def _counter(outcome: str) -> Any:
    label, guess = ("true" if each else "false" for each in _OUTCOMES[outcome])
    description = f"How many predictions were {guess} where the label was {label}."
    return offered(outcome, description, functools.partial(_count, outcome), _ANSWERS)


true_positives, false_negatives, true_negatives, false_positives = map(_counter, _OUTCOMES)
precision = offered(
    "precision",
    "Of the examples that were predicted to be true, the share that are.",
    functools.partial(_share, "precision", "false_positives"),
    _ANSWERS,
)
recall = offered(
    "recall",
    "Of the examples that are true, the share that were predicted to be.",
    functools.partial(_share, "recall", "false_negatives"),
    _ANSWERS,
)


@function("metrics.auc", example=example("auc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])"))
def auc(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    curve: str = "ROC",
    name: str | None = None,
) -> Metric:
    """The area under the ROC curve of predicted probabilities: 1 is perfect, and guessing gets 0.5.

    curve="PR" takes that of precision against recall. It gives a value and an update: see `help metrics.mean`.
    """
    if curve not in ("ROC", "PR") or num_thresholds < 2:
        raise TfshValueError("bad-argument", "auc needs a curve and 2 thresholds or more", help='use "ROC" or "PR"')
    with variable_scope(name, "auc"):
        labels, scores = paired(casts.cast(labels, dtypes.bool_), casts.to_float(predictions))
        message = "auc takes probabilities, from 0 to 1; apply sigmoid to logits"
        checks = [assert_greater_equal(scores, 0.0, message=message), assert_less_equal(scores, 1.0, message=message)]
        amounts = shapes.reshape(1.0 if weights is None else weights_for(scores, weights), [-1])
        cuts = [-1e-7, *(step / (num_thresholds - 1) for step in range(1, num_thresholds - 1)), 1 + 1e-7]
        guess = shapes.reshape(after(checks, scores), [-1]) > [[cut] for cut in cuts]
        truth = shapes.reshape(labels, [-1])
        totals, updates = [], []
        for outcome, (label, guessed) in _OUTCOMES.items():
            matches = casts.to_float(logic.equal(truth, label) & logic.equal(guess, guessed))
            totals.append(tally(outcome, num_thresholds))
            updates.append(assign_add(totals[-1], reduce_sum(matches * amounts, 1)))
        metric = _area(totals, curve, "value"), _area(updates, curve, "update_op")
        return collected(metric, metrics_collections, updates_collections)


def _area(counts: list[Any], curve: str, name: str) -> Tensor:
    (found, missed, cleared, accused), tiny = counts, 1e-6
    recalled = (found + tiny) / (found + missed + tiny)
    if curve == "ROC":
        x, y = accused / (accused + cleared + tiny), recalled
    else:
        x, y = recalled, (found + tiny) / (found + accused + tiny)
    return reduce_sum((x[:-1] - x[1:]) * ((y[:-1] + y[1:]) / 2), name=name)


@function("confusion_matrix", "math.confusion_matrix", example="run confusion_matrix([0, 1, 1, 2], [0, 1, 2, 2])")
def confusion_matrix(
    labels: Any,
    predictions: Any,
    num_classes: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    weights: Any = None,
) -> Tensor:
    """A table whose row i and column j count the examples of class i that were taken for class j."""
    with name_scope(name, "confusion_matrix"):
        labels, predictions = paired(convert(labels, "labels"), convert(predictions, "predictions"))
        predictions, labels = casts.cast(predictions, dtypes.int64), casts.cast(labels, dtypes.int64)
        pair = [after([assert_non_negative(x, message="a class is negative")], x) for x in (labels, predictions)]
        if num_classes is None:
            num_classes = arithmetic.maximum(reduce_max(pair[1]), reduce_max(pair[0])) + 1
        else:
            limit = casts.cast(num_classes, dtypes.int64)
            pair = [after([assert_less(x, limit, message="a class is beyond num_classes")], x) for x in pair]
        weights = None if weights is None else casts.cast(weights, dtype)
        sizes, places = joins.stack([num_classes, num_classes]), joins.stack(pair, 1)
        amounts = fills.ones_like(pair[1], dtype) if weights is None else weights
        cells = sparse.sparse_tensor(places, amounts, casts.to_int64(sizes))
        return build(sparse.ADD_TO_DENSE, *cells, fills.zeros(casts.to_int32(sizes), dtype))
