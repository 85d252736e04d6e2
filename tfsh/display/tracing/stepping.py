"""What the screen of `step` shows at a place in a walk. Nothing here reads a key: `tfsh.shell.stepper` does that."""

from __future__ import annotations

from collections import defaultdict

from tfsh.display.brief import brief_value, shell_name
from tfsh.display.diagram.boxes import Box
from tfsh.display.diagram.canvas import SLOT, Canvas, Mark
from tfsh.display.diagram.drawing import Drawing
from tfsh.display.learning.names import gradient_name
from tfsh.display.table import Cell, Column, Table
from tfsh.display.tracing.cells import name_cell, tensor_name, type_text, value_cell
from tfsh.display.tracing.measures import is_large
from tfsh.display.tracing.record import Seen, Value, input_tensors, output_tensors
from tfsh.display.tracing.walk import Walk, news
from tfsh.display.view import DEVICE, FED, NAME, OP, QUIET, TYPE, WRONG, Line, escape, wrap
from tfsh.graph.nodes import Tensor

_VALUE_IN_BOX = 20  # columns
_MOST_DETAILS = 5
_CURRENT = "bold yellow"


class Stepping(Walk):
    _painted: tuple[Drawing, int, Canvas] | None = None

    def heading(self) -> Line:
        event = self.event
        line: Line = [(f" step {event.number:,} of {self.events[-1].number:,}", NAME)]
        if event.turn:
            line.append((f", in turn {event.turn:,} of a loop", ""))
        if self.position and (skipped := event.number - self.events[self.position - 1].number - 1):
            line.append((f" ({skipped:,} steps were not kept)", QUIET))
        flaws = [f"the first {flaw}" for flaw, first in self.first.items() if first.number == event.number]
        if flaws:
            line.append((": " + " and ".join(flaws), WRONG))
        elif self.box.is_folded:
            line.append(("; i goes into this box", QUIET))
        return line

    def picture(self, width: int, height: int) -> tuple[list[Line], int]:
        """The drawing, and the line from which a window of this height shows this step's box and its inputs."""
        if self._painted is None or self._painted[0] is not self.drawing:
            self._make_room_for_values()
        if self._painted is None or self._painted[:2] != (self.drawing, width):
            self._painted = self.drawing, width, Canvas(self.drawing.layout(width))
        canvas = self._painted[2]
        start = canvas.tops[self.box] - max(0, min(height - 7, height * 3 // 5))
        return [[(" ", ""), *line] for line in canvas.lines(self._marks())], start

    def details(self, width: int) -> list[Line]:
        """This step: its node, what it took, and what it gave."""
        event, op = self.event, self.event.step.op
        name = shell_name(op) or "".join(map(gradient_name, op.outputs[:1]))
        head: Line = [(f" {name} ".rstrip() + " ", NAME), (op.type, OP), (f" {escape(op.name)}", "")]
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
            [side, name_cell(tensor_name(tensor), ""), type_text(tensor, value), value_cell(value)]
            for side, tensor, value in [*taken[: _MOST_DETAILS - len(given)], *given]
        ]
        columns = [Column("", QUIET), Column("", least=14), Column("", TYPE, least=16), Column("", least=44)]
        return [*wrap(head, width, 3), *Table(columns, rows, indent=3).lines(width)]

    def _make_room_for_values(self) -> None:
        widths: defaultdict[Box, int] = defaultdict(int)
        for tensor, value in [*self.fed.items(), *(pair for event in self.events for pair in news(event))]:
            if box := self.box_showing(tensor):
                widths[box] = max(widths[box], len(text_in_box(value)))
        for box, width in widths.items():
            box.caption += [[("_" * width, SLOT)]] if width else []

    def box_showing(self, tensor: Tensor) -> Box | None:
        """The box with a line for this tensor's value. A constant's caption has it already."""
        box = self.box_of.get(tensor.op)
        if box is None or box.is_folded or (tensor.op.op_def.role == "constant" and tensor not in self.fed):
            return None
        return box if not tensor.value_index or tensor.op.op_def.role == "switch" else None

    def _marks(self) -> dict[Box, Mark]:
        marks = dict.fromkeys(self.drawing.diagram.boxes, Mark("", QUIET))
        marks.update((self.box_of[tensor.op], Mark("✓", FED)) for tensor in self.fed)
        for index, event in enumerate(self.events[: self.position + 1]):
            if self.is_work(index):
                marks[self.box_for(event)] = Mark("✓", TYPE) if event.ran else Mark("✗", QUIET)
        marks[self.box] = Mark("▶", WRONG if self.event.outputs is None else _CURRENT, heavy=True)
        for tensor, value in self.known().items():
            if box := self.box_showing(tensor):
                marks[box] = marks[box]._replace(value=text_in_box(value))
        return marks


def text_in_box(value: Seen) -> str:
    """The first few elements of a large value would say nothing. Its measures are below the drawing."""
    if not isinstance(value, Value):
        return repr(value)
    if is_large(value.array) or not value.whole:
        return " ".join(f"has {flaw}" for flaw in value.flaws[:1])
    return brief_value(value.array, _VALUE_IN_BOX)
