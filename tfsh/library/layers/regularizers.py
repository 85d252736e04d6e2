"""Regularizers: functions from weights to a penalty on their size, which a layer or get_variable takes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph.calls import builds, function
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Tensor
from tfsh.graph.structures import as_list
from tfsh.library.collections import REGULARIZATION_LOSSES, WEIGHTS
from tfsh.library.layers.base import checked_callable
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.sources import constant
from tfsh.ops.math import arithmetic, reductions, unary
from tfsh.ops.nn.cross_entropy import l2_loss


class Regularizer:
    """Calling it with weights builds their penalty, or gives none if it is switched off."""

    def __init__(self, name: str, penalty: Callable[[Tensor, str], Tensor] | None) -> None:
        self.name, self.penalty = name, penalty

    @builds
    def __call__(self, weights: Any) -> Tensor | None:
        if self.penalty is None:
            return None
        with name_scope(self.name) as scope:
            return self.penalty(convert(weights), scope)

    def __repr__(self) -> str:
        return f"<{self.name}>"


def _scaled(name: str, scale: Any, size: Callable[[Tensor], Tensor]) -> Regularizer:
    if isinstance(scale, int) or (isinstance(scale, float) and scale < 0):
        message = f"a regularizer's `scale` is a float that is not negative, and this one is {scale}"
        raise TfshValueError("bad-argument", message, help="use a small one, such as 0.001; 0.0 switches it off")

    def penalty(weights: Tensor, scope: str) -> Tensor:
        return arithmetic.multiply(convert(scale, "scale", weights.dtype.base_dtype), size(weights), scope)

    return Regularizer(name, None if isinstance(scale, float) and scale == 0 else penalty)


@function("contrib.layers.l1_regularizer", example="run contrib.layers.l1_regularizer(0.1)([3.0, -4.0])")
def l1_regularizer(scale: Any, scope: str | None = None) -> Regularizer:
    """The penalty scale * sum(abs(w)), which drives some weights to 0. losses.get_regularization_loss adds them up."""
    return _scaled(scope or "l1_regularizer", scale, lambda weights: reductions.reduce_sum(unary.abs_(weights)))


@function("contrib.layers.l2_regularizer", example="run contrib.layers.l2_regularizer(0.1)([3.0, -4.0])")
def l2_regularizer(scale: Any, scope: str | None = None) -> Regularizer:
    """The penalty scale * sum(w ** 2) / 2, which keeps weights small. losses.get_regularization_loss adds them up."""
    return _scaled(scope or "l2_regularizer", scale, l2_loss)


@function("contrib.layers.l1_l2_regularizer", example="run contrib.layers.l1_l2_regularizer(0.1, 0.1)([3.0, -4.0])")
def l1_l2_regularizer(scale_l1: Any = 1.0, scale_l2: Any = 1.0, scope: str | None = None) -> Regularizer | None:
    """The penalties of l1_regularizer and l2_regularizer together."""
    scope, first, second = scope or "l1_l2_regularizer", l1_regularizer(scale_l1), l2_regularizer(scale_l2)
    if first.penalty is None or second.penalty is None:
        return Regularizer(scope, first.penalty or second.penalty)
    return sum_regularizer([first, second], scope)


@function("contrib.layers.sum_regularizer", example="run contrib.layers.sum_regularizer([l2_loss, norm])([3.0, -4.0])")
def sum_regularizer(regularizer_list: Any, scope: str | None = None) -> Regularizer | None:
    """One regularizer that adds up the penalties of several."""
    listed = as_list(regularizer_list)
    parts = [checked_callable("regularizer_list", each, "[l2_loss]") for each in listed if each is not None]

    def penalty(weights: Tensor, name: str) -> Tensor:
        return arithmetic.add_n([found for each in parts if (found := each(weights)) is not None], name)

    return Regularizer(scope or "sum_regularizer", penalty) if parts else None


@function(
    "contrib.layers.apply_regularization",
    example="w = var [3.0, -4.0]\ninit\nrun contrib.layers.apply_regularization(l2_loss, [w])",
)
def apply_regularization(regularizer: Any, weights_list: Any = None) -> Tensor:
    """The sum of a regularizer's penalties on all these weights. It joins the regularization losses too."""
    graph, call = default_graph(), checked_callable("regularizer", regularizer, "l2_loss")
    weights_list = graph.get_collection(WEIGHTS.value) if weights_list is None else weights_list
    if not isinstance(weights_list, list | tuple) or not weights_list:
        message = "apply_regularization needs a list of weights"
        raise TfshValueError("bad-argument", message, help="pass `[w1, w2]`, or `trainable_variables()`")
    with name_scope("get_regularization_penalty") as scope:
        penalties = [call(each) for each in weights_list]
        total = arithmetic.add_n([constant(0.0) if each is None else each for each in penalties], scope)
    graph.add_to_collection(REGULARIZATION_LOSSES.value, total)
    return total
