"""Views for a screen: HTML and SVG, written once for a notebook and for a page."""

from __future__ import annotations

from tfsh.display.diagram.drawing import Drawing
from tfsh.display.diagram.svg import to_svg
from tfsh.display.screen.text import preformatted
from tfsh.display.view import View

_TEXT_COLUMNS = 100
_PICTURE_COLUMNS = 150


def html_of(view: View) -> str:
    """A fragment that needs nothing from outside, and shows a still picture with no script."""
    picture = svg_of(view)
    if picture is None:
        return preformatted(view.lines(_TEXT_COLUMNS))
    return f'<div class="tfsh" style="overflow-x:auto">{picture}</div>'


def svg_of(view: View) -> str | None:
    """The view as a picture, if it is one."""
    return to_svg(view.layout(_PICTURE_COLUMNS)) if isinstance(view, Drawing) else None
