"""Charts and pictures as PNG or SVG files. They are drawn by matplotlib, which is the extra `plot`."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.display.pictures.chart import Chart
from tfsh.display.pictures.numbers import wrong
from tfsh.display.pictures.sheet import Sheet
from tfsh.display.view import escape
from tfsh.errors import TfshRuntimeError
from tfsh.runtime.files import Files
from tfsh.runtime.writing import PICTURE

MOST_PICTURES = 400

_MARKERS = "ox^s+Dv*Pp"
_DASHES = ("-", "--", "-.", ":")
_UNTINTED = ("yellow", "magenta", "black")


def save_chart(chart: Chart, files: Files, path: str) -> None:
    figure = _figure(files, path, 6.4, 4.2)
    axes = figure.add_subplot()
    drawn = [_draw(axes, chart, index) for index in range(len(chart.series))]
    axes.set(title=_literal(chart.title), xlabel=_literal(chart.xlabel), ylabel=_literal(chart.ylabel))
    has_points = any(chart.drawable(each).any() for each in chart.series)
    axes.set(yscale="log" if chart.logy and has_points else "linear", axisbelow=True)
    if names := [_literal(name[:30]) for name in chart.names]:
        slant = {"rotation": 45, "ha": "right"} if len(names) * max(map(len, names)) > 60 else {}
        axes.set_xticks(range(len(names)), names, **slant)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    # The search for the emptiest corner looks at every point.
    corner = "best" if sum(len(each.x) for each in chart.series) < 50_000 else "upper right"
    axes.legend(drawn, [_literal(each.label[:40]) for each in chart.series], loc=corner)
    _write(figure, files, path)


def _draw(axes: Any, chart: Chart, index: int) -> Any:
    series, name = chart.series[index], chart.colour(index)
    colour = name if name in _UNTINTED else f"tab:{name}"
    place = sum(each.kind == series.kind for each in chart.series[:index])
    if series.kind == "hist":
        return axes.stairs(*chart.histogram(series), color=colour, fill=True, alpha=0.6 if chart.series[1:] else 1)
    if series.kind == "bar":
        return axes.bar(*chart.bars(index), color=colour)
    x, y = (np.where(chart.drawable(series), each, np.nan) for each in (series.x, series.y))
    if series.kind == "scatter" or len(x) == 1:
        return axes.scatter(x, y, s=18, color=colour, marker=_MARKERS[place % len(_MARKERS)], rasterized=len(x) > 5000)
    return axes.plot(x, y, color=colour, linestyle=_DASHES[place % len(_DASHES)])[0]


def save_sheet(sheet: Sheet, files: Files, path: str) -> None:
    pictures = sheet.pictures[:MOST_PICTURES]
    count, height, width, _ = pictures.shape
    across = min(count, sheet.cols or (count if count <= 5 else math.ceil(math.sqrt(count))))
    gap = math.ceil(max(height, width) / 28) if count > 1 else 0
    grid = np.ones((math.ceil(count / across) * (height + gap) - gap, across * (width + gap) - gap, 3))
    for index, picture in enumerate(pictures):
        top, left = index // across * (height + gap), index % across * (width + gap)
        grid[top : top + height, left : left + width] = picture
    inches = (8 if count > 1 else 4) / max(grid.shape[:2])
    figure = _figure(files, path, max(0.2, grid.shape[1] * inches), max(0.2, grid.shape[0] * inches))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.imshow(grid, interpolation="nearest", aspect="auto")
    _write(figure, files, path)


def _literal(text: str) -> str:
    """matplotlib reads what stands between dollar signs as TeX."""
    return escape(text).replace("$", r"\$")


def _format(files: Files, path: str) -> str:
    ending = files.writable(path).suffix.lower()
    if ending not in (".png", ".svg"):
        raise wrong(f'"{path}" is not the name of a PNG or SVG file', 'write file="picture.png" or file="picture.svg"')
    return ending[1:]


def _figure(files: Files, path: str, width: float, height: float) -> Any:
    _format(files, path)
    try:
        from matplotlib.figure import Figure
    except ImportError:
        advice = "install it where tfsh is: pip install matplotlib; without file=, it is drawn in the terminal"
        if limits.IN_BROWSER:
            advice = "a browser cannot have it; without file=, the picture is drawn on the page"
        message = "writing a picture file needs matplotlib, which is not installed"
        raise TfshRuntimeError("not-supported", message, help=advice) from None
    return Figure(figsize=(width, height), dpi=150, layout="constrained")


def _write(figure: Any, files: Files, path: str) -> None:
    with files.replacing(path, PICTURE) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about glyphs that the font lacks
        figure.savefig(file, format=_format(files, path))
