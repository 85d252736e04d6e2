"""Make a plan: prune the graph, put it in order, give each value a slot, and bind each node to an action."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tfsh.graph import dtypes
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.walks import ancestors, is_replaced
from tfsh.ops.control.flow import CONTROL_TRIGGER
from tfsh.ops.core.plumbing import NO_OP
from tfsh.runtime import actions, failures, shortcuts
from tfsh.runtime.devices import Device
from tfsh.runtime.loops import plan_loop
from tfsh.runtime.ordering import FrameNodes, arrange, malformed
from tfsh.runtime.size_checks import check_memory, host_input_numbers, with_broadcast_check, with_size_checks
from tfsh.runtime.steps import ALWAYS, Action, Branches, Place, Plan, Slots, Step

if TYPE_CHECKING:
    from tfsh.runtime.session import Session

# A value with fewer elements is not worth the step that frees it.
_WORTH_RELEASING = 4096


def make_plan(
    session: Session, fetches: Sequence[Tensor | Operation], feeds: Sequence[Tensor], targets: Sequence[Operation]
) -> Plan:
    fed = frozenset(feeds)
    wanted = [each.op if isinstance(each, Tensor) else each for each in (*fetches, *targets) if each not in fed]
    roots = [op for op in wanted if not is_replaced(op, fed)]
    needed = ancestors(roots, fed)
    for op in needed:
        session.device_of(op)
    failures.check_runnable(needed, roots, fed, session.context.site)
    frame = arrange(needed, fed)
    planner = Planner(session, feeds)
    for unit in frame.units:
        planner.add(unit)
    outermost = set(frame.units)
    for op in roots:
        if op not in outermost and op.op_def.role != "exit":
            raise malformed(op, "is inside a loop, so a run cannot ask for it")
    places = [(each, planner.places[each] if isinstance(each, Tensor) else None) for each in fetches]
    fetched = {place.slot for _, place in places if place}
    planner.note_last_uses(planner.large - fetched)
    steps = planner.fused(planner.steps, fetched)
    return Plan(steps, planner.slots, planner.fed, places, targets, planner.actions_of(steps))


class Planner:
    """Turns nodes into steps, one at a time and in order."""

    def __init__(self, session: Session, feeds: Sequence[Tensor]) -> None:
        self.session = session
        self.host = session.host
        self.slots: Slots = [None]  # the first is `RUNNING`
        self.steps: list[Step] = []
        self.large: set[int] = set()
        self.settled: set[int] = set()  # the slots whose values follow from constants and sizes alone
        self.fed = {tensor: self.new_place(tensor, self.host) for tensor in feeds}
        self.places = dict(self.fed)
        self.copies: dict[tuple[Tensor, Device], Place] = {}
        self.pulses: dict[Operation, Place] = {}  # for a node that may be dead, a slot that shows whether it is

    def add(self, unit: Operation | FrameNodes) -> None:
        if isinstance(unit, FrameNodes):
            plan_loop(self, unit)
            return
        device = self.session.device_of(unit)
        match unit.op_def.role:
            case "compute":
                self._add_computation(unit, device)
            case "constant" | "variable":
                self._add_source(unit, device)
            case "switch":
                self._add_switch(unit, device)
            case "merge":
                self._add_merge(unit, device)
            case _:
                self.add_forward(unit, [self.on(unit.inputs[0], device)], device)

    # Slots

    def new_slot(self, value: Any = None) -> int:
        self.slots.append(value)
        return len(self.slots) - 1

    def new_place(self, tensor: Tensor, device: Device, branches: Branches = ALWAYS, is_cell: bool = False) -> Place:
        count = tensor.shape.num_elements()
        if count is None or count >= _WORTH_RELEASING:
            self.large.add(len(self.slots))
        return Place(self.new_slot(), device, is_cell, branches)

    def on(self, tensor: Tensor, device: Device) -> Place:
        """The tensor's place on this device. If it was made on another, a Send and Recv bring it."""
        source = self.places[tensor]
        if source.device is device:
            return source
        if (tensor, device) in self.copies:
            return self.copies[tensor, device]
        if self._is_constant(tensor) and not (device.is_host and source.device.is_host):
            return self._constant(tensor.op, device)
        target = self.new_place(tensor, device, source.branches)
        fetch, put = source.device.fetch, device.put
        action = actions.compute(lambda value: put(fetch(value)), [source], target.slot)
        guards = [source.slot] if source.branches else []
        if guards:
            action = actions.guarded(action, guards, (), target.slot)
        self.steps.append(Step(tensor.op, device, [source], [target], action, guards, tensor))
        if not source.is_cell:  # A variable is read again for each user, since it may have changed.
            self.copies[tensor, device] = target
        if source.slot in self.settled:
            self.settled.add(target.slot)
        return target

    def _constant(self, op: Operation, device: Device) -> Place:
        self.settled.add(len(self.slots))
        return Place(self.new_slot(self.session.constant(op, device)), device)

    def _is_constant(self, tensor: Tensor) -> bool:
        """Such a value is copied to each device that needs it once, and stays there."""
        return tensor.op.op_def.role == "constant" and tensor not in self.fed and not self.places[tensor].branches

    def fused(self, steps: list[Step], kept: set[int] | None = None) -> list[Step]:
        """Let each device compile its steps together. Of their results, the slots in `kept` (or all) are needed."""
        for device in dict.fromkeys(step.device for step in steps):
            steps = device.fuse(steps, self.slots, kept)
        return steps

    def actions_of(self, steps: list[Step]) -> list[Action]:
        return shortcuts.quick_actions(steps, self.settled, self.slots)

    def note_last_uses(self, slots: set[int]) -> None:
        """Have the large values in these slots freed, each by the last step that touches it."""
        waiting = self.large & slots
        for step in reversed(self.steps):
            if not waiting:
                return
            finished = waiting.intersection([*(each.slot for each in (*step.inputs, *step.outputs)), *step.guards])
            step.releases = tuple(finished)
            waiting -= finished

    # Steps

    def doubts(self, op: Operation, inputs: Sequence[Place]) -> tuple[list[int], Branches]:
        """The slots that make this node dead if they are, and the branches that it therefore lies in."""
        doubtful = [place for place in inputs if place.branches]
        if op.control_inputs and op.kind is not CONTROL_TRIGGER:
            doubtful += [self.pulses[other] for other in op.control_inputs if other in self.pulses]
        if not doubtful:
            return [], ALWAYS
        return list({place.slot: None for place in doubtful}), ALWAYS.union(*(place.branches for place in doubtful))

    def record(
        self,
        op: Operation,
        device: Device,
        inputs: Sequence[Place],
        outputs: Sequence[Place],
        action: Action | None,
        guards: Sequence[int] = (),
        branches: Branches = ALWAYS,
    ) -> None:
        """Append the node's step. With guards, its outputs must be slots of its own."""
        for tensor, place in zip(op.outputs, outputs, strict=True):
            if tensor not in self.fed:
                self.places[tensor] = place
        if guards:
            pulse = self.pulses[op] = Place(self.new_slot(), device, False, branches)
            action = actions.guarded(action, guards, [place.slot for place in outputs], pulse.slot)
        self.steps.append(Step(op, device, inputs, outputs, action, guards))

    def add_forward(self, op: Operation, inputs: Sequence[Place], device: Device) -> None:
        """A node that gives its input. It shares that slot, unless a control edge can make it dead."""
        source = inputs[0]
        guards, branches = self.doubts(op, inputs)
        if branches == source.branches:
            self.record(op, device, inputs, [source], None)
            if branches:
                self.pulses[op], self.steps[-1].guards = source, guards
            return
        target = self.new_place(op.outputs[0], device, branches, source.is_cell)
        self.record(op, device, inputs, [target], actions.move(source, target), guards, branches)

    def _add_source(self, op: Operation, device: Device) -> None:
        is_cell = op.op_def.role == "variable"
        source = Place(self.new_slot(self.session.cell(op)), device, True) if is_cell else self._constant(op, device)
        guards, branches = self.doubts(op, ()) if op.control_inputs else ((), ALWAYS)
        target = Place(self.new_slot(), device, is_cell, branches) if guards else source
        self.record(op, device, (), [target], actions.move(source, target) if guards else None, guards, branches)

    def _add_switch(self, op: Operation, device: Device) -> None:
        data, predicate = inputs = [self.on(op.inputs[0], device), self.on(op.inputs[1], self.host)]
        guards, branches = self.doubts(op, inputs)
        # Two reads of a variable may differ, so only a plain value names its branches.
        choice = self.new_slot() if predicate.is_cell else predicate.slot
        sides = [self.new_place(op.outputs[n], device, branches | {(choice, n)}, data.is_cell) for n in (0, 1)]
        action = actions.switch(data, predicate, sides[0].slot, sides[1].slot)
        self.record(op, device, inputs, sides, action, guards, branches)

    def _add_merge(self, op: Operation, device: Device) -> None:
        if any(tensor not in self.places for tensor in op.inputs):
            raise malformed(op, "is the head of a loop, and has no Enter")
        inputs = [self.on(tensor, device) for tensor in op.inputs]
        branches = _merged(inputs, self.new_slot())
        is_cell = op.outputs[0].dtype.is_ref and all(place.is_cell for place in inputs)
        output = self.new_place(op.outputs[0], device, branches, is_cell)
        which = self.new_place(op.outputs[1], device, branches)
        self.record(op, device, inputs, [output, which], actions.merge(inputs, output, which.slot))
        if branches:
            self.pulses[op] = which

    def _add_computation(self, op: Operation, device: Device) -> None:
        op_def, on_host = op.op_def, host_input_numbers(op)
        inputs = [self._input(op, tensor, device, n in on_host) for n, tensor in enumerate(op.inputs)]
        guards, branches = self.doubts(op, inputs)
        outputs = [self.new_place(tensor, device, branches, tensor.dtype.is_ref) for tensor in op.outputs]
        for tensor, place in zip(op.outputs, outputs, strict=True):
            if place.slot in self.large and device.device_type.endswith("CPU"):
                check_memory(op, tensor.dtype, tensor.shape)
        kernel = device.kernel(op, self.session.state(op) if op_def.stateful else {})
        if op_def.elementwise:
            kernel = with_broadcast_check(op, kernel)
        elif not op.kind.measures and not op_def.uses_handle:
            varying = [n for n in on_host if inputs[n].is_cell or self.slots[inputs[n].slot] is None]
            kernel = with_size_checks(op, kernel, varying)
        if op.outputs and op.outputs[0].dtype is dtypes.string and op_def.has_one_output:
            kernel = _giving_strings(kernel)
        given = self._with_refs_unread(op, inputs) if op_def.takes_ref else inputs
        if op_def.has_one_output:
            action = actions.compute(kernel, given, outputs[0].slot)
        else:
            action = actions.compute_several(kernel, given, [place.slot for place in outputs])
        if not guards and shortcuts.settles(op, inputs, self.settled):
            self.settled.update(place.slot for place in outputs)
        elif op_def.may_pass_on and device.is_host and not inputs[0].is_cell and self._is_worked_out(inputs[1]):
            action = shortcuts.passing_on(action, inputs[0].slot, inputs[1].slot, outputs[0].slot)
        is_idle = op.kind is NO_OP or op.kind is CONTROL_TRIGGER
        self.record(op, device, inputs, outputs, None if is_idle else action, guards, branches)

    def _is_worked_out(self, place: Place) -> bool:
        """Whether the value is settled, but no constant."""
        return place.slot in self.settled and self.slots[place.slot] is None

    def _input(self, op: Operation, tensor: Tensor, device: Device, is_host_input: bool) -> Place:
        if op.kind.measures and not self.places[tensor].device.is_host:
            return self.places[tensor]
        return self.on(tensor, self.host if is_host_input and not device.is_host else device)

    def _with_refs_unread(self, op: Operation, inputs: Sequence[Place]) -> list[Place]:
        """The inputs as the action should pass them: a ``ref`` argument gets the cell itself."""
        given = []
        for tensor, argument, place in zip(op.inputs, op.op_def.input_arguments(op.attrs), inputs, strict=True):
            if argument.is_ref and not place.is_cell:
                raise failures.not_a_cell(op, tensor)
            given.append(place._replace(is_cell=False) if argument.is_ref else place)
        return given


def _merged(inputs: Sequence[Place], fresh: int) -> Branches:
    """The branches that a Merge lies in. The two sides of one predicate cancel out."""
    if any(not place.branches for place in inputs):
        return ALWAYS
    shared = inputs[0].branches.intersection(*(place.branches for place in inputs))
    own = [place.branches - shared for place in inputs]
    sides = {next(iter(each)) for each in own if len(each) == 1}
    return shared if any((choice, 1 - side) in sides for choice, side in sides) else shared | {(fresh, 1)}


def _giving_strings(kernel: Callable[..., Any]) -> Callable[..., Any]:
    """NumPy hands out the lone element of an object array bare, and later kernels need an array."""
    return lambda *inputs: np.asarray(kernel(*inputs), object)
