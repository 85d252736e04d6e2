"""How many losses become one number, and the collections in which a graph keeps its losses."""

from __future__ import annotations

from typing import Any

from tfsh.catalog import Constant
from tfsh.errors import TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Tensor
from tfsh.graph.wording import shown
from tfsh.library.collections import LOSSES, REGULARIZATION_LOSSES
from tfsh.library.losses.weights import assert_broadcastable, broadcast_weights
from tfsh.ops.arrays import fills, ranges, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import control_dependencies, name_scope
from tfsh.ops.core.sources import constant
from tfsh.ops.math import arithmetic, logic
from tfsh.ops.math.imported_arithmetic import DIV_NO_NAN
from tfsh.ops.math.reductions import reduce_sum

NONE = Constant("losses.Reduction.NONE", "none")
SUM = Constant("losses.Reduction.SUM", "weighted_sum")
MEAN = Constant("losses.Reduction.MEAN", "weighted_mean")
SUM_OVER_BATCH_SIZE = Constant("losses.Reduction.SUM_OVER_BATCH_SIZE", "weighted_sum_over_batch_size")
SUM_BY_NONZERO_WEIGHTS = Constant("losses.Reduction.SUM_BY_NONZERO_WEIGHTS", "weighted_sum_by_nonzero_weights")
SUM_OVER_NONZERO_WEIGHTS = Constant("losses.Reduction.SUM_OVER_NONZERO_WEIGHTS", SUM_BY_NONZERO_WEIGHTS.value)
USUAL = SUM_BY_NONZERO_WEIGHTS.value
_REDUCTIONS = (NONE, SUM, MEAN, SUM_OVER_BATCH_SIZE, SUM_BY_NONZERO_WEIGHTS)

_TWO_LOSSES = "losses.add_loss(const 1.0)\nlosses.mean_squared_error([1.0], [3.0])\n"
_PENALTY = 'get_variable("w", initializer=[3.0, 4.0], regularizer=l2_loss)\ninit\n'


@function("losses.compute_weighted_loss", example="run losses.compute_weighted_loss([1.0, 2.0, 9.0], [1.0, 2.0, 0.0])")
def compute_weighted_loss(
    losses: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = "losses",
    reduction: Any = USUAL,
) -> Tensor:
    """The sum of losses * weights, divided by the number of weights that are not 0. Each of `losses.*` ends so.

    `reduction` may instead be losses.Reduction.NONE, SUM, MEAN (divide by the sum of the weights) or
    SUM_OVER_BATCH_SIZE. The result is added to `loss_collection`, where losses.get_total_loss finds it.
    """
    if not any(reduction == each.value for each in _REDUCTIONS):
        choices = ", ".join(each.path for each in _REDUCTIONS)
        raise TfshValueError("bad-argument", f"{shown(reduction)} is not a reduction", help=f"use one of {choices}")
    with name_scope(scope, "weighted_loss"), control_dependencies([assert_broadcastable(weights, losses)]):
        losses = convert(losses)
        loss = casts.cast(_reduced(casts.to_float(losses), casts.to_float(weights), reduction), losses.dtype.base_dtype)
    add_loss(loss, loss_collection)
    return loss


def _reduced(losses: Tensor, weights: Tensor, reduction: str) -> Tensor:
    weighted = arithmetic.multiply(losses, weights)
    if reduction == NONE.value:
        return weighted
    total = reduce_sum(weighted)
    if reduction == SUM.value:
        return total
    if reduction == MEAN.value:
        count = reduce_sum(fills.ones_like(losses) * weights)
    elif reduction == SUM_OVER_BATCH_SIZE.value:
        with name_scope("num_elements") as scope:
            count = casts.cast(shapes.size(losses, scope), losses.dtype)
    else:
        count = count_present(losses, weights)
    return safe_quotient(reduce_sum(total), count)


def safe_quotient(total: Tensor, count: Tensor) -> Tensor:
    """With nothing to count, a loss is 0 and not nan."""
    return build(DIV_NO_NAN, total, count, name="value")


def count_present(losses: Tensor, weights: Tensor, for_each_example: bool = False) -> Tensor:
    """How many of the losses have a weight that is not 0."""
    with name_scope("num_present") as scope:
        present = logic.where(logic.equal(weights, 0.0), fills.zeros_like(weights), fills.ones_like(weights))
        present = broadcast_weights(present, losses)
        if for_each_example:
            return reduce_sum(present, ranges.range_(1, shapes.rank(present)), True, scope)
        return reduce_sum(present, name=scope)


@function("losses.add_loss", example=_TWO_LOSSES + "run losses.get_total_loss()")
def add_loss(loss: Any, loss_collection: str | None = "losses") -> None:
    """Count a loss of your own in losses.get_total_loss."""
    if loss_collection:
        default_graph().add_to_collection(loss_collection, loss)


@function("losses.get_losses", example=_TWO_LOSSES + "run losses.get_losses()")
def get_losses(scope: str | None = None, loss_collection: str = "losses") -> list[Tensor]:
    """The losses that `losses.*` have made so far, or those whose names start with `scope`."""
    return default_graph().get_collection(loss_collection, scope)


@function("losses.get_regularization_losses", example=_PENALTY + "run losses.get_regularization_losses()")
def get_regularization_losses(scope: str | None = None) -> list[Tensor]:
    """The penalties that regularizers have made so far. They count only once you add them to the loss."""
    return default_graph().get_collection(REGULARIZATION_LOSSES.value, scope)


@function("losses.get_regularization_loss", example=_PENALTY + "run losses.get_regularization_loss()")
def get_regularization_loss(scope: str | None = None, name: str = "total_regularization_loss") -> Tensor:
    """The sum of the regularizers' penalties, or 0 if there is none. Add it to the loss."""
    penalties = get_regularization_losses(scope)
    return arithmetic.add_n(penalties, name) if penalties else constant(0.0)


@function("losses.get_total_loss", example=_TWO_LOSSES + "run losses.get_total_loss()")
def get_total_loss(add_regularization_losses: bool = True, name: str = "total_loss") -> Tensor:
    """The sum of all that `losses.*` have made so far, and of the regularizers' penalties."""
    found = default_graph().get_collection(LOSSES.value)
    found += get_regularization_losses() if add_regularization_losses else []
    if not found:
        advice = "build one with `losses.*` first, or pass your own to `losses.add_loss`"
        raise TfshValueError("bad-argument", "the graph has no losses to add up", help=advice)
    return arithmetic.add_n(found, name)
