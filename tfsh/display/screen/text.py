"""Styled lines as HTML. Plain text takes the page's own colour, and the others read on a light page and a dark one."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

from tfsh.display.view import Line

_STYLES = {
    "bold": "font-weight:bold", "dim": "opacity:.7", "italic": "font-style:italic",
    "underline": "text-decoration:underline", "red": "color:#e0454b", "green": "color:#2c9148",
    "yellow": "color:#b07a0c", "blue": "color:#3d7fe0", "magenta": "color:#b05cd0", "cyan": "color:#178ca6",
}  # fmt: skip


def preformatted(lines: Iterable[Line]) -> str:
    text = "\n".join("".join(_span(text, style) for text, style in line) for line in lines)
    # A browser drops the line end that follows the tag, so a first line that is empty survives.
    return f'<pre class="tfsh" style="margin:0;line-height:1.25;white-space:pre;overflow-x:auto">\n{text}</pre>'


def _span(text: str, style: str) -> str:
    rules = ";".join(_STYLES[word] for word in style.split() if word in _STYLES)
    return f'<span style="{rules}">{escape(text)}</span>' if rules and text else escape(text)
