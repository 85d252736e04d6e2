"""What `image` shows, as SVG: a grid of PNG pictures whose pixels stay square and sharp."""

from __future__ import annotations

import math
from base64 import b64encode

import numpy as np

from tfsh.display.pictures.sheet import SheetView, averaged
from tfsh.display.screen.text import GREY, svg_document
from tfsh.ops.reporting.summary_values import to_png

# In pixels.
_WIDTH, _ALONE, _AMONG_OTHERS, _LEAST, _GAP, _TITLE = 760, 280, 84, 8, 8, 16
_MOST_PIXELS = 512 * 512


def sheet_svg(view: SheetView) -> str:
    sheet = view.sheet
    pictures = sheet.pictures[: view.most]
    count, rows, columns, channels = pictures.shape
    longest = max(rows, columns)
    scale = (_ALONE if count == 1 else _AMONG_OTHERS) / longest
    scale = math.floor(scale) or min(1, (_WIDTH if count == 1 else _ALONE) / longest)
    width, height = max(_LEAST, round(columns * scale)), max(_LEAST, round(rows * scale))
    across = min(count, sheet.cols or max(1, _WIDTH // (width + _GAP)))
    block = max(math.ceil(math.sqrt(count * rows * columns / _MOST_PIXELS)), longest // _WIDTH)
    pictures = np.stack([averaged(pictures[..., channel], block) for channel in range(channels)], axis=-1)
    title = _TITLE if count > 1 else 0
    shapes = []
    for index, pixels in enumerate((pictures * 255).round().astype(np.uint8)):
        x, y = 1 + index % across * (width + _GAP), 1 + title + index // across * (height + title + _GAP)
        place = f'x="{x}" y="{y}" width="{width}" height="{height}"'
        source = "data:image/png;base64," + b64encode(to_png(pixels)).decode()
        shapes.append(f'<image {place} href="{source}" preserveAspectRatio="none" style="image-rendering:pixelated"/>')
        shapes.append(f'<rect {place} fill="none" stroke="{GREY}"/>')
        shapes += [f'<text x="{x}" y="{y - 4}">{sheet.reading.title(index)}</text>'] if title else []
    return svg_document(across * (width + _GAP), math.ceil(count / across) * (height + title + _GAP), shapes)
