"""A chart as SVG. It has no background, and its colours read on a light page and a dark one."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from tfsh.display.learning.monitor_text import CurveView
from tfsh.display.pictures.chart import Chart, Series
from tfsh.display.pictures.chart_view import Axis, thinned
from tfsh.display.screen.text import GREY, as_text, svg_document
from tfsh.display.view import clip, columns, escape
from tfsh.lang.host.arrays import Array

# In pixels. The first two are of the frame alone.
_WIDTH, _HEIGHT, _CURVE_HEIGHT, _LETTER, _LINE, _INSET = 560, 280, 110, 7.3, 18, 6
_LONGEST_LABEL = 30
_MANY_POINTS = 4000
_COLOURS = {
    "blue": "#3d7fe0", "orange": "#e8850c", "green": "#2c9f4b", "red": "#e0454b", "purple": "#9a68d8",
    "cyan": "#17a5b8", "gray": "#9aa0a6", "pink": "#e06cb4", "brown": "#a9714b", "olive": "#99a01c",
    "yellow": "#d4b106", "magenta": "#cc44cc", "black": "#62676e",
}  # fmt: skip
# Series of one kind differ in more than colour. Each mark is a path from its middle.
_DASHES = ("none", "7 4", "2 4", "9 4 2 4")
_MARKS = (
    "m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0", "m-3-3l6 6m0-6l-6 6", "m0-3l3 5h-6z", "m-2-2h4v4h-4z", "m-4 0h8m-4-4v8",
)  # fmt: skip


def curve_svg(curve: CurveView) -> str | None:
    """Its axis begins at zero, so that a loss that hardly moves looks flat."""
    if len(curve.points) < 2:
        return None
    steps, losses = np.array(curve.points, dtype=float).T
    chart = Chart((Series("line", steps, losses, curve.name),), xlabel="step")
    return chart_svg(chart, _CURVE_HEIGHT, from_zero=True)


def chart_svg(chart: Chart, height: int = _HEIGHT, from_zero: bool = False) -> str:
    frame = _Frame(chart, height, from_zero)
    labels = [as_text(each.label, _LONGEST_LABEL) for each in chart.series]
    shapes = [*frame.axes(), *frame.titles()]
    left = frame.left + _WIDTH + 16
    for index, label in enumerate(labels):
        y = frame.top + _LINE * index + 8
        shapes.append(_painted(chart, index, frame.path(index)))
        shapes.append(_painted(chart, index, _sample(chart, index, left, y)))
        shapes.append(f'<text x="{left + 28:g}" y="{y + 4}">{label}</text>')
    longest = min(_LONGEST_LABEL, max(columns(escape(each.label)) for each in chart.series))
    bottom = frame.top + max(height + _LINE * (2 if chart.xlabel else 1) + 8, _LINE * len(labels))
    return svg_document(left + 36 + math.ceil(longest * _LETTER), bottom, shapes)


class _Frame:
    """Where a chart's numbers stand in the picture."""

    def __init__(self, chart: Chart, height: int, from_zero: bool) -> None:
        self.chart, self.height = chart, height
        self.points = [_points(chart, index) for index in range(len(chart.series))]
        xs = [x + side * width / 2 for x, _, width in self.points for side in (-1, 1)]
        ys = np.concatenate([y for _, y, _ in self.points])
        kinds = {each.kind for each in chart.series}
        self.floor = ys.min(initial=0) - 0.3 if chart.logy else 0.0
        floors = [self.floor] if from_zero or kinds & {"bar", "hist"} else []
        self.across = Axis(np.concatenate(xs), 8)
        self.up = Axis(np.concatenate([floors, ys]), max(3, height // 45), chart.logy, whole=kinds == {"hist"})
        self.left = math.ceil(max(map(len, self.up.ticks()[1]), default=0) * _LETTER) + 14
        self.top = 8 + _LINE * (bool(chart.title) + bool(chart.ylabel or chart.logy))

    def _x(self, share: Array) -> Array:
        return self.left + _INSET + share * (_WIDTH - 2 * _INSET)

    def _y(self, share: Array) -> Array:
        return self.top + self.height - _INSET - share * (self.height - 2 * _INSET)

    def axes(self) -> Iterator[str]:
        names, bottom = self.chart.names, self.top + self.height
        rule = f'stroke="{GREY}" stroke-opacity=".25"'
        places, labels = self.up.ticks()
        for y, label in zip(self._y(np.array(places)), labels, strict=True):
            yield f'<path d="M{self.left} {y:.1f}h{_WIDTH}" {rule}/>'
            yield f'<text x="{self.left - 6}" y="{y + 4:.1f}" text-anchor="end">{label}</text>'
        places, labels = self.across.named_ticks(names, int(_WIDTH / _LETTER)) if names else self.across.ticks()
        for x, label in zip(self._x(np.array(places)), labels, strict=True):
            yield f'<path d="M{x:.1f} {bottom}v{-4 if names else -self.height}" {rule}/>'
            yield f'<text x="{x:.1f}" y="{bottom + 16}" text-anchor="middle">{as_text(label, 76)}</text>'
        yield f'<path d="M{self.left} {self.top}V{bottom}h{_WIDTH}" fill="none" stroke="{GREY}"/>'

    def titles(self) -> Iterator[str]:
        chart, centred = self.chart, f'x="{self.left + _WIDTH // 2}" text-anchor="middle"'
        above = clip(chart.ylabel, 60) + " (log scale)" * chart.logy
        yield f'<text {centred} y="15" font-size="14" font-weight="bold">{as_text(chart.title, 64)}</text>'
        yield f'<text x="4" y="{self.top - 8}">{as_text(above, 76)}</text>'
        yield f'<text {centred} y="{self.top + self.height + 2 * _LINE}">{as_text(chart.xlabel, 76)}</text>'

    def path(self, index: int) -> str:
        kind, (x, y, width) = self.chart.series[index].kind, self.points[index]
        if width:
            lefts, rights = (self._x(self.across.place(x + side * width / 2)) for side in (-1, 1))
            floor = self._y(self.up.place(np.array(self.floor)))
            bars = zip(lefts, rights, self._y(self.up.place(y)), strict=True)
            return "".join(f"M{left:.1f} {floor:.1f}V{top:.1f}H{right:.1f}V{floor:.1f}z" for left, right, top in bars)
        x, y = self.across.place(x), self.up.place(y)
        if kind == "line" and len(x) > 1:
            x, y = map(np.array, thinned(x, y, joined=True))
            return "M" + " ".join(f"{a:.1f} {b:.1f}" for a, b in zip(self._x(x), self._y(y), strict=True))
        x, y = self._x(x), self._y(y)
        if sum(len(each[0]) for each in self.points) > _MANY_POINTS:  # Marks that hide each other are drawn once.
            cell = 4 * math.sqrt(len(self.points))
            kept = np.unique(x // cell * _WIDTH + y // cell, return_index=True)[1]
            x, y = x[kept], y[kept]
        mark = _MARKS[_rank(self.chart, index) % len(_MARKS)]
        return "".join(f"M{a:.0f} {b:.0f}{mark}" for a, b in zip(x, y, strict=True))


def _points(chart: Chart, index: int) -> tuple[Array, Array, float]:
    """What can be drawn of a series, and the width of its bars if it has any."""
    series, width = chart.series[index], 0.0
    if series.kind == "bar":
        x, y, width = chart.bars(index)
    elif series.kind == "hist":
        counts, edges = chart.histogram(series)
        width = edges[1] - edges[0]
        x, y = edges[:-1][counts > 0] + width / 2, counts[counts > 0].astype(float)
    else:
        x, y = series.x[chart.drawable(series)], series.y[chart.drawable(series)]
    return x, np.log10(y) if chart.logy else y, width


def _rank(chart: Chart, index: int) -> int:
    """How many series of its kind come before this one."""
    return sum(each.kind == chart.series[index].kind for each in chart.series[:index])


def _is_joined(chart: Chart, index: int) -> bool:
    series = chart.series[index]
    return series.kind == "line" and int(np.count_nonzero(chart.drawable(series))) > 1


def _sample(chart: Chart, index: int, x: int, y: int) -> str:
    """A series' path in the legend."""
    if chart.series[index].kind in ("bar", "hist"):
        return f"M{x + 5} {y - 5}h12v10h-12z"
    return f"M{x} {y}h22" if _is_joined(chart, index) else f"M{x + 11} {y}{_MARKS[_rank(chart, index) % len(_MARKS)]}"


def _painted(chart: Chart, index: int, path: str) -> str:
    colour, kind = _COLOURS[chart.colour(index)], chart.series[index].kind
    if _is_joined(chart, index):
        style = f'fill="none" stroke-width="2" stroke-dasharray="{_DASHES[_rank(chart, index) % len(_DASHES)]}"'
    else:
        style = f'fill="{colour}" fill-opacity="{0.5 if kind == "hist" else 0.85}" stroke-width="1.3"'
    return f'<path d="{path}" stroke="{colour}" stroke-linejoin="round" {style}/>'
