"""Which steps of a recorded run a trace shows: all, those that a filter picks, or the outline of a long run."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from tfsh.display.brief import shell_name
from tfsh.display.diagram.folding import Level, with_calls_whole, with_variables_whole
from tfsh.display.diagram.groups import is_opened, scopes_of
from tfsh.display.diagram.repeats import repeats_in
from tfsh.display.diagram.summaries import global_name
from tfsh.display.diagram.training import is_training, is_update
from tfsh.display.learning.names import gradient_name
from tfsh.display.tracing.record import FLAWS, Entry, LoopRemark, Recording, StepEvent
from tfsh.graph.nodes import Operation, stored_by

_MOST_LISTED = 50  # nodes: a longer run is shown in outline
_MOST_OF_TRAINING = 24


class Selection(NamedTuple):
    entries: list[Entry]
    is_whole: bool = True
    is_outline: bool = False


def select(
    recording: Recording, only: Sequence[Operation | str] | None, opened: Collection[str], everything: bool
) -> Selection:
    if only is not None:
        picked = {op for op in _ops_of(recording) if any(matches(op, each) for each in only)}
        flaws = [word for word in FLAWS if word in only]
        entries = _kept(recording, lambda event: event.step.op in picked or any(map(event.gives, flaws)))
        return Selection(entries, is_whole=False)
    ops = _ops_of(recording)
    if everything or recording.turns or len(ops) <= (_MOST_OF_TRAINING if any(map(is_update, ops)) else _MOST_LISTED):
        return Selection(recording.entries)
    assert recording.plan is not None
    wanted = _outline(ops) | {op for op in ops if is_opened([op], opened)}
    wanted.update(each if isinstance(each, Operation) else each.op for each, _ in recording.plan.fetches)
    firsts = {event.number for event in recording.first.values()}

    def is_shown(event: StepEvent) -> bool:
        is_result = event.step.op in wanted and event.step.kind == "op" and event.ran
        return is_result or event.outputs is None or event.number in firsts

    return Selection(_kept(recording, is_shown), is_whole=False, is_outline=True)


def _ops_of(recording: Recording) -> list[Operation]:
    return sorted({event.step.op for event in recording.events}, key=lambda op: op.id)


def names_of(op: Operation) -> list[str]:
    """All that a student may call a node."""
    variable = stored_by(op)
    names = [op.alias, variable.alias if variable else "", op.name]
    names += [name for tensor in op.outputs for name in (tensor.alias, gradient_name(tensor), tensor.name)]
    return [name for name in dict.fromkeys(names) if name]


def matches(op: Operation, wanted: Operation | str) -> bool:
    """A filter's text is a node's name, a scope or an op type, or the start of a gradient's name, as `d loss` is."""
    if isinstance(wanted, Operation):
        return op is wanted
    names = names_of(op)
    is_gradient = wanted.startswith("d ") and any(f"{name} ".startswith(f"{wanted} ") for name in names)
    return is_gradient or wanted.removesuffix("/") in (op.type, *names, *scopes_of(op.name))


def _outline(ops: Sequence[Operation]) -> set[Operation]:
    """Variables, the result of each call, the first and last turns of a repeat, and the gradients of what is named."""
    groups = with_variables_whole(ops, ())
    turns = repeats_in([group.ops[0] for group in groups if group.kind == "node"])
    middle = {op for repeat in turns for turn in repeat[1:-1] for op in turn}
    shown: set[Operation] = set()
    for group in with_calls_whole(groups, (), Level.LAYERS):
        if group.kind == "variable":
            shown.update(op for op in group.ops if op.name == group.name and not is_update(op))
        else:
            shown.update(op for op in _results(group.steps) if not is_training(op) and op not in middle)
    shown.update(op for op in ops if global_name(op) and op not in middle)
    slopes = {}  # A loop names its running total too, and the last is the whole.
    for op in ops:
        if op.derivative is None or (of := op.derivative.tensor) is None:
            continue
        is_worthy = of.variable or (of.op in shown and (shell_name(of.op) or "/" in of.op.name))
        if is_worthy and any(gradient_name(tensor).startswith("d ") for tensor in op.outputs):
            slopes[op.derivative.ys, of] = op
    return shown.union(slopes.values())


def _results(steps: Sequence[Operation]) -> Iterator[Operation]:
    """The steps that the program itself has a hand on, and not only the call that built them."""
    for op in steps:
        users = [user for tensor in op.outputs for user in tensor.users if not is_training(user)]
        is_taken = any(user.call is not op.call or op.call is None for user in users)
        if op.op_def.role in ("compute", "forward", "merge", "exit") and (is_taken or (op is steps[-1] and not users)):
            yield op


def _kept(recording: Recording, is_shown: Callable[[StepEvent], bool]) -> list[Entry]:
    """The chosen steps. Those in a loop keep the remark that says which turn they are in."""
    entries: list[Entry] = []
    remark, in_loop = None, False
    for entry in recording.entries:
        if isinstance(entry, LoopRemark):
            remark = entry
        elif is_shown(entry):
            was_in_loop, in_loop = in_loop, entry.turn > 0 and entry.step.op.op_def.role != "exit"
            entries += [remark, entry] if remark and (in_loop or was_in_loop) else [entry]
            remark = None
    return entries
