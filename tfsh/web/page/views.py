"""What the page gets for a view or a diagnostic. A lesson's words become prose, and the rest is as in a notebook."""

from __future__ import annotations

from html import escape

from tfsh.display.events import Event
from tfsh.display.markdown import Markdown
from tfsh.display.screen import html_of
from tfsh.display.view import OP, View, text_of
from tfsh.tutor.guide.screens import Banner, Screen, Sentence, TaskText
from tfsh.web.page.editing import marked
from tfsh.web.page.output import Message
from tfsh.web.page.prose import prose_html, styled


def message_of(event: Event, columns: int) -> Message:
    if event.diagnostic:
        return {"kind": "diagnostic", "html": event.html(columns), "problem": marked(event.diagnostic)}
    if isinstance(event.view, TaskText):
        return {"kind": "task", "title": event.view.title}
    return {"kind": "view", "html": _html(event.view, columns), "live": event.live}


def _html(view: View, columns: int) -> str:
    match view:
        case Screen():
            return f'<div class="reply">{"".join(_html(part, columns) for part in view.parts)}</div>'
        case Markdown():
            return prose_html(view.text, view.commands)
        case Banner():
            return f'<div class="prose"><h3>{escape(view.title)}</h3></div>'
        case Sentence():
            words = (
                f"<code>{escape(text.strip('`'))}</code>" if style == OP else styled([(text, style)])
                for text, style in view.line
            )
            return f'<div class="prose"><p>{"".join(words)}</p></div>' if text_of(view.line) else ""
    return html_of(view, columns)
