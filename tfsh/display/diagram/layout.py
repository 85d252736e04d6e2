"""Lay a diagram out in a given number of columns: rows, their order, then each tile's column."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from tfsh.display.diagram.boxes import Diagram, Edge
from tfsh.display.diagram.ordering import Links, link, untangle
from tfsh.display.diagram.rows import BOX_GAP, arrange
from tfsh.display.diagram.tiles import Tile

_ROUNDS = 4
_LANE_STIFFNESS = 8  # a long wire that stays straight is worth more than a box that is centred


class Layout(NamedTuple):
    rows: list[list[Tile]]
    links: Links
    named: list[Edge]  # not drawn: the boxes at their ends name each other

    @property
    def width(self) -> int:
        return max(row[-1].x + row[-1].width for row in self.rows)


def lay_out(diagram: Diagram, width: int) -> Layout:
    rows, named = arrange(diagram, width)
    links = link(rows)
    untangle(rows, links)
    for row in rows:
        middle = (width - sum(_steps(row)) - row[-1].width) // 2
        _move(row, [middle + x for x in accumulate(_steps(row), initial=0)], [1] * len(row), width)
    for _ in range(_ROUNDS):
        for row in reversed(rows):
            _align(row, links, width, downward=False)
        for row in rows:
            _align(row, links, width, downward=True)
    _straighten_lanes(rows, links, width)
    tiles = [tile for row in rows for tile in row]
    for tile in tiles:
        if tile.box and tile.top:
            _slide_inputs(tile, links)
    margin = min(tile.x for tile in tiles)
    for tile in tiles:
        tile.x -= margin
    return Layout(rows, links, named)


def _steps(row: list[Tile]) -> list[int]:
    """The least distance from each tile's left side to the next one's."""
    return [left.width + (BOX_GAP if left.box and right.box else 1) for left, right in pairwise(row)]


def _align(row: list[Tile], links: Links, width: int, downward: bool) -> None:
    """Move each tile towards the other ends of its wires on one side, or on the other if it has none there."""
    wishes, weights = [], []
    for tile in row:
        near, far = (tile.top, tile.bottom) if downward else (tile.bottom, tile.top)
        pairs = [(port, other) for port in near for other in links[port]]
        weight = 1.0 if pairs else 0.1
        pairs = pairs or [(port, other) for port in far for other in links[port]]
        pulls = [(other.x - port.offset, 1 if port.net.style == "data" else 0.1) for port, other in pairs]
        pulls = pulls or [(tile.x, 1)]
        wishes.append(sum(x * pull for x, pull in pulls) / sum(pull for _, pull in pulls))
        weights.append(weight * (_LANE_STIFFNESS if any(not (tile.box or other.tile.box) for _, other in pairs) else 1))
    _move(row, wishes, weights, width)


def _move(row: list[Tile], wishes: Sequence[float], weights: Sequence[float], width: int) -> None:
    for tile, x in zip(row, _spaced(wishes, weights, _steps(row), 0, width - row[-1].width), strict=True):
        tile.x = x


def _straighten_lanes(rows: list[list[Tile]], links: Links, width: int) -> None:
    """Keep each long wire in one column for as many rows as its neighbours allow."""
    chains = defaultdict(list)
    for row in rows:
        for index, tile in enumerate(row):
            if tile.box is None:
                chains[tile.top[0].net].append((row, index))
    for chain in chains.values():
        while chain:
            straight: list[Tile] = []
            low, high = 0, width - 1
            for row, index in chain:
                left = row[index - 1].x + row[index - 1].width + 1 if index else 0
                right = row[index + 1].x - 2 if index + 1 < len(row) else width - 1
                if max(low, left) > min(high, right):
                    break
                low, high = max(low, left), min(high, right)
                straight.append(row[index])
            ends = [links[straight[0].top[0]][0].x, links[straight[-1].bottom[0]][0].x]
            x = next((x for x in ends if low <= x <= high), max(low, min(ends[0], high)))
            for tile in straight:
                tile.x = x
            del chain[: len(straight)]


def _slide_inputs(tile: Tile, links: Links) -> None:
    """Move the ports along a box's top to just under their wires, where those come down within its width."""
    above = [links[port][0].x - tile.x for port in tile.top]
    weights = [1000 if 0 < x < tile.width - 1 else 1 for x in above]
    wishes = [x if weight > 1 else port.offset for x, weight, port in zip(above, weights, tile.top, strict=True)]
    for port, offset in zip(tile.top, _spaced(wishes, weights, [2] * (len(above) - 1), 1, tile.width - 2), strict=True):
        port.offset = offset


def _spaced(wishes: Sequence[float], weights: Sequence[float], steps: Sequence[int], low: int, high: int) -> list[int]:
    """The places nearest to the wishes that keep their order and distances, from `low` to `high`.

    With the distances taken out this is isotonic regression: neighbours that collide move as one block.
    """
    offsets = list(accumulate(steps, initial=0))
    blocks: list[tuple[float, float, int]] = []  # mean, weight, size
    for wish, weight, offset in zip(wishes, weights, offsets, strict=True):
        mean, size = wish - offset, 1
        while blocks and blocks[-1][0] > mean:
            other, other_weight, other_size = blocks.pop()
            mean = (mean * weight + other * other_weight) / (weight + other_weight)
            weight, size = weight + other_weight, size + other_size
        blocks.append((mean, weight, size))
    starts = [max(low, min(round(mean), high - offsets[-1])) for mean, _, size in blocks for _ in range(size)]
    return [start + offset for start, offset in zip(starts, offsets, strict=True)]
