"""The rule that traces a nan or an infinity in a run's results back to the node where it first appeared."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfsh.advice.clues import code_or_gap, forward_node, is_update, mark, operand_for
from tfsh.advice.running.plans import Outcome, Watch
from tfsh.advice.running.replay import values_from
from tfsh.diagnosis.reading import arguments
from tfsh.errors import Diagnostic, Label, Replace, Span, Suggestion, suggest, warning
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import OpDef
from tfsh.graph.walks import reached
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.folding import outputs_of
from tfsh.ops.math.arithmetic import ADD, MAXIMUM, MINIMUM, MUL, POW, REAL_DIV, SUB
from tfsh.ops.math.imported_arithmetic import DIV, SELECT_V2
from tfsh.ops.math.logic import SELECT
from tfsh.ops.math.unary import EXP, LOG, RECIPROCAL, RSQRT, SIGMOID, SQRT, TANH
from tfsh.ops.nn.softmax import SOFTMAX

# These can turn an infinity or a nan back into a number, which is how masks and guards work.
_ABSORBING = (SELECT, SELECT_V2, SOFTMAX, MAXIMUM, MINIMUM, SIGMOID, TANH)
_FORMS = {
    REAL_DIV: "{} / {}",
    DIV: "{} / {}",
    MUL: "{} * {}",
    SUB: "{} - {}",
    ADD: "{} + {}",
    POW: "{} ** {}",
}
# For each op type, what to do, and what to write around its last input.
_GUARDS = {
    **dict.fromkeys((LOG, SQRT, RSQRT), ("keep its input above 0", "maximum({}, 1e-10)")),
    RECIPROCAL: ("keep its input away from 0", "{} + 1e-10"),
    REAL_DIV: ("keep the divisor away from 0", "{} + 1e-10"),
}
_FIXES = {
    EXP: "keep its input small: `exp({0} - reduce_max({0}))`; softmax and sigmoid take care of this themselves",
    POW: "a negative number has no fractional power, and large powers overflow: check the range of `{0}`",
}
_SAFE_NORM = "sqrt(reduce_sum(square({})) + 1e-10)"
_NAN_LITERAL = r"""(?i)(\b(np|numpy|math)\.nan\b|["']nan["'])"""
_SEE_VALUES = "write `trace` in place of `run` to see each node's value"


class Origin(NamedTuple):
    """A node that made a nan or an infinity. `output` is None for an update, which cannot be computed again."""

    op: Operation
    inputs: Sequence[Any]
    output: Any

    @property
    def is_overflow(self) -> bool:
        """Whether its inputs were huge already, rather than out of its domain."""
        floats = [np.abs(each[np.isfinite(each)]) for each in map(np.asarray, self.inputs) if each.dtype.kind == "f"]
        return any(each.size and each.max() > np.finfo(each.dtype).max ** 0.4 for each in floats)


def is_spoiled(value: Any) -> bool:
    array = np.asarray(value)
    return array.dtype.kind == "f" and not np.isfinite(array).all()


def origin_among(
    faults: Mapping[Operation, Sequence[Any]], result: Operation, fed: Collection[Tensor]
) -> Origin | None:
    """The first of the nodes where NumPy met a fault that can have spoiled the result."""
    for stops in (_ABSORBING, ()):
        upstream = _float_sources(result, fed, stops)
        for op, inputs in faults.items():
            if op in upstream:
                if is_update(op):
                    return Origin(op, inputs, None)
                if spoiled := list(filter(is_spoiled, outputs_of(op, inputs) or ())):
                    return Origin(op, inputs, spoiled[0])
    return None


def _float_sources(result: Operation, fed: Collection[Tensor], stops: Collection[OpDef]) -> set[Operation]:
    def sources(op: Operation) -> list[Operation]:
        return [] if op.kind in stops else [x.op for x in op.inputs if x.dtype.is_floating and x not in fed]

    return reached([result], sources)


def search(watch: Watch, known: Mapping[Tensor, Any], outcome: Outcome) -> Origin | Diagnostic | None:
    """With no fault to go by, computes the pure nodes again from the `known` feeds and variables.

    Gives the node to blame, or a warning that blames none, or nothing if the program meant the value.
    """
    result, op, value = outcome
    values = values_from(watch.ops, known)
    source = _trace_back(op.outputs[0] if isinstance(result, Variable) else result, values, known)
    if source not in values:  # The trail is lost at a node that cannot be computed again, so look at the data.
        source = next((each for each in values if _brings_nan(each, values[each], known)), source)
    if source not in values:
        is_meant = not np.isnan(value).any() and not watch.follows_gradients
        return None if is_meant else _nan_from_nowhere(result, value, watch.site)
    if source in known or not source.op.inputs:  # No node made it: it came with a feed, a constant or a variable.
        is_hidden = source is not result and (isinstance(result, Variable) or not np.ndim(value))
        is_news = is_hidden and _brings_nan(source, values[source], known)
        return _nan_in_data(source, result, value, watch.site) if is_news else None
    inputs = [values[each] for each in source.op.inputs]
    is_inherited = any(map(is_spoiled, inputs)) and not np.isnan(values[source]).any()
    return None if is_inherited or not is_spoiled(values[source]) else Origin(source.op, inputs, values[source])


def _brings_nan(tensor: Tensor, value: Any, known: Collection[Tensor]) -> bool:
    """Whether a feed or a constant holds a nan that the program did not spell out."""
    op = tensor.op
    is_data = op.op_def.role != "variable" if tensor in known else op.op_def.role == "constant"
    if not (is_data and tensor.dtype.is_floating and np.isnan(value).any()):
        return False
    is_spelled = op.site is not None and re.search(_NAN_LITERAL, op.site.text)
    return tensor in known or not (is_spelled or np.isnan(value).all())


def _trace_back(result: Tensor, values: Mapping[Tensor, Any], given: Collection[Tensor]) -> Tensor:
    """Follows spoiled values back from the result. An infinity that was there from the start counts as meant."""
    made: dict[Tensor, bool] = {}  # for each spoiled value, whether it is a nan, or an infinity that this run made
    for tensor, value in values.items():  # Each comes after its inputs.
        if is_spoiled(value):
            inherited = [] if tensor in given else [made[each] for each in tensor.op.inputs if each in made]
            is_source = tensor in given or not tensor.op.inputs
            made[tensor] = bool(np.isnan(value).any()) or any(inherited) or not (is_source or inherited)
    while result not in given and (earlier := [each for each in result.op.inputs if made.get(each)]):
        result = earlier[0]
    return result


def first_nan(origin: Origin, result: Tensor | Variable, value: Any, run: Span | None) -> Diagnostic:
    op, forward = origin.op, forward_node(origin.op)
    event = _event(origin) + (f" in the gradient of {forward.label}" if forward else "")
    place = (forward or op).site
    return warning(
        "first-nan",
        f"{_outcome(result, value)}, and that began{f' on {place.line_in_words}' if place else ''}, where {event}",
        place or run,
        labels=[*mark(place, "it first appeared here"), *_reached(result, run, place)],
        notes=["`where` guards a value but not its gradient, so guard the input"] if _is_guarded(forward) else [],
        help=_fix(forward or op),
        suggestion=_guard(forward or op),
    )


def _nan_in_data(source: Tensor, result: Tensor | Variable, value: Any, run: Span | None) -> Diagnostic:
    is_fed = source.op.op_def.role != "constant"
    place = run if is_fed else source.op.site
    return warning(
        "first-nan",
        f"{_outcome(result, value)}, because {'the feed for ' * is_fed}{source.label} holds a nan already",
        place,
        labels=[*mark(source, f"{spelling(source)} brings it in"), *_reached(result, run, None)],
        help="a missing value in a table reads as nan; drop such rows first: `X[~np.isnan(X).any(axis=1)]`",
    )


def _nan_from_nowhere(result: Tensor | Variable, value: Any, run: Span | None) -> Diagnostic:
    """A compiled or threaded kernel tells nobody where it met a fault."""
    return warning(
        "first-nan",
        f"{_outcome(result, value)} after this run",
        run,
        labels=mark(result, f"{spelling(result)} is made here"),
        help=f"look for `log(0)`, 0 / 0 or too large a learning rate: {_SEE_VALUES}",
    )


def _outcome(result: Tensor | Variable, value: Any) -> str:
    array = np.asarray(value)
    word = "nan" if np.isnan(array).any() else str(array[np.isinf(array)][0])
    return f"{result.label} {'now holds' if isinstance(result, Variable) else 'holds' if array.ndim else 'is'} {word}"


def _reached(result: Tensor | Variable, run: Span | None, origin: Span | None) -> list[Label]:
    is_apart = run and not (origin and origin.source is run.source and origin.line == run.line)
    return mark(run, f"it reached {spelling(result)} in this run") if is_apart else []


def _event(origin: Origin) -> str:
    """The sum that went wrong, such as ``log(0) gave -inf``."""
    op, inputs, output = origin
    if output is None:
        return f"{op.type} overflowed"
    output = np.asarray(output)
    operands = [np.broadcast_to(each, output.shape) for each in inputs] if op.op_def.elementwise else []
    new = ~np.isfinite(output)
    for each in operands:
        if (fresh := new & ~np.isnan(each)).any():
            new = fresh
    bad = output[new][0]
    if not operands or op.type.endswith("Grad"):
        return f"{op.type} gave {bad}" + (" for an empty input" if not np.size(inputs[0]) else "")
    numbers = [f"{float(each[new][0]) + 0:.4g}" for each in operands]
    form = _FORMS.get(op.kind) or f"{op.type.lower()}({', '.join(['{}'] * len(numbers))})"
    return f"{form.format(*numbers)} gave {bad}"


def _is_guarded(op: Operation | None) -> bool:
    users = [user for tensor in op.outputs for user in tensor.users] if op else []
    return any(
        each.kind is SELECT for user in users for each in (user, *(user.outputs[0].users if user.outputs else ()))
    )


def _squash_before(op: Operation) -> Operation | None:
    near = [op.inputs[0].op, *op.inputs[0].op.predecessors] if op.kind is LOG else []
    return next((each for each in near if each.kind in (SOFTMAX, SIGMOID)), None)


def _is_norm(op: Operation) -> bool:
    return op.kind is SQRT and op.call is not None and op.call.function.rpartition(".")[2] == "norm"


def _fix(op: Operation) -> str:
    if squash := _squash_before(op):
        scores = code_or_gap(squash.inputs[0])
        loss = f"{squash.type.lower()}_cross_entropy_with_logits(labels=..., logits={scores})"
        return f"work from the scores: `{loss}`" + f", or `log_softmax({scores})`" * (squash.kind is SOFTMAX)
    if _is_norm(op):
        return f"a norm has no slope at 0: use the squared length, or `{_SAFE_NORM.format('v')}`"
    if op.kind not in _GUARDS:
        return _FIXES.get(op.kind, _SEE_VALUES).format(*map(code_or_gap, op.inputs))
    advice, guard = _GUARDS[op.kind]
    if op.kind is REAL_DIV:
        return f"{advice}: `{operand_for(op.inputs[0])} / ({guard.format(operand_for(op.inputs[1]))})`"
    return f"{advice}: `{op.type.lower()}({guard.format(code_or_gap(op.inputs[0]))})`"


def _guard(op: Operation) -> Suggestion | None:
    if _is_norm(op):
        given = arguments(op.site) if op.site else None
        return suggest(Replace(op.site, _SAFE_NORM.format(given[0].value.text))) if given and len(given) == 1 else None
    if op.kind not in _GUARDS or _squash_before(op):
        return None
    return suggest(Replace(op.inputs[-1], _GUARDS[op.kind][1]))
