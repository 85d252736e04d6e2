"""Put boxes in rows that fit the width, each box below those that it needs.

A layer that is too wide wraps onto more rows. An edge that would be too long to follow, or for which
there is no room, is not drawn: the boxes at its ends name each other instead.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from tfsh.display.diagram.boxes import Box, Diagram, Edge
from tfsh.display.diagram.tiles import Net, Tile, lane, measure

BOX_GAP = 2
_LANE_WIDTH = 2
_MOST_PORTS = 10
_LONGEST_SPAN = {"data": 5, "control": 3, "climbing": 14}  # in rows
_FEW_BOXES = 24  # among so few, even the longest edge can be followed


class _Wire(NamedTuple):
    net: Net
    edge: Edge
    upper: Box
    lower: Box


def arrange(diagram: Diagram, width: int) -> tuple[list[list[Tile]], list[Edge]]:
    """The rows of tiles from the top, and the edges that are named instead of drawn."""
    order = _top_down(diagram)
    wires = [_wire(edge, order) for edge in diagram.edges]
    layers = _layers(list(order), wires)
    most_lanes = width // 8
    named = dict.fromkeys(edge for edge in diagram.edges if edge.is_gathered)
    named.update(dict.fromkeys(_beyond_the_ports([wire for wire in wires if wire.edge not in named])))
    while True:  # naming an edge changes the size of two boxes, and so perhaps the rows
        wires = [wire for wire in wires if wire.edge not in named]
        tiles = _measured(diagram.boxes, wires, named, width - most_lanes * _LANE_WIDTH)
        rows = _packed(_staggered(layers, tiles, wires, width - most_lanes), tiles, wires, width, most_lanes)
        row_of = {box: number for number, row in enumerate(rows) for box in row}
        passing, surplus = _lanes(wires, row_of, most_lanes)
        if not surplus:
            return [[*map(tiles.__getitem__, row), *map(lane, passing[n])] for n, row in enumerate(rows)], list(named)
        named.update(dict.fromkeys(surplus))


def _top_down(diagram: Diagram) -> dict[Box, int]:
    """Each box's place in an order in which few edges climb. Loops and folds make cycles, so some must."""
    index = {box: number for number, box in enumerate(diagram.boxes)}
    waiting = [0] * len(index)
    later = defaultdict(list)
    for edge in diagram.edges:
        if not edge.loops:
            waiting[index[edge.target]] += 1
            later[edge.source].append(index[edge.target])
    pending = [(bool(count), number) for number, count in enumerate(waiting)]
    heapq.heapify(pending)
    order: dict[Box, int] = {}
    while pending:
        box = diagram.boxes[heapq.heappop(pending)[1]]
        if box not in order:
            order[box] = len(order)
            for number in later[box]:
                waiting[number] -= 1
                if not waiting[number]:
                    heapq.heappush(pending, (False, number))
    return order


def _wire(edge: Edge, order: dict[Box, int]) -> _Wire:
    if order[edge.source] < order[edge.target]:
        return _Wire(Net(edge.signal), edge, edge.source, edge.target)
    return _Wire(Net(edge.signal, edge), edge, edge.target, edge.source)


def _layers(boxes: list[Box], wires: list[_Wire]) -> list[list[Box]]:
    above, below = defaultdict(list), defaultdict(list)
    for wire in sorted(wires, key=lambda wire: wire.edge.place):
        above[wire.lower].append(wire.upper)
        if not wire.edge.is_gathered:
            below[wire.upper].append(wire.lower)
    depth: dict[Box, int] = {}
    for box in boxes:
        depth[box] = max((depth[other] + 1 for other in above[box]), default=0)
    for box in reversed(boxes):  # a weight belongs just above its first use, not at the very top
        if below[box] and len(below[box]) >= len(above[box]):
            depth[box] = min(depth[other] for other in below[box]) - 1
    layers = defaultdict(list)
    for box in _operands_first([box for box in boxes if not below[box]], above):
        layers[depth[box]].append(box)
    return [layers[number] for number in sorted(layers)]


def _operands_first(results: list[Box], above: dict[Box, list[Box]]) -> Iterable[Box]:
    """The boxes as a formula would list them, so that those that work together start side by side."""
    seen: dict[Box, None] = {}
    pending = results[::-1]
    while pending:
        box = pending.pop()
        if box not in seen:
            seen[box] = None
            pending += reversed(above[box])
    return seen


