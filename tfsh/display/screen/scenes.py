"""A drawing's scenes: itself, and what it becomes as its boxes open.

A saved notebook has no kernel to ask, so the scenes are laid out beforehand, outermost first, while a budget lasts.
"""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import Any

from tfsh.display.brief import shell_name, some_of
from tfsh.display.diagram.boxes import Box
from tfsh.display.diagram.canvas import SLOT
from tfsh.display.diagram.drawing import FOLD_SIGN
from tfsh.display.diagram.svg import to_svg
from tfsh.display.properties import node_table
from tfsh.display.screen.plays import BoxChange, Play, SliderStop
from tfsh.display.screen.text import in_small_type, preformatted
from tfsh.display.view import NAME, QUIET, Line, clip, columns, escape, wrap
from tfsh.graph.nodes import Operation
from tfsh.graph.wording import counted

_WIDEST_VALUE = 27  # A longer line would wrap in its box.
_MOST_STOPS = 400
_MOST_TYPES = 12
# For all scenes but the first. Folding takes time for each node, and a layout takes time and room for each box.
_MOST_SCENES, _MOST_NODES, _MOST_BOXES, _MOST_BOXES_IN_ONE = 24, 40_000, 700, 200


class Scene:
    """`svg` shows the values of the last stop, and has a `g` for each of `boxes`, in their order."""

    def __init__(self, play: Play, width: int) -> None:
        self.opened = list(play.drawing.opened)
        self.stops = _fewer(list(play.stops()))
        self.words = [play.words(stop.time, width) for stop in self.stops]
        values: defaultdict[Box, dict[int, list[str]]] = defaultdict(dict)
        for mark in (mark for stop in self.stops for mark in stop.marks if mark.value):
            values[mark.box].setdefault(mark.line, []).append(_fitted(mark.value))
        self.lines = {box: sorted(lines) for box, lines in values.items()}
        for box, lines in self.lines.items():
            box.caption += [[("_" * max(map(columns, values[box][line])), SLOT)] for line in lines]
        layout = play.drawing.layout(in_small_type(width))
        tiles = [(tile, tile.box) for row in layout.rows for tile in row if tile.box]
        for tile, box in tiles:
            last = (values[box][line][-1] for line in self.lines.get(box, ()))
            tile.text = [[(next(last), SLOT)] if line[-1][1] == SLOT else line for line in tile.text]
        self.boxes = [box for _, box in tiles]
        key = play.drawing.key(layout)
        self.key = [line for line in key if line[0][0] != FOLD_SIGN]
        self.how_to_open = [line[1:] for line in key if line[0][0] == FOLD_SIGN]  # where a click cannot
        self.svg = to_svg(layout)


