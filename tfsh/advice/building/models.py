"""The rules about a model's wiring: a sum over the whole batch, the wrong end of a sequence, and twins that differ."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfsh.advice.building.logits import is_data
from tfsh.advice.clues import as_written, is_inner, mark
from tfsh.diagnosis.reading import arguments
from tfsh.errors import Diagnostic, Replace, SetArgument, Span, suggest, warning
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.walks import ancestors
from tfsh.ops.arrays.arranging import TRANSPOSE
from tfsh.ops.arrays.gathers import GATHER, GATHER_ND, OLD_GATHER
from tfsh.ops.arrays.strided import STRIDED_SLICE
from tfsh.ops.control import array_ops
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.folding import static_value
from tfsh.ops.math.arithmetic import ADD
from tfsh.ops.math.matrices import MAT_MUL
from tfsh.ops.math.reductions import SUM
from tfsh.ops.nn.convolution import CONV2D

_GATHERS = (GATHER, OLD_GATHER, GATHER_ND, array_ops.GATHER)


def sum_loses_batch(op: Operation) -> Diagnostic | None:
    """One total of a model's outputs, less a target for each example."""
    for value, other in (op.inputs, op.inputs[::-1]):
        total, target = _without_bias(value), as_written(other, op)
        if total.op.kind is not SUM or total.shape.ndims != 0 or not target.shape.dims or is_inner(total, op):
            continue
        rows = total.op.inputs[0].shape.dims or ()
        is_column = target.shape.dims[1:] == (1,)
        if (
            len(rows) != 2
            or rows[0] == 1
            or rows[0] != target.shape.dims[0]
            or (target.shape.dims[1:] and not is_column)
        ):
            continue
        if not is_data(target) or is_data(total) or target.op in ancestors([total.op]):
            continue
        edits = [SetArgument(total.op.site, "axis", "1"), *[SetArgument(total.op.site, "keepdims", "true")] * is_column]
        is_plain = total.op.site is not None and len(arguments(total.op.site) or ()) == 1
        return warning(
            "sum-loses-batch",
            f"{total.label} adds up the whole batch, so one number is compared with every item of {target.label}",
            total.op.site,
            labels=[*mark(total, "with no axis, this gives one number"), *mark(op, "compared here")],
            help=f"add up each example by itself: give the sum `axis=1`{' and `keepdims=true`' * is_column}",
            suggestion=suggest(*edits) if is_plain else None,
        )
    return None


def _without_bias(tensor: Tensor) -> Tensor:
    if tensor.op.kind is ADD and any(each.variable for each in tensor.op.inputs):
        return tensor.op.inputs[bool(tensor.op.inputs[0].variable)]
    return tensor


def last_of_the_batch(op: Operation) -> Diagnostic | None:
    """`op` is a layer's product. dynamic_rnn ends by putting the batch first, unless it is `time_major`."""
    picked = op.inputs[0].op
    if picked.kind not in (STRIDED_SLICE, GATHER):
        return None
    outputs = picked.inputs[0]
    swap = outputs.op
    if swap.kind is not TRANSPOSE or swap.inputs[0].op.site != swap.site or swap.inputs[0].op.kind not in _GATHERS:
        return None
    if picked.kind is STRIDED_SLICE:
        begin = static_value(picked.inputs[1])
        if picked.attrs["shrink_axis_mask"] != 1 or begin is None or begin[0] != -1:
            return None
    elif picked.inputs[1].shape.ndims != 0 or static_value(picked.inputs[2]) != 0:
        return None
    code = f"{outputs.alias or 'outputs'}[:, -1]"
    return warning(
        "last-of-the-batch",
        f"{outputs.label} is [batch, time, units], so this picks one example, and not the last step of each",
        picked.site,
        labels=[*mark(picked, "this is [time, units]"), *mark(outputs, f"{spelling(outputs)} is {outputs.type_text}")],
        help=f"index the second axis: `{code}`",
        suggestion=suggest(Replace(picked.site, code)) if outputs.alias else None,
    )


class UnnamedLayer(NamedTuple):
    """A layer with no name that has made its own variables, in a scope that was told to reuse."""

    inputs: Tensor
    kernel: Variable
    site: Span | None


def unshared_twins(layers: Sequence[UnnamedLayer]) -> Iterator[Diagnostic]:
    """Two layers alike, in one scope, each the first on data of its own. If the scope is entered again, reuse works."""
    firsts: dict[object, UnnamedLayer] = {}
    for layer in layers:
        uses = [user for user in layer.kernel.read.users if user.kind in (MAT_MUL, CONV2D) and not user.derivative]
        if layer.kernel.op.removed or len(uses) > 1 or not is_data(layer.inputs):
            continue
        scope = layer.kernel.op.name.rsplit("/", 2)[0]
        first = firsts.setdefault((layer.kernel.graph, scope, layer.kernel.shape.text), layer)
        if first.inputs is not layer.inputs:
            names = " and ".join(each.kernel.op.name.split("/")[-2] for each in (first, layer))
            edits = (SetArgument(site, "name", '"shared"') for site in dict.fromkeys((first.site, layer.site)))
            yield warning(
                "unnamed-layers-not-shared",
                f"layers with no name get new names, here {names}, so `reuse` shares nothing between them",
                layer.site,
                labels=[*mark(layer.site, "this has weights of its own"), *mark(first.site, "the first layer")],
                help='give both the same name: `name="shared"`',
                suggestion=suggest(*edits),
            )
