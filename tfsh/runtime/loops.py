"""Plan a `while_loop` as one step that repeats the steps inside it.

Enter brings a value in. Merge holds a loop variable, LoopCond decides, and Switch sends the variable
on to the body or out through Exit. NextIteration hands the body's result back to Merge.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.walks import needs
from tfsh.ops.control.flow import loop_of
from tfsh.ops.control.frames import check_cycle
from tfsh.runtime import actions
from tfsh.runtime.ordering import FrameNodes, malformed
from tfsh.runtime.steps import ALWAYS, Action, Branches, Loop, Place, Step

if TYPE_CHECKING:
    from tfsh.runtime.planner import Planner

_ENTRY, _CONDITION, _BODY, _EXIT = range(4)


def plan_loop(planner: Planner, frame: FrameNodes) -> None:
    ops = [unit for unit in frame.units if isinstance(unit, Operation)]
    decision = next((op for op in ops if op.op_def.role == "loop_cond"), None)
    if decision is None:
        raise malformed(frame.enters[0], "enters a loop whose results the run does not ask for")
    sources = [planner.on(op.inputs[0], planner.session.device_of(op)) for op in frame.enters]
    doubts = [planner.doubts(op, [place]) for op, place in zip(frame.enters, sources, strict=True)]
    guards = [slot for slots, _ in doubts for slot in slots]
    builder = _LoopBuilder(planner, ALWAYS.union(*(branches for _, branches in doubts)))

    loop = Loop(decision, planner.session.device_of(decision), sources, builder.results, None, guards)
    loop.kind, loop.name = "loop", frame.name.removesuffix("/while_context")
    parts: list[list[Step]] = [[], [], [], []]
    loop.entry, loop.condition, loop.body, loop.exit = parts
    outer = planner.steps
    planner.steps = loop.entry
    heads = [op for op in ops if _is_head(op)]
    for head in heads:
        check_cycle(head)
    builder.enter(frame.enters, sources, heads)
    for phase, units in enumerate(_by_phase(frame, planner)[_CONDITION:], _CONDITION):
        planner.steps, planner.copies = parts[phase], {}
        for unit in units:
            builder.add(unit)
        if phase == _BODY:  # What a turn makes is freed, but for what it hands to the next.
            made = {place.slot for step in loop.body if step.action for place in step.outputs}
            planner.note_last_uses(made.difference(source for source, _ in builder.carries))
        parts[phase][:] = planner.fused(parts[phase])
    planner.steps, planner.copies = outer, {}

    loop.predicate, loop.carries = planner.places[decision.outputs[0]], builder.carries
    loop.action = _action_of(loop, planner)
    if guards:
        loop.action = actions.guarded(loop.action, guards, [each.slot for each in loop.outputs], planner.new_slot())
    planner.steps.append(loop)


def _action_of(loop: Loop, planner: Planner) -> Action:
    body, leaving = planner.actions_of(loop.body), actions.actions_of(loop.exit)
    if (frame := loop_of(loop.op)) and frame.forward:  # Only in a gradient's own loop is each term sure to fit.
        from tfsh.runtime.loop_sums import sums_in

        for each in sums_in(loop, planner.settled, planner.new_slot):
            stand_ins = each.stand_ins()
            body = [action for old in body if (action := stand_ins.get(old, old))]
            leaving.insert(0, each.catch_up)
    return actions.repeat(loop, planner.actions_of(loop.condition), body, leaving)


def _is_head(op: Operation) -> bool:
    return op.op_def.role == "merge" and any(tensor.op.op_def.role == "next" for tensor in op.inputs)


def _is_fork(op: Operation) -> bool:
    return op.op_def.role == "switch" and op.inputs[1].op.op_def.role == "loop_cond"


def _by_phase(frame: FrameNodes, planner: Planner) -> list[list[Operation | FrameNodes]]:
    """Sort a loop's nodes by when they run. What follows a side of the loop's Switch runs on that side."""
    phases: list[list[Operation | FrameNodes]] = [[], [], [], []]
    phase_of: dict[Operation | FrameNodes, int] = {}

    def after(op: Operation) -> int:
        sides = [_BODY if t.value_index else _EXIT for t in op.inputs if _is_fork(t.op)]
        return max([_CONDITION, *sides, *(phase_of.get(other, _CONDITION) for other in needs(op, planner.fed))])

    for unit in frame.units:
        if isinstance(unit, FrameNodes):
            phase = max(map(after, unit.enters))
            phase_of.update((op, phase) for op in unit.units)
        else:
            phase = {"enter": _ENTRY, "exit": _EXIT}.get(unit.op_def.role, after(unit))
        phase_of[unit] = phase
        phases[phase].append(unit)
    return phases


class _LoopBuilder:
    """Plans the nodes that make a loop a loop, and leaves the others to the planner."""

    def __init__(self, planner: Planner, branches: Branches) -> None:
        self.planner = planner
        self.branches = branches  # those that the whole loop lies in; inside it, nothing is in doubt
        self.heads: dict[Operation, Place] = {}
        self.head_after: dict[Tensor, list[Place]] = {}
        self.carries: list[tuple[int, int]] = []
        self.results: list[Place] = []

    def enter(self, enters: list[Operation], sources: list[Place], heads: list[Operation]) -> None:
        planner = self.planner
        started = {tensor: head for head in heads for tensor in head.inputs}
        for op, source in zip(enters, sources, strict=True):
            inside, head = source._replace(branches=ALWAYS), started.get(op.outputs[0])
            planner.record(op, source.device, [source], [inside], None)
            if head is not None:
                self._start(head, op.outputs[0])
        for head in heads:
            if head not in self.heads:
                raise malformed(head, "is the head of a loop, and has no Enter")

    def _start(self, head: Operation, entering: Tensor) -> None:
        planner, device = self.planner, self.planner.session.device_of(head)
        source = planner.on(entering, device)
        place = self.heads[head] = Place(planner.new_slot(), device, source.is_cell and head.outputs[0].dtype.is_ref)
        last = planner.steps[-1]
        first, start = last.action, actions.move(source, place)
        last.action = start if first is None else actions.both(first, start)
        for tensor in head.inputs:
            self.head_after.setdefault(tensor, []).append(place)

    def add(self, unit: Operation | FrameNodes) -> None:
        planner = self.planner
        if isinstance(unit, FrameNodes):
            planner.add(unit)
            return
        device = planner.session.device_of(unit)
        if unit in self.heads:
            which = Place(planner.new_slot(device.put(np.int32(0))), device)
            planner.record(unit, device, [self.heads[unit]], [self.heads[unit], which], None)
        elif _is_fork(unit):
            data = planner.on(unit.inputs[0], device)
            planner.record(unit, device, [data, planner.places[unit.inputs[1]]], [data, data], None)
        elif unit.op_def.role == "next":
            self._add_next(unit)
        elif unit.op_def.role == "exit":
            source = planner.on(unit.inputs[0], device)
            result = planner.new_place(unit.outputs[0], device, self.branches, source.is_cell)
            planner.record(unit, device, [source], [result], actions.move(source, result))
            self.results.append(result)
            if self.branches:
                planner.pulses[unit] = result
        else:
            planner.add(unit)

    def _add_next(self, op: Operation) -> None:
        planner = self.planner
        heads = self.head_after.get(op.outputs[0])
        if not heads:
            raise malformed(op, "leads back to no Merge of its loop")
        source = planner.on(op.inputs[0], heads[0].device)
        # The carries overwrite the heads one by one, so a head's value needs a slot of its own meanwhile.
        if source.is_cell or source in self.heads.values():
            result = heads[0]._replace(slot=planner.new_slot())
            planner.record(op, result.device, [source], [result], actions.move(source, result))
        else:
            result = source
            planner.record(op, result.device, [source], [result], None)
        self.carries += [(result.slot, head.slot) for head in heads]
