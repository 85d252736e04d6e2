"""Order each row so that few wires cross.

Sweeps down and up move each tile to the mean place of its neighbours, then adjacent tiles swap
wherever that helps. A small drawing is tried from several shuffles, and the best order seen is kept.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from random import Random
from statistics import fmean

from tfsh.display.diagram.boxes import LAST_PLACE
from tfsh.display.diagram.tiles import Port, Tile

_SWEEPS = 4
_MOST_TRIES = 12
_EFFORT = 400  # tries times tiles

# For each port, the ports of the next or the previous row to which a wire joins it.
Links = dict[Port, list[Port]]


def link(rows: Sequence[list[Tile]]) -> Links:
    links: Links = defaultdict(list)
    for upper, lower in pairwise(rows):
        starts = {port.net: port for tile in upper for port in tile.bottom}
        for port in (port for tile in lower for port in tile.top):
            links[port].append(starts[port.net])
            links[starts[port.net]].append(port)
    return links


def untangle(rows: list[list[Tile]], links: Links) -> None:
    """Reorder the tiles of each row, and those ports whose order means nothing."""
    place: dict[Port, int] = {}
    shuffle = Random(0).shuffle  # seeded, so that a graph is always drawn the same way
    fewest, best = None, []
    for sweep in range(_SWEEPS * max(1, min(_MOST_TRIES, _EFFORT // sum(map(len, rows))))):
        for row in rows if sweep % _SWEEPS == 0 else ():
            if sweep:
                shuffle(row)
            _number(row, place)
        downward = sweep % 2 == 1
        for row in rows if downward else reversed(rows):
            _sort(row, downward, links, place)
        for row in rows:
            _swap_neighbours(row, links, place)
        count = sum(_crossings(row, links, place) + sum(map(_is_swapped, row)) / 4 for row in rows)
        if fewest is None or count < fewest:
            fewest, best = count, [[(tile, list(tile.top), list(tile.bottom)) for tile in row] for row in rows]
        if not count:
            break
    for row, kept in zip(rows, best, strict=True):
        row[:] = [tile for tile, _, _ in kept]
        for tile, top, bottom in kept:
            tile.top, tile.bottom = top, bottom
            if tile.box:
                tile.spread_ports()


def _number(row: list[Tile], place: dict[Port, int]) -> None:
    place.update((port, index) for index, port in enumerate(port for tile in row for port in tile.top))
    place.update((port, index) for index, port in enumerate(port for tile in row for port in tile.bottom))


def _ends(ports: Sequence[Port], links: Links, place: dict[Port, int]) -> list[int]:
    return [place[other] for port in ports for other in links[port]]


def _sort(row: list[Tile], downward: bool, links: Links, place: dict[Port, int]) -> None:
    """Tiles with no wire on that side stay where they are."""
    pull = {tile: fmean(ends) for tile in row if (ends := _ends(tile.top if downward else tile.bottom, links, place))}
    moving = iter(sorted(pull, key=pull.__getitem__))
    row[:] = [next(moving) if tile in pull else tile for tile in row]
    _sort_ports(row, links, place)


def _sort_ports(row: list[Tile], links: Links, place: dict[Port, int]) -> None:
    def pull(port: Port) -> float:
        return fmean(_ends([port], links, place) or [LAST_PLACE])

    for tile in row:
        if tile.box:
            if all(port.wired for port in tile.bottom):
                tile.bottom.sort(key=pull)  # each has its label, so they cannot be mistaken
            operands = [port for port in tile.top if tile.box.ordered and port.net.style == "data"]
            in_order = iter(operands)
            tile.top = [next(in_order) if port in operands else port for port in sorted(tile.top, key=pull)]
    _number(row, place)


def _swap_neighbours(row: list[Tile], links: Links, place: dict[Port, int]) -> None:
    ends = {tile: (_ends(tile.top, links, place), _ends(tile.bottom, links, place)) for tile in row}

    def crossed(left: Tile, right: Tile) -> int:
        return sum(a > b for ours, theirs in zip(ends[left], ends[right], strict=True) for a in ours for b in theirs)

    for _ in row:
        swapped = False
        for index in range(len(row) - 1):
            left, right = row[index : index + 2]
            if crossed(right, left) < crossed(left, right):
                row[index : index + 2] = right, left
                swapped = True
        if not swapped:
            break
    _sort_ports(row, links, place)


def _is_swapped(tile: Tile) -> bool:
    """Whether its operands have changed places, which is worth it only to spare a crossing."""
    places = [port.edge.place for port in tile.top if port.edge and port.net.style == "data"]
    return places != sorted(places)


def _crossings(row: list[Tile], links: Links, place: dict[Port, int]) -> int:
    """How many pairs of wires cross just above a row."""
    starts = _ends([port for tile in row for port in tile.top], links, place)
    return sum(earlier > start for index, start in enumerate(starts) for earlier in starts[:index])
