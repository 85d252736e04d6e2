"""Keeping values within bounds, most often to tame a gradient."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.graph.slices import IndexedSlices
from tfsh.ops.arrays import fills
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.dtype_errors import how_to_make
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.math import arithmetic, logic, reductions, unary


@function("clip_by_value", example="run clip_by_value([-2.0, 0.5, 3.0], 0, 1)")
def clip_by_value(t: Any, clip_value_min: Any, clip_value_max: Any, name: str | None = None) -> Tensor:
    """Each element, or the nearer bound if it lies outside them. An element that was clipped gets no gradient."""
    with name_scope(name, "clip_by_value") as scope:
        t = convert(t, "t")
        capped = _keeping_shape(t, arithmetic.minimum(t, clip_value_max))
        return _keeping_shape(t, arithmetic.maximum(capped, clip_value_min, scope))


@function("clip_by_norm", example="run clip_by_norm([3.0, 4.0], 1)")
def clip_by_norm(t: Any, clip_norm: Any, axes: Any = None, name: str | None = None) -> Any:
    """The tensor, scaled down if need be so that its length, `norm(t)`, is at most `clip_norm`.

    With `axes`, each part along them is scaled by itself: axes=[1] clips each row.
    """
    if isinstance(t, IndexedSlices):
        return t.with_values(clip_by_norm(t.values, clip_norm, axes, name))
    with name_scope(name, "clip_by_norm") as scope:
        t = convert(t, "t")
        if not t.dtype.is_floating:
            message = f"clip_by_norm scales floats, and {t.label} is {t.dtype.base_dtype.name}"
            error = TfshTypeError("dtype-not-allowed", message, help=how_to_make(t, dtypes.float32))
            raise error.about(t, f"is {t.type_text}")
        squares = reductions.reduce_sum(t * t, axes, keepdims=True)
        # No root is taken of 0, where its gradient would be nan.
        is_long = squares > 0
        length = logic.where(is_long, unary.sqrt(logic.where(is_long, squares, fills.ones_like(squares))), squares)
        return identity(_keeping_shape(t, t * clip_norm) / arithmetic.maximum(length, clip_norm), scope)


def _keeping_shape(t: Tensor, clipped: Tensor) -> Tensor:
    if not t.shape.fits(clipped.shape):
        bound = clipped.op.inputs[1]
        error = TfshValueError(
            "shape-mismatch",
            f"this bound would stretch {t.label} from {t.shape.text} to {clipped.shape.text}",
            help="clipping keeps the shape, so give one number as the bound, or one for each element",
        )
        raise error.about(t, f"is {t.shape.text}").about(bound, f"is {bound.shape.text}")
    return clipped
