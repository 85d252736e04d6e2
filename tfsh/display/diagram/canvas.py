"""Paint a layout in characters.

Wires join only at a tee. Where two cross, the upright one is drawn whole and the other passes behind it.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from tfsh.display.diagram.boxes import Box
from tfsh.display.diagram.layout import Layout
from tfsh.display.diagram.routing import Run, route
from tfsh.display.diagram.tiles import Net, Port, Tile
from tfsh.display.view import DEVICE, FED, NAME, OP, QUIET, TYPE, VARIABLE, Line, Piece, columns

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
# Indexed by the sum of the directions in which the wire leaves a cell.
_WIRES = {"data": " │││─╯╮┤─╰╭├─┴┬┼", "control": " ╎╎╎╌╯╮┤╌╰╭├╌┴┬┼", "climbing": " ┃┃┃━┛┓┫━┗┏┣━┻┳╋"}
_WIRE_STYLES = {"data": "", "control": DEVICE, "climbing": VARIABLE}
_BORDER_STYLES = {"placeholder": FED, "variable": VARIABLE, "transfer": DEVICE}
# Four corners, the two sides, and where a wire leaves downward and upward.
_PLAIN, _ROUND, _DOUBLE, _HEAVY = "┌┐└┘─│┬┴", "╭╮╰╯─│┬┴", "╔╗╚╝═║╤╧", "┏┓┗┛━┃┯┷"

SLOT = "slot"


class Mark(NamedTuple):
    """How a stepper sets a box apart: a sign in its corner, and the style of its border or of all of it."""

    sign: str
    style: str
    heavy: bool = False
    value: str = ""  # for the line of its caption whose style is SLOT


class Canvas:
    """A layout as a grid of characters. `tops` gives the line on which each box begins."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.tops: dict[Box, int] = {}
        self._wires: dict[tuple[int, int], dict[Net, int]] = {}
        self._labels: list[tuple[int, Port]] = []
        self.height = 0
        for row in layout.rows:
            self._add_row(row)

    def _add_row(self, row: list[Tile]) -> None:
        top = self.height
        outputs = [port for tile in row for port in tile.bottom]
        below = top + max(tile.height + any(port.label for port in tile.bottom) for tile in row)
        self.tops.update((tile.box, top) for tile in row if tile.box)
        runs = []
        for port in outputs:
            start = top + port.tile.height if port.tile.box else top
            if port.label:
                self._labels.append((start, port))
            if port.wired:
                self._upright(port.net, port.x, start - 1, below)
                runs.append(Run(port.net, port.x, [end.x for end in self.layout.links[port]]))
        tracks = route(runs)
        # A straight control edge needs a line of its own, or its dashes would not show.
        self.height = below + max(tracks, any(run.net.style != "data" for run in runs))
        for run in runs:
            self._add_run(run, below)

    def _add_run(self, run: Run, top: int) -> None:
        y = top + max(run.track, 0)
        self._upright(run.net, run.start, top + run.first_track.track if run.first_track else top, y)
        for x in range(run.left, run.right):
            self._join(run.net, x, y, _RIGHT)
            self._join(run.net, x + 1, y, _LEFT)
        for x in () if run.passes_on else run.ends:
            self._upright(run.net, x, y, self.height)

    def _upright(self, net: Net, x: int, top: int, bottom: int) -> None:
        for y in range(top, bottom):
            self._join(net, x, y, _DOWN)
            self._join(net, x, y + 1, _UP)

    def _join(self, net: Net, x: int, y: int, direction: int) -> None:
        cell = self._wires.setdefault((x, y), {})
        cell[net] = cell.get(net, 0) | direction

    def lines(self, marks: Mapping[Box, Mark] | None = None) -> list[Line]:
        grid = _Grid(self.layout.width + 1, self.height)
        for (x, y), nets in self._wires.items():
            net = max(nets, key=lambda net: nets[net] & _UP)
            grid.write(x, y, [(_WIRES[net.style][nets[net]], _WIRE_STYLES[net.style])])
        for y, port in self._labels:
            grid.write(port.x - columns(port.label) // 2, y, [(port.label, TYPE)])
        for tile in (tile for row in self.layout.rows for tile in row):
            if tile.box:
                _paint_box(grid, tile, tile.box, self.tops[tile.box], (marks or {}).get(tile.box))
        return grid.lines()


def _paint_box(grid: _Grid, tile: Tile, box: Box, top: int, mark: Mark | None) -> None:
    border = _DOUBLE if box.is_folded else _ROUND if box.kind in ("placeholder", "transfer") else _PLAIN
    border = _HEAVY if mark and mark.heavy else border
    top_left, top_right, bottom_left, bottom_right, level, side, down, up = tuple(border)
    style = mark.style if mark else OP if box.is_folded else _BORDER_STYLES.get(box.kind, QUIET)
    inner, bottom = tile.width - 2, top + tile.height - 1
    grid.write(tile.x, top, [((mark.sign if mark and mark.sign else top_left) + level * inner + top_right, style)])
    grid.write(tile.x, bottom, [(bottom_left + level * inner + bottom_right, style)])
    for y, line in enumerate(tile.text, top + 1):
        grid.write(tile.x, y, [(side + " " * inner + side, style)])
        if mark and line[-1][1] == SLOT:
            line = [(mark.value, NAME)]
        grid.write(tile.x + 2, y, [(text, QUIET) for text, _ in line] if style == QUIET and mark else line)
    for port in tile.top:
        sign = up if port.net.climbing else "▽" if port.net.style == "control" else "▼"
        grid.write(port.x, top, [(sign, style if port.net.climbing else _WIRE_STYLES[port.net.style])])
    for port in tile.bottom:
        if port.net.climbing:
            grid.write(port.x, bottom, [("△" if port.net.style == "control" else "▲", _WIRE_STYLES[port.net.style])])
        elif port.wired:
            grid.write(port.x, bottom, [(down, style)])


class _Grid:
    """Cells of one column each. A wide character leaves the cell after it empty."""

    def __init__(self, width: int, height: int) -> None:
        self.cells: list[list[Piece]] = [[(" ", "")] * width for _ in range(height)]

    def write(self, x: int, y: int, line: Line) -> None:
        row = self.cells[y]
        for text, style in line:
            for character in text:
                size = columns(character)
                if size:
                    row[x : x + size] = [(character, style), ("", style)][:size]
                else:
                    row[x - 1] = (row[x - 1][0] + character, style)
                x += size

    def lines(self) -> list[Line]:
        lines = []
        for row in self.cells:
            while row and row[-1] == (" ", ""):
                row.pop()
            lines.append(
                [("".join(text for text, _ in run), style) for style, run in groupby(row, lambda cell: cell[1])]
            )
        return lines
