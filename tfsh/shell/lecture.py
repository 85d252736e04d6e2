"""`tfsh present`: the lecturer's side of a talk. An empty line goes on, and anything else is a question to run."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Callable
from pathlib import Path

from tfsh.decoding import decode
from tfsh.display.plain import PlainOutput
from tfsh.display.table import Column, Table
from tfsh.display.terminal import TerminalOutput, is_dumb
from tfsh.display.view import Line
from tfsh.lang.syntax.parser import is_unfinished
from tfsh.lang.syntax.transcripts import CONTINUATION, PROMPT
from tfsh.output import flush_stdout
from tfsh.tutor.guide.screens import Sentence
from tfsh.tutor.lecture.notes import write_notes
from tfsh.tutor.lecture.script import LectureStep
from tfsh.tutor.lecture.talk import Talk
from tfsh.tutor.lecture.transcript import Lines, StepScreen
from tfsh.workspace import Workspace

_MOVE = re.compile(r"(back)(?: +([0-9]{1,9}))?|(goto)(?: +(\w[^=]*))?")


def present(workspace: Workspace, path: Path, notes: Path | None) -> bool:
    context = workspace.context
    if notes:
        talk = Talk(workspace, path)
        write_notes(talk, notes)
        talk.output.print(f"wrote {notes}")
    elif not (sys.stdin.isatty() and sys.stdout.isatty()):
        if not sys.stdout.isatty():
            context.output = PlainOutput(stderr=sys.stdout)  # A lecture's errors are a part of it.
        Lecturer(Talk(workspace, path)).follow_pipe()
    elif is_dumb() or not isinstance(context.output, TerminalOutput):
        lecturer = Lecturer(Talk(workspace, path), is_live=True)
        lecturer.talk.output.show(Sentence("Enter goes on, `back` goes back, and Ctrl-D leaves."))
        lecturer.follow(lambda: _whole_input(workspace, input))
    else:
        from tfsh.shell.projector import Clicker, Projector

        context.output = projector = Projector()
        lecturer = Lecturer(Talk(workspace, path), is_live=True)
        lecturer.new_screen, lecturer.room = projector.clear, projector.room
        projector.clear()
        lecturer.follow(Clicker(workspace, projector).read)
    return True


class Lecturer:
    def __init__(self, talk: Talk, is_live: bool = False) -> None:
        self.talk = talk
        self.new_screen: Callable[[], None] = lambda: talk.output.print("")
        self.room: Callable[[], int] = lambda: 0  # the lines that a screen has for earlier steps
        self._is_live = is_live
        self._is_asking = False  # whether the next step is on the screen, and waits for the class to guess

    def follow(self, read: Callable[[], str]) -> None:
        """Until the input ends."""
        if (first := self.talk.next_step) and not first.code:
            self._forward()
        while True:
            self.talk.workspace.status = self._status()
            try:
                flush_stdout()
                self._obey(read())
            except KeyboardInterrupt:
                if not self._is_live:
                    raise
            except EOFError:
                return

    def follow_pipe(self) -> None:
        """Piped lines are taken as typed, and then the rest is played."""
        self.follow(lambda: _whole_input(self.talk.workspace, _piped_line))
        while self.talk.next_step:
            self._forward()
            flush_stdout()

    def _obey(self, typed: str) -> None:
        talk = self.talk
        if typed.strip() in ("", "next"):
            self._forward()
        elif not (move := _MOVE.fullmatch(typed.strip())):
            if not self._is_live:
                self._show(LectureStep("", typed))
            talk.ask(typed)
            if self._is_asking:  # Or its result would come under the question.
                self._show(LectureStep("", talk.steps[talk.place].code))
        elif move[1]:
            self._go_to(talk.place + self._is_asking - int(move[2] or 1))
        elif place := self._find(move[4] or ""):
            self._go_to(place)
        else:
            rows = [[str(number), step.heading] for number, step in enumerate(talk.steps, 1) if step.heading]
            advice = Sentence(f"`goto` takes a step's number, from 1 to {len(talk.steps)}, or a word of one heading.")
            talk.output.show([Table([Column("step", right=True), Column("")], rows)] * bool(rows) + [advice])

    def _forward(self) -> None:
        talk = self.talk
        if not (step := talk.next_step):
            talk.output.show(Sentence("That is the end. `back` and `goto` return, and Ctrl-D leaves."))
            return
        if not self._is_asking:
            if step.heading and talk.place:
                self.new_screen()
            self._show(step)
        self._is_asking = self._is_live and step.asks and not self._is_asking
        if not self._is_asking and not talk.advance() and not self._is_live:
            raise KeyboardInterrupt

    def _go_to(self, place: int) -> None:
        talk, self._is_asking = self.talk, False
        opening = int(bool(talk.steps) and not talk.steps[0].code)  # It is shown from the start.
        shown = talk.go_to(max(place, opening), _width(talk))
        lines: list[Line] = shown.pop() if shown else []
        while shown and len(shown[-1]) + len(lines) <= self.room():
            lines = shown.pop() + lines
        self.new_screen()
        if not self.room():
            talk.output.show(Sentence(f"(at step {talk.place} of {len(talk.steps)})"))
        if lines:
            talk.output.show(Lines(lines))

    def _find(self, name: str) -> int:
        """The number of a step, or 0."""
        steps = self.talk.steps
        if re.fullmatch("[0-9]{1,9}", name):
            return int(name) if int(name) <= len(steps) else 0
        near = [number for number, step in enumerate(steps, 1) if name and name.casefold() in step.heading.casefold()]
        return near[0] if len(near) == 1 else 0

    def _show(self, step: LectureStep) -> None:
        self.talk.output.show(StepScreen(step, self.talk.workspace.commands))

    def _status(self) -> str:
        talk = self.talk
        onward = "Enter runs it" if self._is_asking else "Enter goes on" if talk.next_step else "the end"
        return f"step {talk.place + self._is_asking} of {len(talk.steps)}: {onward}, ← back, or type"


def _width(talk: Talk) -> int:
    return talk.output.width if isinstance(talk.output, PlainOutput) else 80


def _whole_input(workspace: Workspace, read_line: Callable[[str], str]) -> str:
    text = read_line(PROMPT)
    with contextlib.suppress(EOFError):
        while is_unfinished(text, workspace.commands):
            text += "\n" + read_line(CONTINUATION)
    return text.rstrip()


def _piped_line(prompt: str) -> str:
    if sys.stdin.isatty() or not (line := sys.stdin.buffer.readline()):
        raise EOFError
    return decode(line).text.rstrip("\r\n")
