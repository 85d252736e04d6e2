"""Output as plain text: what a pipe, a file and `--plain` get."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import Any, TextIO, TypeVar

from tfsh.errors import Diagnostic
from tfsh.lang.host.text import to_str
from tfsh.output import OutputClosed

T = TypeVar("T")

_USUAL_WIDTH = 80


class PlainOutput:
    """Writes to the given streams, or else to whatever `sys.stdout` and `sys.stderr` are at the time."""

    def __init__(self, stdout: TextIO | None = None, stderr: TextIO | None = None, width: int | None = None) -> None:
        self._stdout = stdout
        self._stderr = stderr
        self._width = width

    @property
    def _out(self) -> TextIO:
        return sys.stdout if self._stdout is None else self._stdout

    @property
    def _err(self) -> TextIO:
        return sys.stderr if self._stderr is None else self._stderr

    @property
    def width(self) -> int:
        columns = os.environ.get("COLUMNS", "")
        if self._width or (columns.isdecimal() and int(columns)):
            return self._width or int(columns)
        try:
            return os.get_terminal_size(self._out.fileno()).columns or _USUAL_WIDTH
        except (AttributeError, OSError, TypeError, ValueError):  # A stream need have no more than `write`.
            return _USUAL_WIDTH

    def print(self, text: str, end: str = "\n") -> None:
        try:
            self._out.write(text + end)
        except OSError as error:
            raise OutputClosed(error) from None

    def echo(self, value: object) -> None:
        self.print(to_str(value))

    def show(self, view: Any) -> None:
        """A view is a string, an object with a method `plain(width, unicode)`, or a list of views."""
        if isinstance(view, list):
            for part in view:
                self.show(part)
        else:
            self.print(view if isinstance(view, str) else view.plain(self.width, unicode=takes_unicode(self._out)))

    def log(self, text: str) -> None:
        try:
            # When both streams go to one file, their lines must stay in order.
            _flush(self._out)
            print(text, file=self._err)
            _flush(self._err)
        except OSError as error:
            raise OutputClosed(error) from None

    def report(self, diagnostic: Diagnostic) -> None:
        from tfsh.display.diagnostics import as_text

        self.log(as_text(diagnostic, self.width))

    def track(self, turns: Iterable[T]) -> Iterable[T]:
        return turns


def takes_unicode(stream: object) -> bool:
    return (getattr(stream, "encoding", None) or "utf-8").lower().startswith("utf")


def _flush(stream: TextIO) -> None:
    if hasattr(stream, "flush"):
        stream.flush()
