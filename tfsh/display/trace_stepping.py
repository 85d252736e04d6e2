"""A recorded run, a step at a time: where the student stands, and what the screen shows there.

Nothing here reads a key. `tfsh.shell.stepper` does that.
"""

from __future__ import annotations

from collections import defaultdict

from tfsh.display.brief import brief_value, shell_name, short_name
from tfsh.display.diagram.boxes import Box
from tfsh.display.diagram.canvas import SLOT, Canvas, Mark
from tfsh.display.diagram.drawing import Drawing
from tfsh.display.table import Cell, Column, Table
from tfsh.display.trace import TraceView, input_tensors, output_tensors, type_text, value_cell
from tfsh.display.trace_record import Event, Seen, Value
from tfsh.display.view import DEVICE, FED, NAME, OP, QUIET, TYPE, WRONG, Line, escape, wrap
from tfsh.graph.nodes import Operation, Tensor
from tfsh.runtime.steps import DEAD

_ALL_OPEN_UP_TO = 40  # nodes
_VALUE_IN_BOX = 20  # columns
_MOST_DETAILS = 5
_CURRENT = "bold yellow"


class Stepping:
    """`position` is the index of the event that has just happened."""

    def __init__(self, view: TraceView) -> None:
        self.fed = view.recording.fed
        self.events = view.recording.events
        self.position = 0
        ops = sorted({*view.plan.operations, *(tensor.op for tensor in self.fed)}, key=lambda op: op.id)
        steps = view.plan.all_steps() if view.has_devices else ()
        devices = {step.op: step.device.short_name for step in steps if step.kind == "op"}
        devices.update((t.op, place.device.short_name) for t, place in view.plan.feeds.items() if view.has_devices)
        self._drawing = Drawing(ops, devices, everything=len(ops) <= _ALL_OPEN_UP_TO)
        self._box_of = {op: box for box in self._drawing.diagram.boxes for op in box.ops}
        self._canvas: tuple[int, Canvas] | None = None
        self._make_room_for_values()

    @property
    def event(self) -> Event:
        return self.events[self.position]

    # Moving

    def move(self, steps: int) -> None:
        self.position = max(0, min(self.position + steps, len(self.events) - 1))

    def go_to(self, name: str) -> bool:
        """Go on to the next step of the node of this name, from the start again if need be."""
        order = [*range(self.position + 1, len(self.events)), *range(self.position + 1)]
        found = next((index for index in order if name in _names_of(self.events[index].step.op)), None)
        self.position = self.position if found is None else found
        return found is not None

    def names(self) -> list[str]:
        ops = dict.fromkeys([*(tensor.op for tensor in self.fed), *(event.step.op for event in self.events)])
        return [name for op in ops for name in _names_of(op) if ":" not in name]

    def values_named(self, name: str) -> list[tuple[Tensor, Seen]]:
        """The newest values, so far, of a node or a tensor. With no name, those of this step."""
        if not name:
            return list(zip(output_tensors(self.event), self.event.outputs or (), strict=False))
        known = dict(self.fed)
        for event in self.events[: self.position + 1]:
            known.update(_news(event))
        named = [pair for pair in known.items() if name in (pair[0].alias, pair[0].name)]
        return named or [pair for pair in known.items() if name in _names_of(pair[0].op)]

    # The screen

    def heading(self) -> Line:
        event = self.event
        line: Line = [(f" step {event.number:,} of {self.events[-1].number:,}", NAME)]
        if event.turn:
            line.append((f", in turn {event.turn:,} of a loop", ""))
        if self.position and (skipped := event.number - self.events[self.position - 1].number - 1):
            line.append((f" ({skipped:,} steps were not kept)", QUIET))
        return line

    def picture(self, width: int, height: int) -> tuple[list[Line], int]:
        """The drawing, and the line from which a window of this height shows this step's box and its inputs."""
        if self._canvas is None or self._canvas[0] != width:
            self._canvas = width, Canvas(self._drawing.layout(width))
        canvas = self._canvas[1]
        start = canvas.tops[self._box_for(self.event)] - max(0, min(height - 7, height * 3 // 5))
        return [[(" ", ""), *line] for line in canvas.lines(self._marks())], start

    def details(self, width: int) -> list[Line]:
        """This step: its node, what it took, and what it gave."""
        event, op = self.event, self.event.step.op
        head: Line = [(f" {shell_name(op)} ".rstrip() + " ", NAME), (op.type, OP), (f" {escape(op.name)}", "")]
        if event.step.tensor is not None:
            route = f"{event.step.inputs[0].device.short_name} → {event.step.device.short_name}"
            head = [(" Send → Recv ", DEVICE), (route, "")]
        if not event.ran:
            head.append(
                ("  failed here", WRONG) if event.outputs is None else ("  dead: its branch was not taken", QUIET)
            )
        taken = [("in", *pair) for pair in zip(input_tensors(event), event.inputs, strict=False)]
        given = [("out", *pair) for pair in zip(output_tensors(event), event.outputs or (), strict=False)]
        given = given[: 1 if op.op_def.role == "merge" else 2]
        rows: list[list[Cell]] = [
            [side, short_name(tensor), type_text(tensor, value), value_cell(value)]
            for side, tensor, value in [*taken[: _MOST_DETAILS - len(given)], *given]
        ]
        columns = [Column("", QUIET), Column(""), Column("", TYPE, least=16), Column("", least=20)]
        return [*wrap(head, width, 3), *Table(columns, rows, indent=3).lines(width)]

    def _box_for(self, event: Event) -> Box:
        step = event.step
        if step.tensor is None:
            return self._box_of[step.op]
        copy = self._drawing.diagram.transfers.get((step.tensor, step.device.short_name))
        return copy or self._box_of[step.op]

    def _make_room_for_values(self) -> None:
        widths: defaultdict[Box, int] = defaultdict(int)
        for tensor, value in [*self.fed.items(), *(pair for event in self.events for pair in _news(event))]:
            if box := self._showing(tensor):
                widths[box] = max(widths[box], len(_in_box(value)))
        for box, width in widths.items():
            box.caption.append([("_" * width, SLOT)])

    def _showing(self, tensor: Tensor) -> Box | None:
        """The box with a line for this tensor's value. A constant's caption has it already."""
        box = self._box_of.get(tensor.op)
        if box is None or box.is_folded or (tensor.op.op_def.role == "constant" and tensor not in self.fed):
            return None
        return box if not tensor.value_index or tensor.op.op_def.role == "switch" else None

    def _marks(self) -> dict[Box, Mark]:
        marks = dict.fromkeys(self._drawing.diagram.boxes, Mark("", QUIET))
        marks.update((self._box_of[tensor.op], Mark("✓", FED)) for tensor in self.fed)
        known = dict(self.fed)
        for event in self.events[: self.position + 1]:
            marks[self._box_for(event)] = Mark("✓", TYPE) if event.ran else Mark("✗", QUIET)
            for tensor, value in _news(event):
                known.pop(tensor, None)  # the newest comes last
                known[tensor] = value
        marks[self._box_for(self.event)] = Mark("▶", WRONG if self.event.outputs is None else _CURRENT, heavy=True)
        for tensor, value in known.items():
            if box := self._showing(tensor):
                marks[box] = marks[box]._replace(value=_in_box(value))
        return marks


def _news(event: Event) -> list[tuple[Tensor, Seen]]:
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


def _in_box(value: Seen) -> str:
    return brief_value(value.array, _VALUE_IN_BOX) if isinstance(value, Value) else repr(value)


def _names_of(op: Operation) -> list[str]:
    variable = op.outputs[0].variable if op.outputs else None
    names = [op.alias, variable.alias if variable and variable.op is op else "", op.name]
    names += [name for tensor in op.outputs for name in (tensor.alias, tensor.name)]
    return [name for name in dict.fromkeys(names) if name]
