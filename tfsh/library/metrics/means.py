"""Running means. A metric keeps its totals in local variables, and gives two tensors: its value, and its update."""

from __future__ import annotations

from typing import Any

from tfsh.catalog import Constant
from tfsh.errors import TfshValueError
from tfsh.graph.calls import function, named
from tfsh.graph.graph import LOCAL_VARIABLES
from tfsh.graph.nodes import Tensor, Variable
from tfsh.library.collections import collect
from tfsh.library.losses.weights import broadcast_weights, squeezed_alike, squeezed_if
from tfsh.library.variable_scopes import variable_scope
from tfsh.ops.arrays import fills, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import control_dependencies
from tfsh.ops.math import arithmetic, logic, unary
from tfsh.ops.math.imported_arithmetic import DIV_NO_NAN
from tfsh.ops.math.reductions import reduce_sum
from tfsh.ops.state.storage import assign_add

Metric = tuple[Tensor, Tensor]
METRIC_VARIABLES = Constant("GraphKeys.METRIC_VARIABLES", "metric_variables")


def example(call: str) -> str:
    return f"value, update = metrics.{call}\nrun local_variables_initializer()\nrun do update\nrun value"


def tally(name: str, *sizes: int) -> Variable:
    return Variable(lambda: fills.zeros(list(sizes)), False, [LOCAL_VARIABLES, METRIC_VARIABLES.value], name=name)


def collected(metric: Metric, *collections: Any) -> Metric:
    """Put the value and the update in the collections that are listed for each."""
    for tensor, keys in zip(metric, collections, strict=True):
        collect(tensor, keys)
    return metric


def paired(labels: Any, predictions: Any) -> tuple[Tensor, Tensor]:
    labels, predictions = squeezed_alike(labels, convert(predictions))
    if not labels.shape.fits(predictions.shape):
        message = f"labels of shape {labels.shape.text} do not pair with predictions of shape {predictions.shape.text}"
        advice = "give one prediction for each label; `argmax(scores, 1)` turns rows of scores into classes"
        error = TfshValueError("shape-mismatch", message, help=advice)
        raise error.about(labels, f"is {labels.shape.text}").about(predictions, f"is {predictions.shape.text}")
    return labels, predictions


def weights_for(values: Tensor, weights: Any) -> Tensor:
    """One weight for each value. A last axis of size 1 may be there or not."""
    weights = convert(weights)
    if weights.shape.ndims and values.shape.ndims is not None:
        surplus = weights.shape.ndims - values.shape.ndims
        weights = shapes.expand_dims(weights, [-1]) if surplus == -1 else squeezed_if(surplus == 1, weights)
    return broadcast_weights(casts.to_float(weights), values)


@function("metrics.mean", example=example("mean([1.0, 2.0, 6.0])"))
def mean(
    values: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """The mean of all the values that its update has seen. Like every metric, it gives a value and an update.

    Run the update once for each batch, and then the value. `local_variables_initializer()` starts it afresh.
    """
    with variable_scope(name, "mean"):
        values = casts.to_float(values)
        total, count = tally("total"), tally("count")
        if weights is None:
            seen = casts.to_float(shapes.size(values))
        else:
            weights = weights_for(values, weights)
            values, seen = arithmetic.multiply(values, weights), reduce_sum(weights)
        new_total = assign_add(total, reduce_sum(values))
        with control_dependencies([values]):
            new_count = assign_add(count, seen)
        value = build(DIV_NO_NAN, total, arithmetic.maximum(count, 0), name="value")
        update = build(DIV_NO_NAN, new_total, arithmetic.maximum(new_count, 0), name="update_op")
        return collected((value, update), metrics_collections, updates_collections)


def offered(word: str, description: str, compute: Any, arguments: str) -> Any:
    """The function for a metric, from ``compute(labels, predictions, weights, scope)``."""

    def call(
        labels: Any,
        predictions: Any,
        weights: Any = None,
        metrics_collections: Any = None,
        updates_collections: Any = None,
        name: str | None = None,
    ) -> Metric:
        return collected(compute(labels, predictions, weights, name), metrics_collections, updates_collections)

    help = f"{description}\n\nIt gives a value and an update: see `help metrics.mean`."
    return function(f"metrics.{word}", example=example(f"{word}({arguments})"))(named(call, word, help))


def _accuracy(labels: Any, predictions: Any, weights: Any, name: str | None) -> Metric:
    labels, predictions = paired(labels, predictions)
    is_right = logic.equal(casts.cast(predictions, labels.dtype), labels)
    return mean(casts.to_float(is_right), weights, name=name or "accuracy")


def _absolute_error(labels: Any, predictions: Any, weights: Any, name: str | None) -> Metric:
    labels, predictions = paired(labels, predictions)
    return mean(unary.abs_(predictions - labels), weights, name=name or "mean_absolute_error")


def _squared_error(labels: Any, predictions: Any, weights: Any, name: str | None) -> Metric:
    labels, predictions = paired(labels, predictions)
    return mean(unary.square(labels - predictions), weights, name=name or "mean_squared_error")


def _root_error(labels: Any, predictions: Any, weights: Any, name: str | None) -> Metric:
    value, update = _squared_error(labels, predictions, weights, name or "root_mean_squared_error")
    return unary.sqrt(value), unary.sqrt(update)


_NUMBERS = "[1.0, 2.0], [2.0, 5.0]"
accuracy = offered("accuracy", "The share of predictions that equal their labels.", _accuracy, "[1, 2, 0], [1, 2, 2]")
mean_absolute_error = offered("mean_absolute_error", "The mean distance from the labels.", _absolute_error, _NUMBERS)
mean_squared_error = offered("mean_squared_error", "The mean of the squared errors.", _squared_error, _NUMBERS)
root_mean_squared_error = offered(
    "root_mean_squared_error", "The square root of the mean of the squared errors.", _root_error, _NUMBERS
)
