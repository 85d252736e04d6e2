"""A chart in characters. plotext draws the frame and the points; each series has its own mark as well as colour."""

from __future__ import annotations

import math
import re

import numpy as np
import plotext

from tfsh.display.pictures.chart import COLOURS, Chart, padded
from tfsh.display.view import HEADING, QUIET, Line, View, clip, columns, escape, wrap
from tfsh.graph.wording import counted
from tfsh.lang.host.arrays import Array

_HEIGHT = 16
_WIDEST = 100
_MARKS = "•x+*#@%&=ABCDEFGHJKL"
_FINE = 400  # Finer than any terminal, so that points on one such spot need drawing only once.
_COLOURED = r"\x1b\[38;5;(\d+)m([^\x1b]*)|\x1b\[[\d;]*m|([^\x1b]+)"
_FIRST_CODE = 16


class ChartView(View):
    def __init__(self, chart: Chart) -> None:
        self.chart = chart

    def lines(self, width: int) -> list[Line]:
        chart, width = self.chart, max(20, min(width - 1, _WIDEST))
        lines: list[Line] = [_centred(chart.title, width, HEADING)] if chart.title else []
        if above := " ".join(filter(None, [chart.ylabel, "(log scale)" if chart.logy else ""])):
            lines.append([(clip(escape(above), width), "")])
        lines += [self._styled(line) for line in self._drawn(width).rstrip("\n").split("\n")]
        if chart.xlabel:
            lines.append(_centred(chart.xlabel, width, ""))
        legend: Line = []
        for index, series in enumerate(chart.series):
            mark = "⠒⠒" if self._mark(index) == "braille" else self._mark(index)
            # No-break spaces keep each mark with its label.
            label = clip(escape(series.label), 30).replace(" ", "\xa0")
            legend += [("   " if index else " ", ""), (mark, self._style(index)), (f"\xa0{label}", "")]
        lines += [[(text.replace("\xa0", " "), style) for text, style in line] for line in wrap(legend, width, 1)]
        return lines + self.note(width)

    def note(self, width: int) -> list[Line]:
        lost = sum(int(np.count_nonzero(~self.chart.drawable(each))) for each in self.chart.series)
        reason = "nan, inf, or not above 0" if self.chart.logy else "nan or inf"
        return wrap([(f" {counted(lost, 'point')} not drawn: {reason}", QUIET)], width) if lost else []

    def _style(self, index: int) -> str:
        return COLOURS[self.chart.colour(index)]

    def _mark(self, index: int) -> str:
        """The first line is drawn finely and the first bars solid. All others use letters and signs."""
        kinds = [each.kind for each in self.chart.series]
        if kinds[index] != "scatter" and kinds.index(kinds[index]) == index:
            return "braille" if kinds[index] == "line" else "█"
        return _MARKS[index % len(_MARKS)]

    def _styled(self, line: str) -> Line:
        return [
            (marks, self._style(int(code) - _FIRST_CODE)) if code else (frame, QUIET)
            for code, marks, frame in re.findall(_COLOURED, line)
        ]

    def _drawn(self, width: int) -> str:
        chart = self.chart
        points = [_points(chart, index) for index in range(len(chart.series))]
        counts = all(each.kind == "hist" for each in chart.series)
        across = Axis(np.concatenate([x for x, _ in points]), max(2, width // 14))
        floor = [-0.3 if chart.logy else 0.0] if any(each.kind == "hist" for each in chart.series) else []
        if any(each.kind == "bar" for each in chart.series):
            floor.append(min(y.min(initial=1) for _, y in points) - 0.3 if chart.logy else 0.0)
        up = Axis(np.concatenate([floor, *(y for _, y in points)]), 5, chart.logy, whole=counts)
        plotext.clear_figure()
        plotext.limit_size(False, False)
        plotext.plot_size(width, _HEIGHT)
        plotext.theme("clear")
        plotext.xlim(0, 1)
        plotext.ylim(0, 1)
        plotext.xticks(*(across.named_ticks(chart.names, width - 10) if chart.names else across.ticks()))
        plotext.yticks(*up.ticks())
        for index, (series, (x, y)) in enumerate(zip(chart.series, points, strict=True)):
            if series.kind == "bar":
                x, y = _filled(x, y, floor[-1])
            xs, ys = thinned(across.place(x), up.place(y), series.kind == "line") if len(x) else ([], [])
            draw = plotext.plot if series.kind == "line" and len(xs) > 1 else plotext.scatter
            draw(xs, ys, marker=self._mark(index), color=_FIRST_CODE + index, fillx=series.kind == "hist")
        return plotext.build()


def _centred(text: str, width: int, style: str) -> Line:
    text = clip(escape(text), width)
    return [(" " * ((width - columns(text)) // 2), ""), (text, style)]


def _filled(x: Array, y: Array, floor: float) -> tuple[Array, Array]:
    """The points from the floor up, or down, to each of these. A bar of no height has none."""
    x, y = x[y != floor], y[y != floor]
    return np.tile(x, 2 * _HEIGHT), np.linspace(floor, y, 2 * _HEIGHT).ravel()


def _points(chart: Chart, index: int) -> tuple[Array, Array]:
    series = chart.series[index]
    if series.kind == "bar":
        middles, heights, width = chart.bars(index)
        across = np.linspace(-0.45, 0.45, max(2, 2 * _WIDEST // max(1, len(middles)))) * width
        x, y = np.add.outer(middles, across).ravel(), np.repeat(heights, len(across))
    elif series.kind == "hist":
        counts, edges = chart.histogram(series)
        x = np.linspace(edges[0], edges[-1], _FINE)
        y = counts[np.minimum(np.arange(_FINE) * len(counts) // _FINE, len(counts) - 1)]
        x, y = x[y > 0], y[y > 0].astype(float)
    else:
        x, y = series.x[chart.drawable(series)], series.y[chart.drawable(series)]
    return x, np.log10(y) if chart.logy else y


def thinned(x: Array, y: Array, joined: bool) -> tuple[list[float], list[float]]:
    """Few enough points to draw at once, that look the same. A line keeps the extremes of each stretch."""
    if not joined:
        kept = np.unique((x * _FINE).round() * 2 * _FINE + (y * _FINE / 4).round(), return_index=True)[1]
    elif len(x) > 4 * _FINE:
        stretches = np.array_split(np.arange(len(x)), _FINE)
        extremes = [each[pick(y[each])] for each in stretches for pick in (np.argmin, np.argmax)]
        kept = np.unique([0, *extremes, len(x) - 1])
    else:
        kept = np.arange(len(x))
    return x[kept].tolist(), y[kept].tolist()


class Axis:
    """Puts values between 0 and 1, and chooses round numbers to label. On a log axis the values are exponents."""

    def __init__(self, values: Array, most_ticks: int, log: bool = False, whole: bool = False) -> None:
        self.low, self.high = padded(values.min(), values.max()) if values.size else (0.0, 1.0)
        self.most_ticks = most_ticks
        self.log = log
        self.whole = (self.high - self.low >= 2) if log else whole or np.array_equal(values, values.round())

    def place(self, values: Array) -> Array:
        return (values - self.low) / (self.high - self.low)

    def named_ticks(self, names: tuple[str, ...], room: int) -> tuple[list[float], list[str]]:
        """As many of the names as have room, under 0, 1, 2 and so on."""
        step = math.ceil(len(names) * min(8, 2 + max(map(columns, names))) / room)
        labels = [clip(escape(name), room * step // len(names) - 2) for name in names[::step]]
        return self.place(np.arange(0, len(names), step)).clip(0, 1).tolist(), labels

    def ticks(self) -> tuple[list[float], list[str]]:
        least = max((self.high - self.low) / self.most_ticks, float(self.whole))
        unit = 10.0 ** math.floor(math.log10(least))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= 0.8 * least)
        values = np.arange(math.ceil(self.low / step - 0.05), math.floor(self.high / step + 0.05) + 1) * step
        if len(values) < 2 and not self.whole:
            values = np.array([self.low, self.high])
        labels = [f"{10.0**each:.3g}" if self.log else f"{each + 0.0:.10g}" for each in values]
        return self.place(values).clip(0, 1).tolist(), labels
