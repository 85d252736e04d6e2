"""The length of all gradients taken together, and clipping that keeps their direction."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.graph.slices import IndexedSlices
from tfsh.graph.wording import shown
from tfsh.ops.arrays import joins
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import colocate_with, control_dependencies, name_scope
from tfsh.ops.core.sources import constant
from tfsh.ops.math import arithmetic, numerics, reductions, unary
from tfsh.ops.nn.cross_entropy import l2_loss

_PAIR = "[const [3.0, 0.0], const [[4.0]]]"


def _tensors(t_list: Any) -> dict[int, Tensor]:
    """By their places in the list. A gradient may be None, and is then left out."""
    if not isinstance(t_list, list | tuple):
        message = f"a global norm is that of a list of tensors, not {shown(t_list)}"
        raise TfshTypeError("bad-argument", message, help="pass what `gradients(loss, weights)` gives")
    given = {index: t.values if isinstance(t, IndexedSlices) else t for index, t in enumerate(t_list) if t is not None}
    if not given:
        advice = "check that the loss depends on these variables"
        raise TfshValueError("no-gradient", "this list holds no gradient, so it has no norm", help=advice)
    return {index: convert(t, f"t_{index}") for index, t in given.items()}


@function("global_norm", "linalg.global_norm", example=f"run global_norm({_PAIR})")
def global_norm(t_list: Any, name: str | None = None) -> Tensor:
    """The length of all these tensors, taken as one long vector."""
    with name_scope(name, "global_norm"):
        halves = []
        for t in _tensors(t_list).values():
            with colocate_with(t):
                halves.append(l2_loss(t))
        half = reductions.reduce_sum(joins.stack(halves))
        return unary.sqrt(half * constant(2.0, half.dtype), name="global_norm")


@function("clip_by_global_norm", example=f"clipped, length = clip_by_global_norm({_PAIR}, 1.0)\nrun clipped, length")
def clip_by_global_norm(
    t_list: Any, clip_norm: Any, use_norm: Any = None, name: str | None = None
) -> tuple[list[Any], Tensor]:
    """The tensors, all scaled down alike if need be so that their `global_norm` is at most `clip_norm`.

    It also gives the norm that they had. A run fails if that is nan or inf.
    """
    norm = _if_finite(global_norm(t_list, name) if use_norm is None else use_norm)
    with name_scope(name, "clip_by_global_norm") as scope:
        scale = clip_norm * arithmetic.minimum(1.0 / norm, constant(1.0, norm.dtype) / clip_norm)
        tensors, clipped = _tensors(t_list), list(t_list)
        for index, t in tensors.items():
            with colocate_with(t):
                scaled = identity(t * scale, name=f"{scope}_{index}")
            clipped[index] = clipped[index].with_values(scaled) if isinstance(clipped[index], IndexedSlices) else scaled
        return clipped, norm


def _if_finite(norm: Any) -> Tensor:
    with name_scope("VerifyFinite"):
        norm = convert(norm, "x")
        with (
            colocate_with(norm),
            control_dependencies([numerics.check_numerics(norm, "the gradients cannot be clipped")]),
        ):
            return identity(norm, name="control_dependency")
