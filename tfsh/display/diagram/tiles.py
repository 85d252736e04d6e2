"""What a row of a drawing is made of: boxes at their measured size, and lanes for the edges that pass by."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tfsh.display.brief import some_of
from tfsh.display.diagram.boxes import Box, Edge, Signal
from tfsh.display.diagram.captions import argument_name
from tfsh.display.view import QUIET, Line, columns, width_of, wrap
from tfsh.graph.wording import counted

_USUAL_TEXT_WIDTH = 27
_MOST_NAMED_SOURCES = 40


class Net(NamedTuple):
    """One wire, which may branch on its way down. An edge that climbs is laid out as if it fell."""

    signal: Signal
    climbing: Edge | None = None

    @property
    def style(self) -> str:
        return "control" if self.signal.key is None else "climbing" if self.climbing else "data"

    @property
    def label(self) -> str:
        return "" if self.climbing else self.signal.label


class Port:
    """Where a wire meets a tile. `offset` counts columns from the tile's left side."""

    __slots__ = ("edge", "label", "net", "offset", "tile", "wired")

    def __init__(self, tile: Tile, net: Net, edge: Edge | None = None, wired: bool = True) -> None:
        self.tile = tile
        self.net = net
        self.edge = edge  # that ends here, at the top of a box
        self.wired = wired  # false for an output that only shows its type
        self.label = ""
        self.offset = 0

    @property
    def x(self) -> int:
        return self.tile.x + self.offset


class Tile:
    """A box, or with no box a lane one column wide."""

    __slots__ = ("bottom", "box", "text", "top", "width", "x")

    def __init__(self, box: Box | None = None) -> None:
        self.box = box
        self.text: list[Line] = []
        self.top: list[Port] = []
        self.bottom: list[Port] = []
        self.width = 1
        self.x = 0

    @property
    def height(self) -> int:
        return len(self.text) + 2

    def spread_ports(self) -> None:
        """Space the ports evenly, leaving room for the labels of those below."""
        for ports, sizes in ((self.top, [1] * len(self.top)), (self.bottom, _label_sizes(self.bottom))):
            spare = self.width - 2 - sum(sizes) - (len(sizes) - 1)
            start = 1
            for index, (port, size) in enumerate(zip(ports, sizes, strict=True)):
                port.offset = start + spare * (2 * index + 1) // (2 * len(ports)) + size // 2
                start += size + 1


def _label_sizes(ports: list[Port]) -> list[int]:
    return [max(columns(port.label), 3 if 1 < len(ports) < 4 else 1) for port in ports]


def lane(net: Net) -> Tile:
    tile = Tile()
    tile.top, tile.bottom = [Port(tile, net)], [Port(tile, net)]
    return tile


def measure(
    box: Box, arriving: Sequence[tuple[Net, Edge]], leaving: Sequence[Net], named: Sequence[Edge], widest: int
) -> Tile:
    """The tile of a box with these wires above and below it, and these edges given by name instead."""
    tile = Tile(box)
    tile.top = [Port(tile, net, edge) for net, edge in sorted(arriving, key=lambda pair: pair[1].place)]
    tile.bottom = [Port(tile, net) for net in leaving]
    tile.bottom += [Port(tile, Net(signal), wired=False) for signal in box.results if Net(signal) not in leaving]
    tile.bottom.sort(key=lambda port: (port.net.climbing is not None, port.net.signal.place))
    _label_outputs(tile, widest)
    ports = max(2 * len(tile.top) + 3, sum(_label_sizes(tile.bottom)) + len(tile.bottom) + 1)
    least = 4 + max(map(width_of, box.caption)) if box.is_slim else 0
    room = min(widest, max(ports, least, _USUAL_TEXT_WIDTH + (16 if len(named) > 3 else 4))) - 4
    tile.text = [part for line in [*box.caption, *_far_ends(box, named)] for part in wrap(line, room, 1)]
    tile.width = max(ports, 4 + max(map(width_of, tile.text)))
    tile.width = min(tile.width | 1, widest)  # an odd width has a middle column
    tile.spread_ports()
    return tile


def _label_outputs(tile: Tile, widest: int) -> None:
    """Give the outputs their labels in full, or else just their numbers, or else none."""
    for words in (slice(None), slice(1), slice(0)):
        for port in tile.bottom:
            port.label = " ".join(port.net.label.split(" ")[words])
        if sum(_label_sizes(tile.bottom)) + len(tile.bottom) + 1 <= widest:
            return
    tile.bottom = [port for port in tile.bottom if port.wired]


def _far_ends(box: Box, named: Sequence[Edge]) -> list[Line]:
    """The lines that stand for edges too long or too many to draw."""
    inputs = sorted((edge for edge in named if edge.target is box and not edge.is_gathered), key=lambda e: e.place)
    data = [edge for edge in inputs if not edge.is_control]
    lists = []
    if box.ordered and len(box.ops[0].inputs) > 1 and len(data) <= 3:
        lists += [(f"{argument_name(box.ops[0], edge.place)} ← ", [edge.signal.name]) for edge in data]
    else:
        lists.append(("← ", [edge.signal.name for edge in data]))
    lists.append(("after ", [edge.signal.name for edge in inputs if edge.is_control]))
    lines = [_listed(word, names, _MOST_NAMED_SOURCES) for word, names in lists if names]
    gathered = {edge.signal.key for edge in named if edge.is_gathered and not edge.is_control}
    if gathered and box.kind == "gradients":  # an optimizer's caption lists its variables
        lines.append([(f"← {counted(len(gathered), 'tensor')} from above", QUIET)])
    targets = [_abridged(edge.target.title) for edge in named if edge.source is box and not edge.is_control]
    return [*lines, _listed("→ ", targets, 3)] if targets else lines


def _abridged(title: str) -> str:
    """The target's own box names its source in full, so its outermost scope is enough here."""
    scope, _, rest = title.partition("/")
    return f"{scope}/…" if rest and " " not in scope and len(title) > _USUAL_TEXT_WIDTH - 8 else title


def _listed(word: str, names: list[str], most: int) -> Line:
    return [(word + some_of(list(dict.fromkeys(names)), most), QUIET)]
