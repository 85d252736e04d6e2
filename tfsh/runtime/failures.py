"""The errors of a run: what planning refuses, and what a step that failed reports."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from tfsh.diagnosis.causes.search import SIZE_CLASHES
from tfsh.diagnosis.causes.sizes import blame_flattening
from tfsh.errors import (
    InvalidArgumentError,
    NotFoundError,
    OpError,
    ResourceExhaustedError,
    Span,
    TfshError,
    internal_error,
)
from tfsh.graph.cell import Cell
from tfsh.graph.dtypes import DType, c_name
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.walks import path_to
from tfsh.ops.core.dtype_errors import how_to_make, listing
from tfsh.runtime.run_advice import explain_missing_feeds, explain_unexpected_need
from tfsh.runtime.size_checks import check_sizes
from tfsh.runtime.steps import Step

_MOST_LISTED = 6


def check_runnable(
    needed: Sequence[Operation], roots: Sequence[Operation], fed: Collection[Tensor], site: Span | None
) -> None:
    """Refuse a run that cannot finish before any of it has changed a variable."""
    for op in needed:
        if op.op_def.kernel_dtypes:
            _check_kernel(op)
        if op.op_def.is_foreign:
            unknown = NotFoundError(
                "unknown-op",
                f"this run needs the node {op.name!r}, and {op.op_def.summary.removesuffix('.')}",
                help="fetch something that does not need it, or feed its output by name"
                + (f': `feed "{op.outputs[0].name}"=...`' if op.outputs else ""),
            )
            raise unknown.in_node(op).note(_path(op, roots, fed))
    missing = [op for op in needed if op.op_def.role == "placeholder"]
    if missing:
        error = _missing_feeds(missing, roots, fed, site)
        used = {tensor for op in needed for tensor in op.inputs}
        for tensor in [each for each in fed if each not in used and each.op not in (*needed, *roots)][:_MOST_LISTED]:
            error.note(f"{tensor.label} is fed, but nothing in this run uses it")
        raise error


def _check_kernel(op: Operation) -> None:
    runs, dtype = op.op_def.kernel_dtypes, op.attrs.get("T")
    if isinstance(dtype, DType) and dtype not in runs:
        culprit = next((tensor for tensor in op.inputs if tensor.dtype.base_dtype is dtype), None)
        raise InvalidArgumentError(
            "dtype-not-allowed",
            f"{op.type} can be built for {dtype.name}, but runs only for {listing(runs)}",
            help=how_to_make(culprit, min(runs, key=lambda each: each.enum))
            if culprit is not None
            else f"use {listing(runs)}",
        ).in_node(op)


def _missing_feeds(
    missing: Sequence[Operation], roots: Sequence[Operation], fed: Collection[Tensor], site: Span | None
) -> OpError:
    """The first line is TensorFlow's own, which students will meet in every tutorial."""
    first = missing[0].outputs[0]
    dtype = c_name(first.dtype)
    shape = f" and shape {first.shape.text.replace(' ', '')}" if first.shape.dims else ""
    error = InvalidArgumentError(
        "missing-feed",
        f"You must feed a value for placeholder tensor '{first.op.name}' with dtype {dtype}{shape}",
        help="give this run a value for each placeholder that it needs",
    ).in_node(missing[0])
    explain_missing_feeds(error, [op.outputs[0] for op in missing], site)
    for op in missing[:_MOST_LISTED]:
        tensor = op.outputs[0]
        made = f", made on {op.site.line_in_words}" if op.site else ""
        error.note(f"{tensor.label} ({tensor.type_text}{made}) is not fed: {_path(op, roots, fed)}")
        if tensor.alias and any(other.alias == tensor.alias for other in fed):
            error.note(f"{tensor.label} was made twice, and this run feeds the other one")
            error.help = f'enter again the lines that use {tensor.label}, or feed theirs: `feed "{tensor.name}"=...`'
            error.suggest()
    if len(missing) > _MOST_LISTED:
        rest = (op.outputs[0] for op in missing[_MOST_LISTED:])
        error.note("nor are " + ", ".join(f"{tensor.label} ({tensor.type_text})" for tensor in rest))
    explain_unexpected_need(error, path_to(missing[0], roots, fed), fed)
    return error


def _path(op: Operation, roots: Sequence[Operation], fed: Collection[Tensor]) -> str:
    path = path_to(op, roots, fed)
    if len(path) > 3:  # The student's own names say more than the nodes between them.
        path[1:-1] = [each for each in path[1:-1] if any(tensor.alias for tensor in each.outputs)]
    first, *rest = [each.label for each in path]
    if len(rest) > 4:
        rest[2:-2] = ["..."]
    return f"{first} needs " + ", which needs ".join(rest) if rest else "the run asks for it directly"


def not_a_cell(op: Operation, variable: Tensor) -> OpError:
    return InvalidArgumentError(
        "bad-feed",
        f"{op.type} needs the variable {variable.label} itself, and this run has only a value for it",
        help="a feed replaces a variable for one run; do not feed one that the same run updates",
    ).in_node(op)


def dead_fetch(tensor: Tensor) -> OpError:
    return InvalidArgumentError(
        "bad-fetch",
        f"{tensor.label} is in a branch that this run did not take, so it has no value",
        help="fetch the result of the cond",
    ).in_node(tensor.op)


def of_step(step: Step, inputs: Sequence[Any], fault: Exception) -> TfshError:
    """The error to report for whatever a step raised."""
    error = fault if isinstance(fault, TfshError) else _explained(step, inputs, fault)
    if isinstance(error, OpError) and error.op is None:
        error.op = step.op
    if error.name in SIZE_CLASHES:
        shapes = zip(step.op.inputs, (getattr(each, "shape", ()) for each in inputs), strict=False)
        blame_flattening(error, {tensor: shape[0] for tensor, shape in shapes if shape})
    return error


def _explained(step: Step, inputs: Sequence[Any], fault: Exception) -> TfshError:
    op = step.op
    if step.kind == "op" and op.op_def.role == "compute":
        try:
            check_sizes(op, [each.value if isinstance(each, Cell) and each.initialized else each for each in inputs])
        except TfshError as error:
            return error
    if isinstance(fault, MemoryError):
        message = f"{step.device.short_name} ran out of memory while computing {op.label}"
        return ResourceExhaustedError("too-large", message, help="use smaller batches or smaller layers")
    if isinstance(fault, ValueError | IndexError | ArithmeticError):
        message = f"{op.type} cannot work on the values that {op.label} got: {fault}"
        return InvalidArgumentError("bad-argument", message, help="`trace` shows the values of a run")
    return internal_error(fault, f"while running {op.type}")
