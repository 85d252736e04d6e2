"""Output for a terminal: the views in colour, values with their dtype and shape, and progress bars."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import Any, TextIO, TypeVar

from tfsh.display.plain import PlainOutput
from tfsh.display.view import Line, View, columns, escape, text_of, to_ascii, wrap
from tfsh.errors import Diagnostic
from tfsh.output import OutputClosed

T = TypeVar("T")

_REPORT_STYLES = {
    "error": "bold red", "warning": "bold yellow", "message": "bold", "margin": "blue",
    "label": "cyan", "note": "bold", "help": "bold green",
}  # fmt: skip
_ERASE_LINE = "\r\x1b[K"


def is_dumb() -> bool:
    """Whether the terminal can do no more than print lines."""
    return os.environ.get("TERM", "").lower() in ("dumb", "unknown")


class TerminalOutput(PlainOutput):
    """rich is loaded when the first styled line is written, which keeps the start quick."""

    _bar_is_drawn = False

    def print(self, text: str) -> None:
        self._erase_bar()
        super().print(_harmless(text))

    def log(self, text: str) -> None:
        self._erase_bar()
        super().log(_harmless(text))

    def echo(self, value: object) -> None:
        from tfsh.display.values import ValueView

        self.show(ValueView(value))

    def show(self, view: Any) -> None:
        if not isinstance(view, View):
            super().show(view)
            return
        self._erase_bar()
        self._write(self._stdout or sys.stdout, view.lines(self.width))

    def report(self, diagnostic: Diagnostic) -> None:
        from tfsh.display.diagnostics import layout

        self._erase_bar()
        lines: list[Line] = []
        for line in layout(diagnostic, self.width):
            lines += _fitted([(text, _REPORT_STYLES.get(role, "")) for text, role in line], self.width)
        self._write(self._stderr or sys.stderr, lines)

    def track(self, turns: Iterable[T]) -> Iterable[T]:
        from tfsh.display.progress import tracked

        return turns if is_dumb() else tracked(turns, self._draw_bar, self._erase_bar)

    def _draw_bar(self, done: int, total: int, seconds: float) -> None:
        from tfsh.display.progress import progress_line

        self._bar_is_drawn = True
        self._control("\r")
        # The last two columns stay free, for the ^C that the terminal echoes.
        self._write(self._stdout or sys.stdout, [progress_line(done, total, seconds, self.width - 3)], end="")
        self._control("\x1b[K")

    def _erase_bar(self) -> None:
        if self._bar_is_drawn:
            self._control(_ERASE_LINE)
            self._bar_is_drawn = False

    def _control(self, codes: str) -> None:
        try:
            print(codes, end="", file=self._stdout or sys.stdout, flush=True)
        except OSError as error:
            raise OutputClosed(error) from None

    def _write(self, stream: TextIO, lines: list[Line], end: str = "\n") -> None:
        """Segments are never read as markup, and cost the same for each line however many there are."""
        from rich.console import Console
        from rich.segment import Segment, Segments
        from rich.style import Style

        spell = str if self._takes_unicode else to_ascii
        segments = []
        for line in lines:
            segments += [Segment(spell(text), Style.parse(style) if style else None) for text, style in line]
            segments.append(Segment(end))
        try:
            # A console that Ctrl-C has interrupted would keep its text, and write it again next time.
            Console(file=stream).print(Segments(segments), crop=False, end="")
        except OSError as error:
            raise OutputClosed(error) from None


def _harmless(text: str) -> str:
    """Text from a data file must not steer the terminal. Line ends and tabs keep their meaning."""
    if text.isprintable():
        return text
    return "".join(character if character in "\n\t\xa0" else escape(character) for character in text)


def _fitted(line: Line, width: int) -> list[Line]:
    """A line of a report, broken between words. A remark under the source keeps the margin beside it."""
    gutter = line[0][0]
    if not gutter.isspace() and gutter.strip() == "|" and columns(text_of(line)) > width:
        remark = text_of(line[1:]).lstrip(" ^")
        indent = min(columns(text_of(line[1:])) - columns(remark), width // 3)
        return [[line[0], *part] for part in wrap(line[1:], width - len(gutter), indent)]
    return wrap(line, width, 6 if line[0][0] in ("help", "note") or gutter.startswith(" ") else 2)
