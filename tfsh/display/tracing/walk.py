"""Where a student stands in a recorded run, and which boxes of its drawing are open. This is data, with no screen."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from tfsh.display.diagram.boxes import Box
from tfsh.display.diagram.drawing import Drawing, fitting_level
from tfsh.display.diagram.folding import Level
from tfsh.display.tracing.listing import TraceView
from tfsh.display.tracing.record import FLAWS, Seen, StepEvent, output_tensors
from tfsh.display.tracing.selection import names_of
from tfsh.graph.nodes import Tensor
from tfsh.runtime.steps import DEAD

_ALL_OPEN_UP_TO = 40  # nodes


class Walk:
    """`position` is the index of the event that has just happened. A shut box is passed in one move."""

    def __init__(self, view: TraceView) -> None:
        self.fed = view.recording.fed
        self.first = view.recording.first
        self.events = view.recording.events
        self.opened = list(view.opened)
        self._ops = sorted({*view.plan.operations, *(tensor.op for tensor in self.fed)}, key=lambda op: op.id)
        steps = view.plan.all_steps() if view.has_devices else ()
        self._devices = {step.op: step.device.short_name for step in steps if step.kind == "op"}
        self._devices.update((t.op, at.device.short_name) for t, at in view.plan.feeds.items() if view.has_devices)
        self._everything = view.everything or len(self._ops) <= _ALL_OPEN_UP_TO
        # The screen scrolls, so layers need not share a box as they do on a page.
        self._level = min(fitting_level(self._ops, self._devices, self._everything), Level.LAYERS)
        self._fold()
        self.position = self.stops[0]

    @property
    def event(self) -> StepEvent:
        return self.events[self.position]

    @property
    def box(self) -> Box:
        return self.box_for(self.event)

    def box_for(self, event: StepEvent) -> Box:
        step = event.step
        copy = step.tensor is not None and self.drawing.diagram.transfers.get((step.tensor, step.device.short_name))
        return copy or self.box_of[step.op]

    def open_only(self, names: Iterable[str]) -> None:
        self.opened = list(names)
        self._fold()

    def move(self, moves: int) -> None:
        """Forward, or backward for a number below 0."""
        if moves > 0:
            ahead = [stop for stop in self.stops if stop > self.position][:moves]
        else:
            ahead = [stop for stop in reversed(self.stops) if stop < self.position][:-moves]
        self.position = ahead[-1] if ahead else self.position

    def go_in(self) -> bool:
        """Open this box, and go back to the first of the steps that it has just made."""
        box = self.box
        if not box.is_folded:
            return False
        start = self.position
        while start and self.box_for(self.events[start - 1]) is box:
            start -= 1
        inside = set(box.ops)
        self.opened.append(self.event.step.op.name if box.opens in self.opened else box.opens)
        self._fold()
        stops = (stop for stop in self.stops if stop >= start and self.events[stop].step.op in inside)
        self.position = next(stops, self.position)
        return True

    def go_out(self) -> bool:
        """Shut the box around this step, and go on to its end."""
        size, before = len(self.box.ops), self.opened
        # The newest name that keeps this node apart goes, with any others that do.
        for kept in reversed(range(len(before))):
            self.opened = before[:kept]
            self._fold()
            if self.box.is_folded and len(self.box.ops) > size:
                own = [stop for stop in self.stops if stop >= self.position and self._boxes[stop] is self.box]
                self.position = own[0] if own else self.position
                return True
        self.opened = before
        self._fold()
        return False

    def go_to(self, name: str) -> bool:
        """Go on to the next step of the node of this name, from the start again if need be."""
        named = {op for op in self._ops if name in names_of(op)}
        order = [*range(self.position + 1, len(self.events)), *range(self.position + 1)]
        return self._go(order, lambda event: event.step.op in named)

    def go_to_flaw(self) -> bool:
        """Go to the first nan. From there, or if there is none, go to the first inf, which is often its cause."""
        numbers = [self.first[word].number for word in FLAWS if word in self.first]
        wanted = [number for number in numbers if number != self.event.number][:1] or numbers
        return self._go(range(len(self.events)), lambda event: event.number in wanted)

    def names(self) -> list[str]:
        ops = dict.fromkeys([*(tensor.op for tensor in self.fed), *(event.step.op for event in self.events)])
        return list(dict.fromkeys(name for op in ops for name in names_of(op) if ":" not in name))

    def known(self) -> dict[Tensor, Seen]:
        """Each tensor's newest value so far, with the newest of all last."""
        known = dict(self.fed)
        for event in self.events[: self.position + 1]:
            for tensor, value in news(event):
                known.pop(tensor, None)
                known[tensor] = value
        return known

    def values_named(self, name: str) -> list[tuple[Tensor, Seen]]:
        """The newest values, so far, of a node or a tensor. With no name, those of this step."""
        if not name:
            return list(zip(output_tensors(self.event), self.event.outputs or (), strict=False))
        known = self.known().items()
        named = [pair for pair in known if name in (pair[0].alias, pair[0].name)]
        return named or [pair for pair in known if name in names_of(pair[0].op)]

    def _go(self, order: Iterable[int], is_wanted: Callable[[StepEvent], bool]) -> bool:
        found = next((index for index in order if is_wanted(self.events[index])), None)
        if found is not None:
            self.position = found
            if self.box.is_folded:
                self.opened.append(self.event.step.op.name)
                self._fold()
        return found is not None

    def _fold(self) -> None:
        self.drawing = Drawing(self._ops, self._devices, self.opened, self._everything, self._level)
        self.box_of = {op: box for box in self.drawing.diagram.boxes for op in box.ops}
        self._boxes = [self.box_for(event) for event in self.events]
        last = len(self.events) - 1
        working = [index for index in range(last + 1) if index == last or self.is_work(index)]
        self.stops = [
            index
            for index, following in zip(working, [*working[1:], None], strict=True)
            if following is None or not self._boxes[index].is_folded or self._boxes[following] is not self._boxes[index]
        ]

    def is_work(self, index: int) -> bool:
        """A constant or a variable's read is no step worth a key, unless it has a box to itself."""
        op, box = self.events[index].step.op, self._boxes[index]
        variable = op.outputs[0].variable if op.outputs else None
        if op.op_def.role == "variable":
            return not box.is_folded
        return len(box.ops) <= 1 or not (op.op_def.role == "constant" or (variable and variable.read.op is op))


def news(event: StepEvent) -> list[tuple[Tensor, Seen]]:
    """The values that a step makes known. An update also gives its variable a new one."""
    op = event.step.op
    if event.step.tensor is not None or not event.outputs:
        return []
    pairs = list(zip(op.outputs, event.outputs, strict=True))
    if op.op_def.role == "switch" and event.ran:
        return [(tensor, value) for tensor, value in pairs if value is not DEAD]
    if event.ran and op.op_def.role == "compute" and op.outputs[0].dtype.is_ref and op.inputs[0].variable:
        pairs.append((op.inputs[0].variable.ref, event.outputs[0]))
    return pairs
