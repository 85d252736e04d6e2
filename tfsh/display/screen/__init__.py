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
from tfsh.display.screen.text import in_small_type, picture, preformatted
from tfsh.display.table import Table
from tfsh.display.tracing.listing import StepView
from tfsh.display.view import QUIET, Composite, View, wrap

_USUAL_COLUMNS = 100


def html_of(view: View, width: int = _USUAL_COLUMNS) -> str:
    """A fragment that needs nothing from outside, and shows a still picture with no script."""
    # The last two classes keep MathJax from reading what stands between dollar signs as TeX.
    return f'<div class="tfsh mathjax_ignore tex2jax_ignore">{_html(view, width)}</div>'


def svg_of(view: View) -> str | None:
    """The view as a picture, if it is one. For `step` and `backprop`, that is how the run ends."""
    match view:
        case Drawing():
            return Scene(Play(view), _USUAL_COLUMNS).svg
        case StepView():
            return Scene(Steps(view), _USUAL_COLUMNS).svg
        case BackpropView():
            return Scene(Backprop(view.story), _USUAL_COLUMNS).svg
        case ChartView():
            return chart_svg(view.chart)
        case SheetView():
            return sheet_svg(view)
        case CurveView():
            return curve_svg(view)
    return None


def _html(view: View, width: int) -> str:
    match view:
        case Drawing():
            return player(Play(view), width)
        case StepView():
            return player(Steps(view), width, when_still=_parts(view, width))
        case BackpropView():
            return player(Backprop(view.story), width) + preformatted(view.lines(width))
        case ChartView():
            words = view.chart.title or "a plot of " + ", ".join(each.label for each in view.chart.series)
            return picture(chart_svg(view.chart), words) + preformatted(view.note(width))
        case SheetView():
            words = view.caption("black", "white")
            return picture(sheet_svg(view), words) + preformatted(wrap([(words, QUIET)], width))
        case CurveView():
            return picture(svg, f"{view.name} at each step") if (svg := curve_svg(view)) else ""
        case Table():
            return table_html(view)
        case OpsTable():  # Its cells wrap here, so the inputs need no line of their own.
            return _parts(view, width, has_no_edge=True)
        case Composite():
            return _parts(view, width)
    return preformatted(view.lines(width))


def _parts(view: Composite, width: int, has_no_edge: bool = False) -> str:
    html = []
    for _, run in groupby(
        view.parts(sys.maxsize if has_no_edge else in_small_type(width)), lambda part: isinstance(part, View)
    ):
        parts = list(run)
        html += [_html(part, width) for part in parts if isinstance(part, View)]
        html.append(preformatted(part for part in parts if not isinstance(part, View)))
    return "".join(html)
