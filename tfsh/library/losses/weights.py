"""Weights must be one number, or have the rank of what they weigh. Broadcasting by accident would give a wrong loss."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph.nodes import Operation, Tensor
from tfsh.library.control_flow import cond
from tfsh.library.run_checks import checked_in_run
from tfsh.ops.arrays import fills, joins, sets, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.plumbing import no_op
from tfsh.ops.core.scopes import control_dependencies, name_scope
from tfsh.ops.math import arithmetic, logic


def assert_broadcastable(weights: Any, values: Any) -> Operation:
    """Refuse weights that do not fit, and give the operation that checks whatever only a run can tell."""
    with name_scope("assert_broadcastable") as scope:
        weights, own_sizes, own_rank = _measured(weights, "weights")
        values, sizes, rank = _measured(values, "values")
        _check_static_shapes(weights, values)
        if weights.shape.ndims == 0 and values.shape.ndims is not None:
            return no_op("static_scalar_check_success")
        if weights.shape.sizes is not None and values.shape.sizes is not None:
            return no_op("static_dims_check_success")

        def has_fitting_shape() -> Tensor:
            with name_scope("has_valid_nonscalar_shape") as inner:
                is_same_rank = logic.equal(rank, own_rank, "is_same_rank")
                return cond(is_same_rank, lambda: _sizes_fit(own_sizes, sizes), lambda: is_same_rank, name=inner)

        is_scalar = logic.equal(0, own_rank, "is_scalar")
        fits = cond(is_scalar, lambda: is_scalar, has_fitting_shape, name="is_valid_shape")
        words = ["the weights do not fit", "weights:", weights.name, own_sizes, "values:", values.name, sizes]
        return checked_in_run(fits, [*words, "one number:", is_scalar], scope)


def _measured(value: Any, name: str) -> tuple[Tensor, Tensor, Tensor]:
    with name_scope(name) as scope:
        tensor = convert(value, scope)
        return tensor, shapes.shape(tensor, "shape"), shapes.rank(tensor, "rank")


def _check_static_shapes(weights: Tensor, values: Tensor) -> None:
    own, wanted = weights.shape.dims, values.shape.dims
    if not own or wanted is None:
        return
    pairs = zip(own, wanted, strict=False)
    if len(own) != len(wanted) or any(size not in (None, 1, other) for size, other in pairs if other is not None):
        raise TfshValueError(
            "broadcast-mismatch",
            f"weights of shape {weights.shape.text} do not fit losses of shape {values.shape.text}",
            help=f"give one number, or as many axes as the losses have; `{spelling(weights)}[:, none]` adds one",
        ).about(weights, f"is {weights.shape.text}")


def _sizes_fit(own: Tensor, wanted: Tensor) -> Tensor:
    """Whether each size is either the wanted one or 1."""
    with name_scope("has_invalid_dims") as scope:
        column = shapes.expand_dims(wanted, -1)
        allowed = joins.concat([column, fills.ones_like(column)], 1)
        others = build(sets.DENSE_SET_OPERATION, shapes.expand_dims(own, -1), allowed, set_operation="a-b")[1]
        return logic.equal(0, shapes.size(others, "num_invalid_dims"), scope)


def broadcast_weights(weights: Any, values: Any) -> Tensor:
    """One weight for each of the values."""
    with name_scope("broadcast_weights") as scope:
        values = convert(values, "values")
        weights = convert(weights, "weights", values.dtype.base_dtype)
        if weights.shape.sizes is not None and weights.shape.sizes == values.shape.sizes:
            return weights
        with control_dependencies([assert_broadcastable(weights, values)]):
            return arithmetic.multiply(weights, fills.ones_like(values), scope)


def squeezed_alike(labels: Any, predictions: Any, extra_axes: int = 0) -> tuple[Tensor, Tensor]:
    """Take a column, [batch, 1], for a vector where that leaves the predictions `extra_axes` more than the labels."""
    with name_scope("remove_squeezable_dimensions"):
        predictions, labels = convert(predictions), convert(labels)
        if predictions.shape.ndims is None or labels.shape.ndims is None:
            surplus = shapes.rank(predictions) - shapes.rank(labels)
            predictions = squeezed_in_run(predictions, surplus, extra_axes + 1)
            return squeezed_in_run(labels, surplus, extra_axes - 1), predictions
        excess = predictions.shape.ndims - labels.shape.ndims - extra_axes
        return squeezed_if(excess == -1, labels), squeezed_if(excess == 1, predictions)


def _may_be_column(x: Tensor) -> bool:
    return x.shape.dims is None or x.shape.dims[-1:] in ((1,), (None,))


def squeezed_if(is_wanted: bool, x: Tensor) -> Tensor:
    return shapes.squeeze(x, [-1]) if is_wanted and _may_be_column(x) else x


def squeezed_in_run(x: Tensor, surplus: Tensor, wanted: int) -> Tensor:
    if not _may_be_column(x):
        return x
    return cond(logic.equal(wanted, surplus), lambda: shapes.squeeze(x, [-1]), lambda: x)
