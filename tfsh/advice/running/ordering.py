"""The rule about a variable that one run both reads and updates, with no edge to say which comes first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from tfsh.advice.clues import is_optimizer, is_update, mark, quoted, updated_variable
from tfsh.errors import Diagnostic, Span, warning
from tfsh.graph.nodes import Operation, Tensor, Variable, stored_by
from tfsh.graph.walks import ancestors, needs
from tfsh.ops.arrays.fills import ONES_LIKE, ZEROS_LIKE
from tfsh.ops.core.conversion import spelling
from tfsh.ops.math.arithmetic import MUL, POW, SQUARED_DIFFERENCE
from tfsh.ops.math.unary import ABS, LOG, LOG1P, SQUARE
from tfsh.ops.nn.cross_entropy import L2_LOSS, SOFTMAX_CROSS_ENTROPY, SPARSE_SOFTMAX_CROSS_ENTROPY
from tfsh.ops.reporting.summaries import HISTOGRAM_SUMMARY, IMAGE_SUMMARY, SCALAR_SUMMARY
from tfsh.ops.state.row_updates import SCATTER_ADD, SCATTER_SUB
from tfsh.ops.state.storage import ASSIGN_ADD, ASSIGN_SUB, IS_VARIABLE_INITIALIZED

# Each update is one bit of a number that every node holds, so their count is bounded to keep the search linear.
_MOST_UPDATES = 256
_BLIND_TO_VALUES = (ZEROS_LIKE, ONES_LIKE, IS_VARIABLE_INITIALIZED)
_SUMMARIES = (SCALAR_SUMMARY, HISTOGRAM_SUMMARY, IMAGE_SUMMARY)
# What makes a number a measure of error.
_PENALTIES = (
    SQUARE,
    SQUARED_DIFFERENCE,
    ABS,
    POW,
    LOG,
    LOG1P,
    L2_LOSS,
    SOFTMAX_CROSS_ENTROPY,
    SPARSE_SOFTMAX_CROSS_ENTROPY,
)
_COMMUTING = (ASSIGN_ADD, ASSIGN_SUB, SCATTER_ADD, SCATTER_SUB)


class _Order:
    """For each node of a run, the updates that must come before it and those that must come after."""

    def __init__(self, ops: Sequence[Operation], fed: Collection[Tensor], updates: Sequence[Operation]) -> None:
        self.bits = {op: 1 << index for index, op in enumerate(updates)}
        self.before: dict[Operation, int] = defaultdict(int, self.bits)
        self.after: dict[Operation, int] = defaultdict(int, self.bits)
        edges = [(other, op) for op in ops for other in needs(op, fed)]
        for first, then in edges:
            self.before[then] |= self.before[first]
        for first, then in reversed(edges):
            self.after[first] |= self.after[then]

    def among(self, bits: int) -> list[Operation]:
        return [update for update, bit in self.bits.items() if bits & bit] if bits else []


def unordered_read(
    ops: Sequence[Operation], fed: Collection[Tensor], fetches: Sequence[Tensor | Operation], run: Span | None
) -> Diagnostic | None:
    """An optimizer's updates are let pass: `run loss, train` is how every program trains."""
    updates = list(filter(is_update, ops))[:_MOST_UPDATES]
    optimizers = {op.site for op in updates if is_optimizer(op)}
    order = _Order(ops, fed, updates)
    changing: dict[Variable, int] = defaultdict(int)
    for op, bit in order.bits.items():
        variable = updated_variable(op)
        if variable and op.flow is None and op.site not in optimizers and op is not variable.initializer:
            changing[variable] |= bit
    losses = _behind_losses(ops, fed, fetches)
    for reader, variable in _reads(ops, fed):
        ordered = order.before[reader] | order.after[reader]
        for update in order.among(changing[variable] & ~ordered):
            is_usual = reader.id < update.id and (reader in losses or _step_together(order, reader, update))
            commutes = reader.kind in _COMMUTING and update.kind in _COMMUTING and _writes(reader, variable)
            is_one_call = reader.call is not None and reader.call is update.call
            if not (is_usual or commutes or is_one_call):
                return _report(reader, update, variable, run)
    return None


def _behind_losses(
    ops: Sequence[Operation], fed: Collection[Tensor], fetches: Sequence[Tensor | Operation]
) -> set[Operation]:
    """The nodes of each fetch whose gradient the run takes, or which is one number that measures an error."""
    differentiated = {y for op in ops if op.derivative for y in op.derivative.ys}
    penalized: set[Operation] = set()
    for op in ops:
        if _is_penalty(op) or any(tensor.op in penalized for tensor in op.inputs):
            penalized.add(op)
    floats = [each for each in fetches if isinstance(each, Tensor) and each.dtype.is_floating and not each.dtype.is_ref]
    errors = [each.op for each in floats if each.op in penalized and each.shape.num_elements() in (1, None)]
    return set(ancestors([*errors, *(each.op for each in floats if each in differentiated)], fed))


def _is_penalty(op: Operation) -> bool:
    return op.kind in _PENALTIES or (op.kind is MUL and op.inputs[0] is op.inputs[1])


def _reads(ops: Sequence[Operation], fed: Collection[Tensor]) -> Iterator[tuple[Operation, Variable]]:
    """An Identity hands on the variable itself, so the read happens in the node that computes with it."""
    handles: dict[Tensor, Variable] = {}
    for op in ops:
        held = [handles[tensor] for tensor in op.inputs if tensor in handles and tensor not in fed]
        if variable := stored_by(op):
            handles[op.outputs[0]] = variable
        elif held and op.op_def.role == "forward":
            handles[op.outputs[0]] = held[0]
        elif (
            op.op_def.role == "compute"
            and op.flow is None
            and not op.kind.measures
            and op.kind not in (*_BLIND_TO_VALUES, *_SUMMARIES)
        ):
            yield from ((op, variable) for variable in held if op is not variable.initializer)


def _writes(op: Operation, variable: Variable) -> bool:
    return is_update(op) and updated_variable(op) is variable


def _step_together(order: _Order, reader: Operation, update: Operation) -> bool:
    """Whether the read serves another update of a joint step, whose new values are all built before any is stored."""
    if is_update(reader):
        return False
    for other in order.among(order.after[reader]):
        variable = updated_variable(other)
        if is_optimizer(other) or (variable and order.after[variable.op] & order.bits[update]):
            return True
    return False


def _report(reader: Operation, update: Operation, variable: Variable, run: Span | None) -> Diagnostic:
    first, second = sorted((reader, update), key=lambda op: op.id)
    verb = "also changes" if _writes(reader, variable) else "reads"
    code = quoted(second.site)
    name = next((tensor.alias for tensor in second.outputs if tensor.alias), "later")
    return warning(
        "unordered-read",
        f"{update.label} changes {variable.label} and {reader.label} {verb} it, and nothing says which comes first",
        run,
        labels=[
            *mark(run, "this runs both"),
            *mark(reader, f"this {verb} {spelling(variable)}"),
            *mark(update, f"this changes {spelling(variable)}"),
        ],
        notes=[f"tfsh takes the order of making, so {first.label} comes first; TensorFlow may give either result"],
        help=f"use two runs, or add an edge: `with control_dependencies([{spelling(first)}]) {{ {name} = {code} }}`",
    )
