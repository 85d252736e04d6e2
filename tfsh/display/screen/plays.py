"""What plays on a drawing: nothing for `draw`, a recorded run for `step`, and a story for `backprop`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfsh.display.diagram.boxes import Box
from tfsh.display.diagram.drawing import Drawing, fitting_level
from tfsh.display.diagram.folding import Level
from tfsh.display.learning.backprop import Story
from tfsh.display.learning.backprop_text import row_lines, value_line
from tfsh.display.tracing.listing import TraceView
from tfsh.display.tracing.record import Seen
from tfsh.display.tracing.stepping import Stepping, text_in_box
from tfsh.display.tracing.walk import news
from tfsh.display.view import HEADING, QUIET, Line, text_of
from tfsh.graph.nodes import Tensor


class BoxChange(NamedTuple):
    """A change to a box: its state (done, dead or back), one of its lines of values, or both."""

    box: Box
    state: str = ""
    value: str | None = None
    line: int = 0


class SliderStop(NamedTuple):
    """A place of the slider. `time` means the same whichever boxes are open."""

    time: int
    box: Box
    marks: list[BoxChange]  # since the stop before
    is_flaw: bool = False


class Play:
    """`drawing` and `stops` are for the boxes that were opened last."""

    def __init__(self, drawing: Drawing) -> None:
        self.drawing = drawing

    def open_only(self, names: Sequence[str]) -> None:
        self.drawing = self.drawing.opening(names)

    def stops(self) -> Iterator[SliderStop]:
        return iter(())

    def words(self, time: int, width: int) -> list[Line]:
        """What stands below the drawing at a stop."""
        raise NotImplementedError


class Steps(Play):
    def __init__(self, view: TraceView) -> None:
        self._walk = Stepping(view)
        self._details: dict[int, list[Line]] = {}  # Large values are slow to measure.
        super().__init__(self._walk.drawing)

    def open_only(self, names: Sequence[str]) -> None:
        self._walk.open_only(names)
        self.drawing = self._walk.drawing

    def stops(self) -> Iterator[SliderStop]:
        walk, stops = self._walk, set(self._walk.stops)
        flaws = {event.number for event in walk.first.values()}
        marks = [BoxChange(walk.box_of[tensor.op], "done") for tensor in walk.fed] + self._values(
            list(walk.fed.items())
        )
        for time, event in enumerate(walk.events):
            box, is_flaw = walk.box_for(event), event.number in flaws or event.outputs is None
            marks += [BoxChange(box, "done" if event.ran else "dead")] * walk.is_work(time) + self._values(news(event))
            if time in stops or is_flaw:
                yield SliderStop(time, box, marks, is_flaw)
                marks = []

    def _values(self, known: list[tuple[Tensor, Seen]]) -> list[BoxChange]:
        return [BoxChange(box, value=text_in_box(value)) for x, value in known if (box := self._walk.box_showing(x))]

    def words(self, time: int, width: int) -> list[Line]:
        self._walk.position = time
        if time not in self._details:
            self._details[time] = self._walk.details(width)
        return [self._walk.heading(), *self._details[time]]


class Backprop(Play):
    def __init__(self, story: Story) -> None:
        self._rows, self._turn = [*story.forward, *story.backward], len(story.forward)
        ops = sorted({*story.ops, *(row.tensor.op for row in self._rows)}, key=lambda op: op.id)
        super().__init__(Drawing(ops, level=min(fitting_level(ops), Level.LAYERS)))

    def stops(self) -> Iterator[SliderStop]:
        box_of = {op: box for box in self.drawing.diagram.boxes for op in box.ops}
        # A shut box shows the value and the gradient of its last result.
        results = {box_of[row.tensor.op]: row.tensor for row in self._rows[: self._turn]}
        # A box with no row of its own has run by the time that a later node has.
        untold = [box for box in self.drawing.diagram.boxes if box not in results]
        untold.sort(key=lambda box: box.ops[0].id, reverse=True)
        for time, row in enumerate(self._rows):
            marks = []
            while untold and untold[-1].ops[0].id <= row.tensor.op.id:
                marks.append(BoxChange(untold.pop(), "done"))
            box, is_back = box_of[row.tensor.op], time >= self._turn
            is_shown = results.get(box, row.tensor) is row.tensor
            value = "grad " * is_back + text_of(value_line(row.value)) if is_shown else None
            marks.append(BoxChange(box, "back" if is_back else "done", value, int(is_back)))
            yield SliderStop(time, box, marks, bool(row.remark))

    def words(self, time: int, width: int) -> list[Line]:
        is_back = time >= self._turn
        number, count = (time - self._turn, len(self._rows) - self._turn) if is_back else (time, self._turn)
        heading = [(" backward" if is_back else " forward", HEADING), (f", {number + 1:,} of {count:,}", QUIET)]
        return [heading, *row_lines(self._rows[time], 0, 0, width)]