def scenes_of(play: Play, width: int) -> tuple[list[Scene], dict[frozenset[Operation], int]]:
    """The scenes, and for the nodes of a shut box, the scene in which it is open."""
    scenes, opens = [Scene(play, width)], dict[frozenset[Operation], int]()
    pending = deque((scenes[0], box) for box in scenes[0].boxes if box.is_folded)
    tries, room = min(_MOST_SCENES, _MOST_NODES // sum(len(box.ops) for box in scenes[0].boxes)), _MOST_BOXES
    while pending and tries:
        around, box = pending.popleft()
        if frozenset(box.ops) in opens:
            continue
        tries -= 1
        play.open_only([*around.opened, _name_to_open(box, around.opened)])
        if (count := len(play.drawing.diagram.boxes)) <= min(room, _MOST_BOXES_IN_ONE):
            room -= count
            opens[frozenset(box.ops)] = len(scenes)
            scenes.append(Scene(play, width))
            before = {frozenset(each.ops) for each in around.boxes}
            new = [each for each in scenes[-1].boxes if each.is_folded and frozenset(each.ops) not in before]
            pending += ((scenes[-1], each) for each in new)
    return scenes, opens


def as_data(scenes: list[Scene], opens: dict[frozenset[Operation], int], width: int) -> dict[str, Any]:
    """What `player.js` reads. Scenes have most panels in common, so each is kept once and goes by its number."""
    panels: dict[str, int] = {}

    def panel(lines: list[Line]) -> int:
        return panels.setdefault(preformatted(lines), len(panels))

    found = []
    for scene in scenes:
        index = {box: number for number, box in enumerate(scene.boxes)}
        targets = [opens.get(frozenset(box.ops)) if box.is_folded else None for box in scene.boxes]
        boxes = [
            {
                "panel": panel(_about(box, scene.opened, target is not None, width)),
                "opens": target,
                "node": _node(box),
                "shut": _name_to_open(box, scene.opened) if box.is_folded else "",
            }
            for box, target in zip(scene.boxes, targets, strict=True)
        ]
        stops = [
            {
                "time": stop.time,
                "box": index[stop.box],
                "flaw": stop.is_flaw,
                "panel": panel(words),
                "marks": [[index[mark.box], mark.state, *_slot(scene, mark)] for mark in stop.marks],
            }
            for stop, words in zip(scene.stops, scene.words, strict=True)
        ]
        found.append({"svg": scene.svg, "boxes": boxes, "stops": stops, "key": panel(scene.key)})
    return {"scenes": found, "panels": list(panels)}


def _fitted(value: str | None) -> str:
    return clip(value or "", _WIDEST_VALUE)


def _slot(scene: Scene, mark: BoxChange) -> tuple[int, str] | tuple[()]:
    """Which of its box's lines of values a mark fills, and with what."""
    lines = scene.lines.get(mark.box, [])
    return (lines.index(mark.line), _fitted(mark.value)) if mark.value is not None and mark.line in lines else ()


def _fewer(stops: list[SliderStop]) -> list[SliderStop]:
    """Of a long run, both ends and the first flaws. The marks of the other stops go to the next that is kept."""
    flaws = [stop.time for stop in stops if stop.is_flaw][: _MOST_STOPS // 10]
    kept, marks = [], dict[tuple[Box, bool, bool, int], BoxChange]()
    for number, stop in enumerate(stops):
        marks.update(((mark.box, bool(mark.state), mark.value is None, mark.line), mark) for mark in stop.marks)
        if min(number, len(stops) - 1 - number) < _MOST_STOPS // 2 or stop.time in flaws:
            kept.append(stop._replace(marks=list(marks.values())))
            marks = {}
    return kept


def _name_to_open(box: Box, opened: Sequence[str]) -> str:
    """A box may bear the name of a scope that is open already."""
    return box.ops[-1].name if box.opens in opened else box.opens


def _main_op(box: Box) -> Operation:
    return next((op for op in box.ops if op.op_def.role == "variable"), box.ops[0])


def _node(box: Box) -> str:
    """The name of the node that a box stands for: for a shut one, that of its result."""
    if box.is_folded:
        return next((op for op in reversed(box.ops) if shell_name(op)), box.ops[-1]).name
    return _main_op(box).name if box.ops else ""


def _about(box: Box, opened: Sequence[str], can_open: bool, width: int) -> list[Line]:
    title: Line = [(f" {box.title}", NAME)]
    if not box.ops:
        return [title, [(" a copy between devices, which the session adds; it is not a node of the graph", QUIET)]]
    if not box.is_folded:
        return [title, *node_table(_main_op(box)).lines(width)]
    types = Counter(op.type for op in box.ops).most_common()
    names = some_of([f"{count:,} {name}" for name, count in types], _MOST_TYPES)
    how = "double-click it" if can_open else f'add open="{escape(_name_to_open(box, opened))}"'
    nodes = wrap([(f" {counted(len(box.ops), 'node')}: {names}", "")], width, 1)
    return [[*title, (f"  {how} to look inside", QUIET)], *nodes]
