"""Paint a layout as an SVG picture: the same rows and columns as in the terminal, with curved wires.

The picture has its own colours. Its classes let a page give it others.
"""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from tfsh.display.diagram.boxes import Box
from tfsh.display.diagram.layout import Layout
from tfsh.display.diagram.tiles import Port, Tile
from tfsh.display.view import DEVICE, NAME, OP, QUIET, VARIABLE, Line, columns, text_of

# In pixels. A column is as wide as a character of a 15-pixel monospace font.
_COLUMN, _LINE, _PADDING, _MARGIN, _LABEL, _ARROW, _ROW_GAP = 9, 19, 8, 24, 26, 9, 16
_FONT = "ui-monospace, 'DejaVu Sans Mono', Menlo, Consolas, monospace"
_INK, _GREY = "#1f2933", "#66727f"
_TEXT = {NAME: _INK, OP: "#0b6487", VARIABLE: "#8a3ba8", DEVICE: "#9a5b00", QUIET: _GREY}
# Fill and outline.
_BOXES = {
    "node": ("#eef6fb", "#5b9bbd"),
    "constant": ("#f6f7f8", "#9aa5b1"),
    "placeholder": ("#eaf7ec", "#4a9d5b"),
    "variable": ("#f7eefb", "#a868c2"),
    "scope": ("#e6ebf3", "#52678a"),
    "transfer": ("#fff5e2", "#d1922e"),
}
# Colour, and what else sets the wire apart.
_WIRES = {
    "data": ("#52606d", 'stroke-width="1.6"'),
    "control": ("#c27c0e", 'stroke-width="1.6" stroke-dasharray="5 4"'),
    "climbing": ("#a03fc4", 'stroke-width="3"'),
}


def to_svg(layout: Layout) -> str:
    wires: list[str] = []
    shapes: list[str] = []
    top = _MARGIN
    for row in layout.rows:
        outputs = [port for tile in row for port in tile.bottom]
        below = top + max(_height(tile) + (_LABEL if any(port.label for port in tile.bottom) else 0) for tile in row)
        reach = max((abs(end.x - port.x) for port in outputs for end in layout.links[port]), default=None)
        next_top = below + _ROW_GAP if reach is None else below + 22 + min(70, reach * 3 // 2)
        for port in outputs:
            start = top + _height(port.tile)
            wires += (_wire(port, start, below, end, next_top) for end in layout.links[port])
            shapes += _at_output(port, start)
        for tile in row:
            if tile.box:
                shapes += [
                    *_box(tile, tile.box, top),
                    *(_arrow(port, top, -1) for port in tile.top if not port.net.climbing),
                ]
        top = next_top
    width, height = layout.width * _COLUMN + 2 * _MARGIN, top - _ROW_GAP + _MARGIN
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{_FONT}" font-size="15" text-anchor="middle">'
    )
    paper = '<rect class="paper" width="100%" height="100%" fill="white"/>'
    return "\n".join([head, paper, *wires, *shapes, "</svg>\n"])


def _x(column: float) -> float:
    return _MARGIN + (column + 0.5) * _COLUMN


def _height(tile: Tile) -> int:
    return len(tile.text) * _LINE + 2 * _PADDING if tile.box else 0


def _wire(port: Port, start: int, bend: int, end: Port, stop: int) -> str:
    colour, stroke = _WIRES[port.net.style]
    x, to, straight = _x(port.x), _x(end.x), stop - (_ARROW if end.tile.box else 0)
    middle = (bend + straight) / 2
    last = straight if end.tile.box and not port.net.climbing else stop
    first = start + (_ARROW if port.tile.box and port.net.climbing else 0)
    path = f"M{x:g} {first}V{bend}C{x:g} {middle:g} {to:g} {middle:g} {to:g} {straight}V{last}"
    return f'<path class="{port.net.style}" d="{path}" fill="none" stroke="{colour}" {stroke}/>'


def _arrow(port: Port, y: int, side: int) -> str:
    """An arrowhead whose tip touches a box, from above (-1) or from below (1)."""
    colour = _WIRES[port.net.style][0]
    fill = "white" if port.net.style == "control" else colour
    path = f"M{_x(port.x):g} {y + side}l-4.5 {side * (_ARROW - 1)}h9z"
    return f'<path class="{port.net.style} tip" d="{path}" fill="{fill}" stroke="{colour}"/>'


def _at_output(port: Port, y: int) -> Iterator[str]:
    if port.net.climbing and port.tile.box:
        yield _arrow(port, y, 1)
    if port.label:
        x, width = _x(port.x), columns(port.label) * 7.4
        yield f'<rect class="paper" x="{x - width / 2:g}" y="{y + 7}" width="{width:g}" height="16" fill="white"/>'
        yield f'<text class="green" x="{x:g}" y="{y + 19}" font-size="12" fill="#2d7a3e">{escape(port.label)}</text>'


def _box(tile: Tile, box: Box, top: int) -> Iterator[str]:
    fill, outline = _BOXES["scope" if box.is_folded else box.kind]
    left, width, height = _x(tile.x), (tile.width - 1) * _COLUMN, _height(tile)
    radius = 16 if box.kind in ("placeholder", "transfer") else 6
    style = f'width="{width}" height="{height}" rx="{radius}" fill="{fill}" stroke="{outline}" stroke-width="1.5"'
    yield f'<g class="{"scope" if box.is_folded else box.kind}"><title>{escape(box.title)}</title>'
    if box.is_folded:  # a pile of cards
        yield f'<rect x="{left + 4:g}" y="{top + 4}" {style}/>'
    yield f'<rect x="{left:g}" y="{top}" {style}/>'
    for number, line in enumerate(tile.text, 1):
        y = top + _PADDING + number * _LINE - 4
        yield f'<text x="{left + width / 2:g}" y="{y}" xml:space="preserve">{_spans(line)}</text>'
    yield "</g>"


def _spans(line: Line) -> str:
    pieces = line[1:] if line[1:] and not text_of(line[:1]).strip() else line  # centred text needs no indent
    weight = {NAME: ' font-weight="bold"'}
    return "".join(
        f'<tspan class="{style}" fill="{_TEXT.get(style, _INK)}"{weight.get(style, "")}>{escape(text)}</tspan>'
        for text, style in pieces
    )
