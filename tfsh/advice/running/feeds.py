"""The rules about what a run is fed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from tfsh.advice.clues import mark
from tfsh.errors import Diagnostic, Span, warning
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.walks import ancestors
from tfsh.ops.arrays.shapes import RESHAPE, SQUEEZE
from tfsh.ops.core.casts import CAST
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.plumbing import IDENTITY

_ROUNDING = 1e-6


def truncated_feed(tensor: Tensor, value: Any, run: Span | None) -> Diagnostic | None:
    """`tensor` holds integers, and `value` is what the program fed it."""
    array = np.asarray(value)
    if array.dtype.kind != "f":
        return None
    finite = array[np.isfinite(array)]
    cut = finite[np.abs(finite - np.trunc(finite)) > _ROUNDING]
    if not cut.size:
        return None
    name, first = spelling(tensor), cut[0]
    as_floats = "f32" + tensor.type_text.removeprefix(tensor.dtype.short)
    return warning(
        "truncated-feed",
        f"{tensor.label} is {tensor.dtype.base_dtype.name}, so the fractions fed to it were cut off: "
        f"{first!s} became {int(first)}",
        run,
        labels=[
            *mark(run, f"{cut.size:,} of {array.size:,} numbers changed" if array.size > 1 else "fed here"),
            *mark(tensor, f"{name} is {tensor.type_text}"),
        ],
        help=f"to keep them, write `{name} = placeholder {as_floats}`; for whole numbers, feed `np.round(...)`",
    )


def one_hot_range(op: Operation, given: Mapping[Tensor, Any], run: Span | None) -> Diagnostic | None:
    """A negative index is the usual way to ask for a row of zeros, so only one that is too large counts."""
    indices, depth = op.inputs[0], static_value(op.inputs[1])
    while indices not in given and indices.op.kind in (CAST, RESHAPE, SQUEEZE, IDENTITY):
        indices = indices.op.inputs[0]
    if indices not in given or depth is None:
        return None
    values = np.asarray(given[indices])
    if values.dtype.kind not in "iuf" or not values.size or not values.max() >= depth:
        return None
    return warning(
        "one-hot-range",
        f"`one_hot` of depth {depth} knows the classes 0 to {depth - 1}, so {values.max():g} became a row of zeros",
        op.site,
        labels=[*mark(op, f"the depth is {depth}"), *mark(run, f"this feeds {spelling(indices)}")],
        help="number the classes from 0, or give `one_hot` a greater depth",
    )


def feed_skips_work(
    tensor: Tensor, fed: Collection[Tensor], names: Callable[[], Mapping[str, Any]], run: Span | None
) -> Diagnostic | None:
    name = tensor.alias
    if tensor.op.kind.is_placeholder or not name or names().get(name) is not tensor:
        return None
    earlier = (op.outputs[0] for op in tensor.graph.operations[: tensor.op.id] if op.kind.is_placeholder)
    namesakes = [each for each in earlier if each.alias == name and each not in fed]
    # One that serves only other nodes is left over from an earlier experiment.
    needed = set(ancestors([tensor.op])) if namesakes else set()
    placeholder = next((each for each in reversed(namesakes) if each.op in needed or not each.users), None)
    if placeholder is None:
        return None
    return warning(
        "feed-skips-work",
        f"`{name}` no longer names the placeholder, so this feed replaces a later node and skips the work before it",
        run,
        labels=[
            *mark(run, f"this feeds the node {tensor.op.name!r}"),
            *mark(tensor, f"this took the name `{name}`, and is not computed"),
            *mark(placeholder, "the placeholder gets nothing"),
        ],
        help=f"keep `{name}` for the placeholder, and give the result another name: `{name}_2 = ...`",
    )
