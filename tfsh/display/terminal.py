"""Output for a terminal: the views in colour, values with their dtype and shape, and progress bars."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterable
from typing import Any, TextIO, TypeVar

from tfsh.display.plain import PlainOutput, takes_unicode
from tfsh.display.view import Line, View, columns, escape, text_of, to_ascii, width_of, wrap
from tfsh.errors import Diagnostic
from tfsh.output import OutputClosed

T = TypeVar("T")

_REPORT_STYLES = {
    "error": "bold red", "warning": "bold yellow", "message": "bold", "margin": "blue",
    "label": "cyan", "note": "bold", "help": "bold green",
}  # fmt: skip
_SAVE_CURSOR, _RESTORE_CURSOR = "\x1b7", "\x1b8"
_ERASE_LINE = "\r\x1b[K"
_HELP_INDENT = len("help: ")
_NARROWEST_REMARK = 40


def is_dumb() -> bool:
    """Whether the terminal can do no more than print lines."""
    return os.environ.get("TERM", "").lower() in ("dumb", "unknown")


class TerminalOutput(PlainOutput):
    """rich is loaded when the first styled line is written, which keeps the start quick."""

    _bar_is_drawn = False
    _panel_is_drawn = False
    _line_is_open = False
    _stop_watching: Callable[[], None] = staticmethod(lambda: None)

    def print(self, text: str, end: str = "\n") -> None:
        self._erase_bar()
        super().print(harmless(text), end if end == "\r" else harmless(end))
        if text or end:
            self._line_is_open = not (end or text).endswith("\n")
        if self._line_is_open:
            self._control("")  # A terminal would show nothing until the line ends.

    def log(self, text: str) -> None:
        self._erase_bar()
        super().log(harmless(text))

    def echo(self, value: object) -> None:
        from tfsh.display.values import ValueView

        self.show(ValueView(value))

    def show(self, view: Any) -> None:
        if not isinstance(view, View):
            super().show(view)
            return
        self._erase_bar()
        self._write(self._out, view.lines(self.width))

    def report(self, diagnostic: Diagnostic) -> None:
        self._erase_bar()
        self._write(self._err, report_lines(diagnostic, self.width))

    def track(self, turns: Iterable[T]) -> Iterable[T]:
        from tfsh.display.progress import tracked

        return turns if is_dumb() else tracked(turns, self._draw_bar, self._erase_bar)

    def _draw_bar(self, done: int, total: int, seconds: float) -> None:
        from tfsh.display.progress import progress_line

        if self._line_is_open:  # The bar would erase what is on it.
            return
        self._bar_is_drawn = True
        self._control("\r")
        # The last two columns stay free, for the ^C that the terminal echoes.
        self._write(self._out, [progress_line(done, total, seconds, self.width - 3)], end="")
        self._control("\x1b[K")

    def show_live(self, view: View) -> None:
        """Draw below the cursor and go back, so that whatever is written next can erase the view, and nothing else."""
        from tfsh.display.progress import watch_streams

        self._stop_watching()
        if not getattr(self._out, "isatty", bool)():  # The program has put a log in its place.
            return
        width = self.width - 1
        lines = view.lines(width)[: max(shutil.get_terminal_size().lines - 3, 0)]
        lines = [[], *([*line, (" " * (width - width_of(line)), "")] for line in lines)]
        # Going down and up again makes the screen scroll now, if it must, and keeps the column.
        self._control("\x1bD" * len(lines) + "\x1bM" * len(lines) + _SAVE_CURSOR)
        self._panel_is_drawn = True
        try:
            self._write(self._out, lines)
        finally:
            self._control("\x1b[J" + _RESTORE_CURSOR)
        if not self._bar_is_drawn:  # A Python program's `print` does not come through this object.
            self._stop_watching = watch_streams(self._erase_panel)

    def _erase_panel(self) -> None:
        self._stop_watching()
        if self._panel_is_drawn:
            self._panel_is_drawn = False
            self._control(f"{_SAVE_CURSOR}\x1b[B\r\x1b[J{_RESTORE_CURSOR}")

    def _erase_bar(self) -> None:
        self._erase_panel()
        if self._bar_is_drawn:
            self._control(_ERASE_LINE)
            self._bar_is_drawn = False

    def _control(self, codes: str) -> None:
        try:
            print(codes, end="", file=self._out, flush=True)
        except OSError as error:
            raise OutputClosed(error) from None

    def _write(self, stream: TextIO, lines: list[Line], end: str = "\n") -> None:
        """Segments are never read as markup, and cost the same for each line however many there are."""
        from rich.console import Console
        from rich.segment import Segment, Segments
        from rich.style import Style

        spell = str if takes_unicode(self._out) else to_ascii
        segments = []
        for line in lines:
            segments += [Segment(spell(text), Style.parse(style) if style else None) for text, style in line]
            segments.append(Segment(end))
        try:
            # A console that Ctrl-C has interrupted would keep its text, and write it again next time.
            Console(file=stream, force_jupyter=False).print(Segments(segments), crop=False, end="")
        except OSError as error:
            raise OutputClosed(error) from None


def report_lines(diagnostic: Diagnostic, width: int) -> list[Line]:
    from tfsh.display.diagnostics import layout

    styled = ([(text, _REPORT_STYLES.get(role, "")) for text, role in line] for line in layout(diagnostic, width))
    return [part for line in styled for part in _fitted(line, width)]


def harmless(text: str) -> str:
    """Text from a data file must not steer the terminal. Line ends and tabs keep their meaning."""
    if text.isprintable():
        return text
    return "".join(character if character in "\n\t\xa0" else escape(character) for character in text)


def _fitted(line: Line, width: int) -> list[Line]:
    """A line of a report, broken between words."""
    opening = line[0][0]
    if width_of(line) <= width:
        return [line]
    if opening.strip() == "|":
        return [[line[0], *part] for part in _fitted_remark(line[1:], width - len(opening))]
    if opening == "help":
        return _fitted_help(line, width)
    return wrap(line, width, _HELP_INDENT if opening == "note" or opening.startswith(" ") else 2)


def _fitted_remark(line: Line, width: int) -> list[Line]:
    """A remark that does not fit beside its carets goes below them, as near to their start as it can."""
    *carets, (text, style) = line
    marks, remark = text_of(carets), text.strip()
    column = len(marks.rstrip("^")) if marks else len(text) - len(text.lstrip())
    column = max(0, min(column, width - min(columns(remark), _NARROWEST_REMARK)))
    below = wrap([(" " * column + remark, style)], width, column) if remark else []
    return [*(wrap(carets, width) if marks else []), *below]


def _fitted_help(line: Line, width: int) -> list[Line]:
    """The code that ends a line of help is there to be typed, so it stays in one piece where it can."""
    *title, (text, style) = line
    wrapped = wrap(line, width, _HELP_INDENT)
    for colon in re.finditer(": ", text):
        words, code = text[: colon.start() + 1], text[colon.end() :]
        is_code = re.search(r"[(\[=]", code) and "`" not in code and words.count("`") % 2 == 0
        if is_code and width_of(wrapped[-1]) - _HELP_INDENT < columns(code) <= width - _HELP_INDENT:
            return [*wrap([*title, (words, style)], width, _HELP_INDENT), [(" " * _HELP_INDENT + code, style)]]
    return wrapped
