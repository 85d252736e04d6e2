"""The view that `draw` gives: a diagram, and a key to the signs that it uses."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from tfsh.display.diagram.boxes import Diagram, connect
from tfsh.display.diagram.canvas import Canvas
from tfsh.display.diagram.folding import fold
from tfsh.display.diagram.layout import Layout, lay_out
from tfsh.display.view import DEVICE, OP, QUIET, VARIABLE, Line, View, escape, wrap
from tfsh.graph.nodes import Operation

_NARROWEST = 40
_WIDEST = 160  # beyond this the eye loses a wire


class Drawing(View):
    def __init__(
        self,
        ops: Sequence[Operation],
        devices: Mapping[Operation, str] | None = None,
        opened: Collection[str] = (),
        everything: bool = False,
    ) -> None:
        self.diagram: Diagram = connect(fold(ops, opened, everything), devices or {})

    def layout(self, width: int) -> Layout:
        # One column is the margin, and a wire that must sidestep may take one more.
        return lay_out(self.diagram, min(max(width, _NARROWEST), _WIDEST) - 2)

    def lines(self, width: int) -> list[Line]:
        layout = self.layout(width)
        key = [part for line in self._key(layout) for part in wrap(line, width - 1, 4)]
        return [[(" ", ""), *line] for line in [*Canvas(layout).lines(), *([[], *key] if key else [])]]

    def _key(self, layout: Layout) -> list[Line]:
        nets = [port.net for row in layout.rows for tile in row for port in tile.top]
        climbing = [net.climbing for net in nets if net.climbing]
        scopes = [box for box in self.diagram.boxes if box.kind == "scope"]
        stretches = [box for box in self.diagram.boxes if box.kind == "stretch"]
        entries = []
        if any(net.style == "control" for net in nets):
            entries.append(("╌╌▽", DEVICE, "a control edge: wait for that node, and take no value from it"))
        if any(edge.loops for edge in climbing):
            entries.append(("━━▲", VARIABLE, "carries a value back up, into the loop's next turn"))
        if any(not edge.loops and not edge.is_control for edge in climbing):
            entries.append(("━━▲", VARIABLE, "runs upward, since a fold holds both earlier and later nodes"))
        if layout.named:
            entries.append(("← →", "", "a long edge is not drawn: ← names its source, and → its target"))
        if scopes:
            entries.append(("╔═╗", OP, f'a folded scope: add open="{scopes[0].title[:-1]}" to look inside'))
        if stretches:
            ops = [op for op in stretches[0].ops if op.inputs] or stretches[0].ops
            middle = escape(ops[len(ops) // 2].name)
            entries.append(("╔═╗", OP, f'too many nodes to draw: add open="{middle}" to see those around one'))
        return [[(sign, style), (" " + text, QUIET)] for sign, style, text in entries]
