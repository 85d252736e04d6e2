"""The rules that need only one new node and its neighbours."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from tfsh.advice.building.logits import round_logits, wrong_logits
from tfsh.advice.building.models import last_of_the_batch, sum_loses_batch
from tfsh.advice.clues import as_written, code_or_gap, is_inner, is_update, mark, quoted
from tfsh.errors import Diagnostic, Label, Replace, SetArgument, suggest, warning
from tfsh.graph.aliases import is_global_name
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import OpDef
from tfsh.graph.walks import ancestors
from tfsh.ops.arrays.arranging import TRANSPOSE
from tfsh.ops.arrays.shapes import RESHAPE, SQUEEZE
from tfsh.ops.control.branches import MERGE
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.plumbing import IDENTITY
from tfsh.ops.math.arithmetic import ADD, MUL, POW, SQUARED_DIFFERENCE, SUB
from tfsh.ops.math.matrices import MAT_MUL
from tfsh.ops.math.reductions import MEAN
from tfsh.ops.math.unary import ROUND
from tfsh.ops.nn.cross_entropy import SOFTMAX_CROSS_ENTROPY, SPARSE_SOFTMAX_CROSS_ENTROPY
from tfsh.ops.nn.softmax import LOG_SOFTMAX, SOFTMAX

_SOFTMAX_LOSSES = (SOFTMAX_CROSS_ENTROPY, SPARSE_SOFTMAX_CROSS_ENTROPY)
_ARITHMETIC: Mapping[OpDef, np.ufunc] = {ADD: np.add, SUB: np.subtract, MUL: np.multiply, POW: np.power}
_SOFTMAXES = (SOFTMAX, LOG_SOFTMAX, *_SOFTMAX_LOSSES)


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
        help=f"cast first: `reduce_mean(cast({spelling(values)}, f32){_axis_argument(values, axes)})`",
        suggestion=suggest(Replace(values, "cast({}, f32)"), certain=True),
    )


def _axis_argument(values: Tensor, axes: list[int] | None) -> str:
    if not axes or len(axes) == values.shape.ndims:
        return ""
    return f", axis={axes[0] if len(axes) == 1 else axes}"


def softmax_twice(op: Operation) -> Diagnostic | None:
    given = chances = as_written(op.inputs[0], op)
    while chances.op.kind in (IDENTITY, RESHAPE, SQUEEZE) or _is_swap_back(chances.op):
        chances = chances.op.inputs[0]
    if chances.op.kind is not SOFTMAX or is_inner(chances, op):
        return None
    scores, is_loss = as_written(chances.op.inputs[0], chances.op), op.kind in _SOFTMAX_LOSSES
    fix = f"pass the scores themselves: `{'logits=' if is_loss else ''}{spelling(scores)}`"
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
    return op.kind is TRANSPOSE and op.inputs[0].op.site == op.site


def softmax_of_one(op: Operation) -> Diagnostic | None:
    rows = op.inputs[0]
    if op.kind in _SOFTMAX_LOSSES and rows.op.kind is RESHAPE and rows.op.site == op.site:
        rows = rows.op.inputs[0]  # Making rows of an open batch loses count of the classes.
    if not rows.shape.dims or rows.shape.dims[-1] != 1:
        return None
    scores = as_written(op.inputs[0], op)
    name, result = spelling(scores), "is always 1"
    fix = f"for yes or no, use `sigmoid({name})`"
    suggestion = suggest(Replace(op.site, f"sigmoid({name})")) if op.kind is SOFTMAX and scores.alias else None
    if op.kind in _SOFTMAX_LOSSES:
        result = "is always 1, which leaves this loss nothing to learn from"
        fix = f"for yes or no, use `sigmoid_cross_entropy_with_logits(labels=..., logits={name})`"
    else:
        sizes = scores.shape.dims or ()
        if axis := next((axis for axis in range(len(sizes) - 2, 0, -1) if sizes[axis] != 1), None):
            fix = f"the scores seem to lie along axis {axis}: `softmax({name}, axis={axis})`"
            suggestion = suggest(SetArgument(op.site, "axis", str(axis)))
    return warning(
        "softmax-of-one",
        f"{scores.label} has one number along the softmax's axis, and a softmax over one number {result}",
        op.site,
        labels=[*mark(op, "this compares one score with nothing"), *_made(scores, f"is {scores.type_text}")],
        help=f"{fix}; or give the layer two outputs, one for each class",
        suggestion=suggestion,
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
            *mark(old, f"{spelling(old)} was made here"),
        ],
        help=f"names keep their old nodes, so repeat `{spelling(old)} = ...` after the `reset`",
    )


def integer_overflow(op: Operation) -> Diagnostic | None:
    result = op.outputs[0]
    if not result.dtype.is_integer or any(is_inner(tensor, op) for tensor in op.inputs):
        return None
    if (wrapped := static_value(result)) is None:
        return None
    with np.errstate(all="ignore"):
        true = np.asarray(_ARITHMETIC[op.kind](*(np.asarray(static_value(each), float) for each in op.inputs)))
    limits = np.iinfo(result.dtype.numpy)
    outside = (true < limits.min) | (true > limits.max)
    if not outside.any():
        return None
    return warning(
        "integer-overflow",
        f"{true[outside][0]:.15g} does not fit in {result.dtype.name}, so it wraps round to {wrapped[outside][0]}",
        op.site,
        labels=mark(op, f"{result.dtype.short} holds {limits.min:,} to {limits.max:,}"),
        help=f"cast the operands to a wider dtype first: `cast({code_or_gap(op.inputs[0])}, f64)`",
        suggestion=suggest(*(Replace(each, "cast({}, f64)") for each in dict.fromkeys(op.inputs) if each.alias)),
    )


def cond_outside_effect(merge: Operation) -> Diagnostic | None:
    """A branch that only hands on an update which was built before the `cond`, and which nothing else there needs."""
    for side in merge.inputs:
        switch = side.op.inputs[0].op if side.op.kind is IDENTITY else side.op
        update = switch.inputs[0].op if switch.op_def.role == "switch" else None
        if update is None or not is_update(update):
            continue
        if update not in ancestors([switch.inputs[1].op, *(each.op for each in merge.inputs if each is not side)]):
            return warning(
                "cond-outside-effect",
                f"{update.label} was built outside this `cond`, so it runs whichever branch is taken",
                merge.site,
                labels=[*mark(merge, "a branch only hands on its result"), *mark(update, "built here")],
                help=f"build it inside the branch: `lambda: {quoted(update.site)}`",
                suggestion=suggest(Replace(update.outputs[0], code))
                if (code := quoted(update.site)) != "..."
                else None,
            )
    return None


def _made(tensor: Tensor, text: str) -> list[Label]:
    return mark(tensor, f"{spelling(tensor)} {text}") if tensor.alias or tensor.variable else []


RULES: Mapping[OpDef, tuple[Callable[[Operation], Diagnostic | None], ...]] = {
    MEAN: (integer_mean,),
    **dict.fromkeys(_SOFTMAXES, (softmax_twice, softmax_of_one, wrong_logits)),
    **dict.fromkeys((ADD, POW), (integer_overflow,)),
    SUB: (integer_overflow, sum_loses_batch),
    SQUARED_DIFFERENCE: (sum_loses_batch,),
    MAT_MUL: (last_of_the_batch,),
    MUL: (integer_overflow, wrong_logits),
    ROUND: (round_logits,),
    MERGE: (cond_outside_effect,),
}