def _beyond_the_ports(wires: list[_Wire]) -> Iterable[Edge]:
    tops: defaultdict[Box, int] = defaultdict(int)
    bottoms: defaultdict[Box, set[Net]] = defaultdict(set)
    for wire in reversed(wires):  # the last operands are the nearest
        if tops[wire.lower] == _MOST_PORTS or len(bottoms[wire.upper] | {wire.net}) > _MOST_PORTS:
            yield wire.edge
        else:
            tops[wire.lower] += 1
            bottoms[wire.upper].add(wire.net)


def _measured(boxes: list[Box], wires: list[_Wire], named: Iterable[Edge], widest: int) -> dict[Box, Tile]:
    arriving, far = defaultdict(list), defaultdict(list)
    leaving: defaultdict[Box, dict[Net, None]] = defaultdict(dict)
    for wire in wires:
        arriving[wire.lower].append((wire.net, wire.edge))
        leaving[wire.upper][wire.net] = None
    for edge in named:
        if not edge.is_gathered:
            far[edge.source].append(edge)
        far[edge.target].append(edge)
    return {box: measure(box, arriving[box], list(leaving[box]), far[box], widest) for box in boxes}


def _staggered(layers: list[list[Box]], tiles: dict[Box, Tile], wires: list[_Wire], room: int) -> list[list[Box]]:
    """Cut each wide layer in parts, and bring each part's own sources down to just above it."""
    above = defaultdict(list)
    for wire in wires:
        above[wire.lower].append(wire.upper)
    result: list[list[Box]] = []
    for layer in layers:
        parts: list[list[Box]] = [[]]
        for box in layer:
            if parts[-1] and sum(tiles[each].width + BOX_GAP for each in (*parts[-1], box)) > room:
                parts.append([])
            parts[-1].append(box)
        if len(parts) == 1 or not any(above[box] for box in layer):
            result.append(list(layer))
            continue
        previous = result[-1]  # not the first layer, since these have inputs
        sources = {box for box in previous if not above[box]}
        for part in parts:
            own = [other for box in part for other in above[box] if other in sources]
            sources.difference_update(own)
            if part is not parts[0]:
                previous[:] = [box for box in previous if box not in own]
                result.append(list(dict.fromkeys(own)))
            result.append(part)
    return result


def _packed(
    layers: list[list[Box]], tiles: dict[Box, Tile], wires: list[_Wire], width: int, most_lanes: int
) -> list[list[Box]]:
    ends = defaultdict(set)
    for wire in wires:
        ends[wire.net].add(wire.lower)
    rows: list[list[Box]] = []
    under_way: dict[Net, set[Box]] = {}  # the wires that come down from the rows so far, and where they have yet to go
    for layer in layers:
        while layer:
            count = 1
            while count < len(layer):
                row = set(layer[: count + 1])
                lanes = min(most_lanes, sum(not boxes <= row for boxes in under_way.values()))
                if sum(tiles[box].width + BOX_GAP for box in row) - BOX_GAP + lanes * _LANE_WIDTH > width:
                    break
                count += 1
            rows.append(layer[:count])
            layer = layer[count:]
            under_way = {net: rest for net, boxes in under_way.items() if (rest := boxes.difference(rows[-1]))}
            under_way.update({p.net: ends[p.net] for box in rows[-1] for p in tiles[box].bottom if p.wired})
    return rows


def _lanes(wires: list[_Wire], row_of: dict[Box, int], most: int) -> tuple[dict[int, dict[Net, None]], list[Edge]]:
    """The wires that pass each row, shortest first, and the edges for which that leaves no lane."""
    passing: defaultdict[int, dict[Net, None]] = defaultdict(dict)
    surplus = []
    for wire in sorted(wires, key=lambda wire: (not wire.edge.loops, row_of[wire.lower] - row_of[wire.upper])):
        crossed = range(row_of[wire.upper] + 1, row_of[wire.lower])
        is_crowded = any(len(passing[row]) == most and wire.net not in passing[row] for row in crossed)
        if is_crowded or len(crossed) >= _longest_span(wire, len(row_of)):
            surplus.append(wire.edge)
        else:
            for row in crossed:
                passing[row][wire.net] = None
    return passing, surplus


def _longest_span(wire: _Wire, boxes: int) -> int:
    if wire.lower.kind == "scope" and wire.upper.kind == "variable":
        return _LONGEST_SPAN["control"]  # a saver takes every variable, and a list says so best
    return _LONGEST_SPAN[wire.net.style] if boxes > _FEW_BOXES else boxes
