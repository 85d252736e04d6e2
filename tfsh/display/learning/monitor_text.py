"""`monitor` as a loss curve and a table, live or afterwards."""

from __future__ import annotations

import math

import numpy as np

from tfsh.display.learning.verdicts import Report
from tfsh.display.table import Across, Cell, Column, Table
from tfsh.display.view import HEADING, NAME, OP, QUIET, WIDEST_PROSE, WRONG, Composite, Line, View, wrap
from tfsh.graph.wording import counted

_BLOCKS = " ▁▂▃▄▅▆▇█"
_CURVE_ROWS = 4
_CURVE_COLUMNS = 48
_MOST_LAYERS = 16
_COLUMNS = (
    Column("layer", NAME),
    Column("first gradient", right=True, least=14),
    Column("lately", right=True),
    Column("update/weight", right=True, least=13),
    Column("dead", right=True),
    Column("saturated", right=True, least=9),
    Column("", WRONG, least=11),
)


class MonitorView(Composite):
    is_paged = True

    def __init__(self, reports: list[Report]) -> None:
        self.reports = reports

    def parts(self, width: int) -> list[Line | View]:
        return [part for report in self.reports for part in (Line(), *_parts(report, width))][1:]


class CurveView(View):
    def __init__(self, report: Report) -> None:
        self.name = report.loss
        self.points = [(step, loss) for step, loss in report.curve if math.isfinite(loss)]

    def lines(self, width: int) -> list[Line]:
        return _curve(self.points, width)


def _parts(report: Report, width: int) -> list[Line | View]:
    title = f" {counted(report.steps, 'step')} of {report.name}"
    if report.curve:
        title += f"; {report.loss} {report.curve[0][1]:.3g} → {report.curve[-1][1]:.3g}"
    lines: list[Line | View] = [*wrap([(title, HEADING)], width, 1), CurveView(report), _table(report)]
    for verdict in report.verdicts:
        subject = "" if verdict.layer is None else f"{report.layers[verdict.layer].name}: "
        lines += wrap([(f" ! {subject}{verdict.text}", WRONG)], min(width, WIDEST_PROSE), 3)
    return lines


def _curve(points: list[tuple[int, float]], width: int) -> list[Line]:
    """Bars that rise from zero, so that a loss that hardly moves looks flat."""
    if len(points) < 2:
        return []
    steps, losses = np.array(points).T
    low, high = min(losses.min(), 0.0), losses.max()
    labels = [f"{high:.3g}", *[""] * (_CURVE_ROWS - 2), f"{low:.3g}"]
    margin = max(map(len, labels))
    count = max(2, min(_CURVE_COLUMNS, width - margin - 3))
    values = np.interp(np.linspace(steps[0], steps[-1], count), steps, losses)
    values[np.round((steps[losses.argmax()] - steps[0]) / (steps[-1] - steps[0]) * (count - 1)).astype(int)] = high
    heights = np.maximum(1, np.round((values - low) / ((high - low) or 1) * 8 * _CURVE_ROWS)).astype(int)
    lines: list[Line] = []
    for row, label in enumerate(labels):
        bars = "".join(_BLOCKS[each] for each in np.clip(heights - 8 * (_CURVE_ROWS - 1 - row), 0, 8))
        lines.append([(f" {label:>{margin}} │", QUIET), (bars.rstrip(), OP)])
    return lines


def _table(report: Report) -> Table:
    marked = {verdict.layer: verdict.kind for verdict in report.verdicts}
    rows: list[list[Cell] | Across] = []
    kept, count, skipped = _MOST_LAYERS // 2, len(report.layers), 0
    for index, (name, first, layer) in enumerate(report.layers):
        if kept <= index < count - kept and index not in marked:
            skipped += 1
            continue
        if skipped:
            rows.append(Across([(f"… {counted(skipped, 'more layer')}", QUIET)]))
            skipped = 0
        is_still = layer.gradient is None and layer.update is None
        sizes = ["none" if is_still else _size(first), _size(layer.gradient), _size(layer.update)]
        shares = ["" if share is None else f"{share:.0%}" for share in (layer.dead, layer.saturated)]
        rows.append([name, *sizes, *shares, f"← {marked[index]}" if index in marked else ""])
    return Table(_COLUMNS, rows)


def _size(value: float | None) -> str:
    return "" if value is None else f"{value:.1e}" if value else "0"
