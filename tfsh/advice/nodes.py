"""The rules that need only one new node and its neighbours."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from tfsh.advice.clues import code_for, is_inner, mark
from tfsh.errors import Diagnostic, Label, Replace, suggest, warning
from tfsh.graph.aliases import is_global_name
from tfsh.graph.nodes import Operation, Tensor
from tfsh.ops.core.folding import static_value

_SOFTMAX_LOSSES = ("SoftmaxCrossEntropyWithLogits", "SparseSoftmaxCrossEntropyWithLogits")
_SOFTMAXES = ("Softmax", "LogSoftmax", *_SOFTMAX_LOSSES)


def integer_mean(op: Operation) -> Diagnostic | None:
    values = op.inputs[0]
    if not values.dtype.is_integer or is_inner(values, op):
        return None
    from tfsh.ops.math.reductions import static_axes

    dtype, example = values.dtype.base_dtype.name, "its fraction is cut off"
    known, axes = static_value(values), static_axes(op)
    if known is not None and known.size and axes is not None:
        cut = [mean for mean in known.mean(tuple(axes)).ravel().tolist() if mean % 1]
        if not cut:
            return None
        example = f"{cut[0]:.6g} is cut to {int(cut[0])}"
    return warning(
        "integer-mean",
        f"{values.label} is {dtype}, so its mean is {dtype} too, and {example}",
        op.site,
        labels=[*mark(op, "this divides whole numbers"), *_made(values, f"is {values.type_text}")],
        help=f"cast first: `reduce_mean(cast({code_for(values)}, f32){_axis_argument(values, axes)})`",
        suggestion=suggest(Replace(values, "cast({}, f32)"), certain=True),
    )


def _axis_argument(values: Tensor, axes: list[int] | None) -> str:
    if not axes or len(axes) == values.shape.ndims:
        return ""
    return f", axis={axes[0] if len(axes) == 1 else axes}"


def softmax_twice(op: Operation) -> Diagnostic | None:
    given = chances = _as_written(op.inputs[0], op)
    while chances.op.type in ("Identity", "Reshape", "Squeeze") or _is_swap_back(chances.op):
        chances = chances.op.inputs[0]
    if chances.op.type != "Softmax" or is_inner(chances, op):
        return None
    scores, is_loss = _as_written(chances.op.inputs[0], chances.op), op.type in _SOFTMAX_LOSSES
    fix = f"pass the scores themselves: `{'logits=' if is_loss else ''}{code_for(scores)}`"
    # The name must be a global one that still holds the scores, and nothing may have reshaped their softmax.
    is_plain = given is chances and is_global_name(scores)
    if not scores.alias:
        fix = f"name the scores before their softmax, and pass those: `{'logits=' if is_loss else ''}scores`"
    return warning(
        "softmax-twice",
        f"{given.label} is a softmax already, and {'this loss applies' if is_loss else 'this is'} another",
        op.site,
        labels=[*mark(op, "the second softmax"), *mark(chances, "the first softmax")],
        notes=["chances between 0 and 1 count as nearly equal scores, so even a sure answer comes out unsure"],
        help=fix,
        suggestion=suggest(Replace(given, scores.alias), certain=True) if is_plain else None,
    )


def _is_swap_back(op: Operation) -> bool:
    """A softmax along another axis than the last ends with a Transpose."""
    return op.type == "Transpose" and op.inputs[0].op.site == op.site


def softmax_of_one(op: Operation) -> Diagnostic | None:
    rows = op.inputs[0]
    if op.type in _SOFTMAX_LOSSES and rows.op.type == "Reshape" and rows.op.site == op.site:
        rows = rows.op.inputs[0]  # Making rows of an open batch loses count of the classes.
    if not rows.shape.dims or rows.shape.dims[-1] != 1:
        return None
    scores = _as_written(op.inputs[0], op)
    name, result = code_for(scores), "is always 1"
    fix = f"for yes or no, use `sigmoid({name})`"
    if op.type in _SOFTMAX_LOSSES:
        result = "is always 1, which leaves this loss nothing to learn from"
        fix = f"for yes or no, use `sigmoid_cross_entropy_with_logits(labels=..., logits={name})`"
    return warning(
        "softmax-of-one",
        f"{scores.label} has one number along the softmax's axis, and a softmax over one number {result}",
        op.site,
        labels=[*mark(op, "this compares one score with nothing"), *_made(scores, f"is {scores.type_text}")],
        help=f"{fix}; or give the layer two outputs, one for each class",
        suggestion=suggest(Replace(op.site, f"sigmoid({name})")) if op.type == "Softmax" and scores.alias else None,
    )


def old_graph(op: Operation, size_at_reset: int) -> Diagnostic | None:
    old = next((tensor for tensor in op.inputs if tensor.op.id < size_at_reset), None)
    if old is None:
        return None
    return warning(
        "old-graph",
        f"{old.label} was made before `reset`, so this adds to the old graph, which `run` no longer uses",
        op.site,
        labels=[
            *mark(op, "this node joins the old graph"),
            *mark(op.graph.retired_at, "the new graph starts here"),
            *mark(old, f"{code_for(old)} was made here"),
        ],
        help=f"names keep their old nodes, so repeat `{code_for(old)} = ...` after the `reset`",
    )


def _as_written(tensor: Tensor, user: Operation) -> Tensor:
    """The argument that the program passed, before the function that made `user` rearranged it."""
    while tensor.op.site == user.site and tensor.op.type in ("Reshape", "Transpose", "Cast", "Identity"):
        tensor = tensor.op.inputs[0]
    return tensor


def _made(tensor: Tensor, text: str) -> list[Label]:
    return mark(tensor, f"{code_for(tensor)} {text}") if tensor.alias or tensor.variable else []


RULES: Mapping[str, tuple[Callable[[Operation], Diagnostic | None], ...]] = {
    "Mean": (integer_mean,),
    **dict.fromkeys(_SOFTMAXES, (softmax_twice, softmax_of_one)),
}
