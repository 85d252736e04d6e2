"""Styled lines as HTML. Plain text takes the page's own colour, and the others read on a light page and a dark one."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable
from html import escape

from tfsh.display import view
from tfsh.display.view import Line

GREY = "#7a7f87"  # for a picture's own words, since an `img` cannot know the page's colours
FONT = "Menlo, Consolas, 'DejaVu Sans Mono', monospace"

_LONGEST_DESCRIPTION = 200
_STYLES = {
    "bold": "font-weight:bold", "dim": f"color:{GREY}", "italic": "font-style:italic",
    "underline": "text-decoration:underline", "red": "color:#e0454b", "green": "color:#2c9148",
    "yellow": "color:#b07a0c", "blue": "color:#3d7fe0", "magenta": "color:#b05cd0", "cyan": "color:#178ca6",
}  # fmt: skip


def in_small_type(width: int) -> int:
    """The columns that a table or a drawing has, in the room of so many columns of text."""
    return width * 6 // 5


def preformatted(lines: Iterable[Line]) -> str:
    rows = [spans(line) for line in lines]
    text = "".join(row + "\n" for row in rows)
    # A browser drops the line end that follows the tag, so a first line that is empty survives.
    return f'<pre style="margin:0;line-height:1.25;white-space:pre;overflow-x:auto">\n{text}</pre>' if rows else ""


def spans(line: Line) -> str:
    return "".join(_span(text, style) for text, style in line)


def _span(text: str, style: str) -> str:
    rules = ";".join(_STYLES[word] for word in style.split() if word in _STYLES)
    return f'<span style="{rules}">{escape(text)}</span>' if rules and text else escape(text)


def as_text(words: str, width: int) -> str:
    """A user's words, for an element or an attribute. XML has no way to hold most control characters."""
    return escape(view.clip(view.escape(words), width))


def svg_document(width: float, height: float, shapes: Iterable[str]) -> str:
    size = f'width="{width:g}" height="{height:g}" viewBox="0 0 {width:g} {height:g}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{FONT}" font-size="12" fill="{GREY}">'
    return "\n".join([head, *shapes, "</svg>\n"])


def picture(svg: str, description: str) -> str:
    source = "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()
    words = as_text(description, _LONGEST_DESCRIPTION)
    return f'<img src="{source}" alt="{words}" style="display:block;max-width:100%;margin:4px 0">'
