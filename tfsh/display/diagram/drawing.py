"""The view that `draw` gives: a diagram that is folded until it fits, and a key to the signs that it uses."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from tfsh.display.brief import some_of
from tfsh.display.diagram.boxes import Diagram, connect
from tfsh.display.diagram.canvas import Canvas
from tfsh.display.diagram.folding import Level, fold
from tfsh.display.diagram.layout import Layout, lay_out
from tfsh.display.view import DEVICE, OP, QUIET, VARIABLE, Line, View, escape, wrap
from tfsh.graph.nodes import Operation

FOLD_SIGN = "╔═╗"

_NARROWEST = 40
_WIDEST = 160  # beyond this the eye loses a wire
_USUAL_WIDTH = 80
_PROJECTOR = 22  # lines, between the command and the next prompt
_PAGE = 40


class Drawing(View):
    """Unless a level is given, it takes the one that suits the drawing with nothing opened. So opening a box leaves
    the others as they were. `left_out` names what the key should offer to bring back.
    """

    is_paged = True

    def __init__(
        self,
        ops: Sequence[Operation],
        devices: Mapping[Operation, str] | None = None,
        opened: Collection[str] = (),
        everything: bool = False,
        level: Level | None = None,
        left_out: Sequence[str] = (),
    ) -> None:
        self._ops, self._devices, self._everything = ops, devices, everything
        self.opened = opened
        self.left_out = left_out
        self.level = fitting_level(ops, devices, everything, left_out) if level is None else level
        groups = fold(ops, self.level, opened, everything)
        self.diagram: Diagram = connect(groups, devices or {}, slim=self.level > Level.ROOMY)

    def opening(self, names: Collection[str]) -> Drawing:
        """The same drawing, with these open instead."""
        return Drawing(self._ops, self._devices, names, self._everything, self.level, self.left_out)

    def layout(self, width: int) -> Layout:
        # One column is the margin, and a wire that must sidestep may take one more.
        return lay_out(self.diagram, min(max(width, _NARROWEST), _WIDEST) - 2)

    def lines(self, width: int) -> list[Line]:
        layout = self.layout(width)
        key = [part for line in self.key(layout) for part in wrap(line, width - 1, 4)]
        gap: list[Line] = [[]] if key and self.level == Level.ROOMY else []
        return [[(" ", ""), *line] for line in [*Canvas(layout).lines(), *gap, *key]]

    def key(self, layout: Layout) -> list[Line]:
        nets = [port.net for row in layout.rows for tile in row for port in tile.top]
        climbing = [net.climbing for net in nets if net.climbing]
        folds = {box.kind: escape(box.opens) for box in reversed(self.diagram.boxes) if box.is_folded}
        entries = []
        if any(net.style == "control" for net in nets):
            entries.append(("╌╌▽", DEVICE, "a control edge: wait for that node, and take no value from it"))
        if any(edge.loops for edge in climbing):
            entries.append(("━━▲", VARIABLE, "carries a value back up, into the loop's next turn"))
        if any(not edge.loops and not edge.is_control for edge in climbing):
            entries.append(("━━▲", VARIABLE, "runs upward, since a fold holds both earlier and later nodes"))
        if any(not edge.is_gathered for edge in layout.named):
            entries.append(("← →", "", "a long edge is not drawn: ← names its source, and → its target"))
        if "stretch" in folds:
            entries.append(
                (FOLD_SIGN, OP, f'too many nodes to draw: add open="{folds["stretch"]}" to see those around one')
            )
        elif "repeat" in folds:
            entries.append((FOLD_SIGN, OP, f'several nodes: add open="{folds["repeat"]}" to see one turn'))
        elif folds:
            name = folds.get("gradients") or next(reversed(folds.values()))
            entries.append((FOLD_SIGN, OP, f'several nodes: add open="{name}" to look inside'))
        if self.left_out:
            names = [escape(name) for name in self.left_out]
            entries.append(("   ", "", f'left out: {some_of(names, 3)}; add open="{names[0]}" to draw it'))
        return [[(sign, style), (" " + text, QUIET)] for sign, style, text in entries]


def fitting_level(
    ops: Sequence[Operation],
    devices: Mapping[Operation, str] | None = None,
    everything: bool = False,
    left_out: Sequence[str] = (),
) -> Level:
    """The fullest drawing that fits a projector, or else a page. Only a model has layers to fold for that."""
    heights: dict[Level, int] = {}

    def height(level: Level) -> int:
        if level not in heights:
            drawing = Drawing(ops, devices, (), everything, level, left_out)
            boxes = len(drawing.diagram.boxes)
            heights[level] = len(drawing.lines(_USUAL_WIDTH)) if boxes <= _PAGE else _PAGE * boxes
        return heights[level]

    if height(Level.SLIM) <= _PROJECTOR:
        return Level.ROOMY if height(Level.ROOMY) <= _PROJECTOR else Level.SLIM
    if height(Level.SLIM) <= _PAGE:
        return Level.CALLS if height(Level.CALLS) <= _PROJECTOR else Level.SLIM
    if everything or not any(op.op_def.role == "variable" and op.outputs[0].dtype.is_floating for op in ops):
        return Level.SLIM
    coarse = [Level.LAYERS, Level.CHAINS, Level.SCOPES]
    best = next((level for level in coarse if height(level) <= _PAGE), None) or min(coarse, key=height)
    return best if height(best) <= _PAGE + _PAGE // 2 else Level.ENDS  # which hides so much that it comes last
