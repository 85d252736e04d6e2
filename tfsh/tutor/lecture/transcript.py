"""How a lecture's steps look, and an output that keeps what they show, for the notes and for drawing a screen again."""

from __future__ import annotations

import io
from collections.abc import Iterable, Mapping
from typing import Any, TextIO, TypeVar

from tfsh.catalog import Command
from tfsh.display.code import highlight, printable
from tfsh.display.markdown import Markdown
from tfsh.display.terminal import TerminalOutput
from tfsh.display.view import QUIET, Line, View, wrap
from tfsh.lang.syntax.transcripts import CONTINUATION, PROMPT
from tfsh.tutor.guide.screens import Banner
from tfsh.tutor.lecture.script import LectureStep

T = TypeVar("T")


class StepScreen(View):
    """The prose, and then the statement as if it had been typed."""

    def __init__(self, step: LectureStep, commands: Mapping[str, Command]) -> None:
        self.step = step
        self.commands = commands

    def lines(self, width: int) -> list[Line]:
        step, lines = self.step, list[Line]()
        prose = step.prose.partition("\n")[2] if step.heading else step.prose
        if step.heading:
            lines += Banner(step.heading).lines(width)
        if prose.strip():
            lines += [[], *Markdown(prose, self.commands).lines(width)]
        if step.code:
            lines += [[]] * bool(lines)
            for number, line in enumerate(highlight(step.code, self.commands)):
                prompt = (CONTINUATION, QUIET) if number else (PROMPT, "bold")
                lines += wrap([prompt, *printable(line)], width, len(PROMPT) + 4)
        return lines


class Lines(View):
    """Lines that are laid out already."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines

    def lines(self, width: int) -> list[Line]:
        return self._lines


class Transcript(TerminalOutput):
    """Each view is laid out at once, since the graph behind it goes on changing."""

    def __init__(self, width: int) -> None:
        super().__init__(io.StringIO(), io.StringIO(), width)
        self.lines: list[Line] = []

    def print(self, text: str, end: str = "\n") -> None:
        if not (text := text + end):
            return
        parts = [printable([(part, "")]) for part in text.removesuffix("\n").split("\n")]
        if self._line_is_open:
            self.lines[-1] += parts.pop(0)
        self.lines += parts
        self._line_is_open = not text.endswith("\n")

    def log(self, text: str) -> None:
        self._line_is_open = False
        self.print(text)

    def show(self, view: Any) -> None:
        if isinstance(view, View):
            self._write(None, view.lines(self.width))
        else:
            super().show(view)

    def track(self, turns: Iterable[T]) -> Iterable[T]:
        return turns

    def _write(self, stream: TextIO | None, lines: list[Line], end: str = "\n") -> None:
        self.lines += lines
        self._line_is_open = False
