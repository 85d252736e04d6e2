"""Views for a screen: HTML and SVG, written once for a notebook and for a page.

Jupyter strips scripts, style sheets and inline SVG from a notebook that it does not trust. So text and tables carry
their own styles, and a picture is an `img`. Only `player` has a script, which takes the place of a still picture.
"""

from __future__ import annotations

import sys
from itertools import groupby

from tfsh.display.diagram.drawing import Drawing
from tfsh.display.learning.backprop_text import BackpropView
from tfsh.display.learning.monitor_text import CurveView
from tfsh.display.listing import OpsTable
from tfsh.display.pictures.chart_view import ChartView
from tfsh.display.pictures.sheet import SheetView
from tfsh.display.screen.charts import chart_svg, curve_svg
from tfsh.display.screen.player import player
from tfsh.display.screen.plays import Backprop, Play, Steps
from tfsh.display.screen.scenes import Scene
from tfsh.display.screen.sheets import sheet_svg
from tfsh.display.screen.tables import table_html
from tfsh.display.screen.text import picture, preformatted
from tfsh.display.table import Table
from tfsh.display.tracing.listing import StepView
from tfsh.display.view import QUIET, Composite, View, wrap

_TEXT_COLUMNS = 100
_TABLE_COLUMNS = 120


def html_of(view: View) -> str:
    """A fragment that needs nothing from outside, and shows a still picture with no script."""
    # The last two classes keep MathJax from reading what stands between dollar signs as TeX.
    return f'<div class="tfsh mathjax_ignore tex2jax_ignore">{_html(view)}</div>'


def svg_of(view: View) -> str | None:
    """The view as a picture, if it is one. For `step` and `backprop`, that is how the run ends."""
    match view:
        case Drawing():
            return Scene(Play(view)).svg
        case StepView():
            return Scene(Steps(view)).svg
        case BackpropView():
            return Scene(Backprop(view.story)).svg
        case ChartView():
            return chart_svg(view.chart)
        case SheetView():
            return sheet_svg(view)
        case CurveView():
            return curve_svg(view)
    return None


def _html(view: View) -> str:
    match view:
        case Drawing():
            return player(Play(view))
        case StepView():
            return player(Steps(view), when_still=_parts(view))
        case BackpropView():
            return player(Backprop(view.story)) + preformatted(view.lines(_TEXT_COLUMNS))
        case ChartView():
            words = view.chart.title or "a plot of " + ", ".join(each.label for each in view.chart.series)
            return picture(chart_svg(view.chart), words) + preformatted(view.note(_TEXT_COLUMNS))
        case SheetView():
            words = view.caption("black", "white")
            return picture(sheet_svg(view), words) + preformatted(wrap([(words, QUIET)], _TEXT_COLUMNS))
        case CurveView():
            return picture(svg, f"{view.name} at each step") if (svg := curve_svg(view)) else ""
        case Table():
            return table_html(view)
        case OpsTable():  # Its cells wrap here, so the inputs need no line of their own.
            return _parts(view, sys.maxsize)
        case Composite():
            return _parts(view)
    return preformatted(view.lines(_TEXT_COLUMNS))


def _parts(view: Composite, width: int = _TABLE_COLUMNS) -> str:
    html = []
    for _, run in groupby(view.parts(width), lambda part: isinstance(part, View)):
        parts = list(run)
        html += [_html(part) for part in parts if isinstance(part, View)]
        html.append(preformatted(part for part in parts if not isinstance(part, View)))
    return "".join(html)
