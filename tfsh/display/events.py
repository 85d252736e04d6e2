"""Output as a stream of events, for a front end that is not a terminal: a notebook or a page."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeVar

from tfsh.display.progress import progress_line, tracked
from tfsh.display.terminal import harmless, report_lines
from tfsh.display.view import Line, View
from tfsh.errors import Diagnostic

T = TypeVar("T")

_USUAL_WIDTH = 100


class Event:
    """One piece of output. A view shows the graph as it is when it is rendered, so render it as it comes."""

    def __init__(
        self, content: str | Diagnostic | View, *, is_log: bool = False, is_value: bool = False, live: str = ""
    ) -> None:
        self._content = content
        self.diagnostic = content if isinstance(content, Diagnostic) else None
        self.kind: Literal["text", "diagnostic", "view"] = (
            "text" if isinstance(content, str) else "diagnostic" if self.diagnostic else "view"
        )
        self.stream: Literal["stdout", "stderr"] = "stderr" if is_log or self.diagnostic else "stdout"
        self.is_value = is_value  # The view is of a statement's value, and not what a command shows.
        self.live = live  # If it is not empty, this view takes the place of the last one that had the same.

    def text(self, width: int = _USUAL_WIDTH, *, colour: bool = False) -> str:
        """As a terminal shows it, with its line ends. `colour` adds a terminal's escape codes."""
        if isinstance(self._content, str):
            return self._content
        paint = _painted if colour else lambda text, style: text
        return "".join("".join(paint(*piece) for piece in line).rstrip() + "\n" for line in self.view.lines(width))

    def html(self, width: int = _USUAL_WIDTH) -> str:
        """A fragment that needs nothing from outside. `width` is the room in characters."""
        from tfsh.display.screen import html_of

        return html_of(self.view, width)

    def svg(self) -> str | None:
        """The picture, if this is one."""
        from tfsh.display.screen import svg_of

        return svg_of(self.view)

    @property
    def view(self) -> View:
        """For tfsh's own front ends."""
        content = self._content
        if isinstance(content, str):
            return _Lines(lambda width: [[(line, "")] for line in content.removesuffix("\n").split("\n")])
        return _Lines(lambda width: report_lines(content, width)) if isinstance(content, Diagnostic) else content

    def __repr__(self) -> str:
        return f"<Event {self.kind} on {self.stream}>"


class _Lines(View):
    def __init__(self, lay_out: Callable[[int], list[Line]]) -> None:
        self._lay_out = lay_out

    def lines(self, width: int) -> list[Line]:
        return self._lay_out(width)


_NOTHING = _Lines(lambda width: [])


def _painted(text: str, style: str) -> str:
    from rich.color import ColorSystem
    from rich.style import Style

    return Style.parse(style).render(text, color_system=ColorSystem.STANDARD) if style else text


class EventOutput:
    def __init__(self, hear: Callable[[Event], object]) -> None:
        self._hear = hear
        self._panel: tuple[str, type[View]] | None = None  # the live view that is on show

    def print(self, text: str, end: str = "\n") -> None:
        self._hear(Event(harmless(text) + (end if end == "\r" else harmless(end))))

    def log(self, text: str) -> None:
        self._hear(Event(harmless(text) + "\n", is_log=True))

    def echo(self, value: object) -> None:
        from tfsh.display.values import ValueView

        self._hear(Event(ValueView(value), is_value=True))

    def show(self, view: Any) -> None:
        if isinstance(view, list):
            for part in view:
                self.show(part)
        elif isinstance(view, str):
            self.print(view)
        else:
            if self._panel and isinstance(view, self._panel[1]):
                self.end_live(lambda: None)
            self._hear(Event(view))

    def report(self, diagnostic: Diagnostic) -> None:
        self._hear(Event(diagnostic))

    def show_live(self, view: View) -> None:
        self._panel = self._panel or (uuid.uuid4().hex, type(view))
        self._hear(Event(view, live=self._panel[0]))

    def end_live(self, last_state: Callable[[], View | None]) -> None:
        """A live view stays on a screen, so it must not stop short of the end. With no last state it is erased."""
        if panel := self._panel:
            self._panel = None
            self._hear(Event(last_state() or _NOTHING, live=panel[0]))

    def track(self, turns: Iterable[T]) -> Iterable[T]:
        place = ""

        def draw(done: int, total: int, seconds: float) -> None:
            nonlocal place
            place = place or uuid.uuid4().hex
            bar = _Lines(lambda width: [progress_line(done, total, seconds, width, how_to_stop="")])
            self._hear(Event(bar, live=place))

        def erase() -> None:
            if place:
                self._hear(Event(_NOTHING, live=place))

        return tracked(turns, draw, erase)
