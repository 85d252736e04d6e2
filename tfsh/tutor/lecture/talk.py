"""A lecture under way. To go back, it starts from nothing and plays all that came before again, in silence.

That restores everything at once: the graphs, the names, each session's values and iterators, and the random state.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

from tfsh.display.view import Line
from tfsh.errors import TfshError, TfshRuntimeError
from tfsh.lang.reading import read_file
from tfsh.output import Output, Silence
from tfsh.tutor.checks.record import OutputRecorder, Record, RunRecorder
from tfsh.tutor.lecture.files import LectureFiles
from tfsh.tutor.lecture.script import LectureStep, read_steps
from tfsh.tutor.lecture.transcript import StepScreen, Transcript
from tfsh.tutor.steering import OF_LESSONS, muted
from tfsh.tutor.work.pace import Pace, Stopped
from tfsh.workspace import PROMPT, Workspace

_SEED = 1  # Always the same, so that the rehearsal, the talk and the notes show the same numbers.


class _Played(NamedTuple):
    step: LectureStep
    is_typed: bool = False
    stopped: int | None = None  # the beat at which Ctrl-C stopped it


class Talk:
    def __init__(self, workspace: Workspace, path: Path) -> None:
        self.workspace = workspace
        self.name = str(path)
        self.steps = read_steps(read_file(path, self.name))
        self.place = 0  # how many of them have been played
        self._played: list[_Played] = []  # those, and the questions between them
        self._done_once: set[int] = set()  # the steps that have had their turn to write files
        self._pace = Pace()
        context = workspace.context
        self.output = context.output
        context.output = self._paced = OutputRecorder(self.output, Record(), self._pace)
        context.listener = self._runs = RunRecorder(context.listener, Record(), self._pace)
        context.files = self._files = LectureFiles(path.absolute().parent)
        self._verbosity = context.verbosity
        workspace.machine.commands = muted(workspace.commands, OF_LESSONS, _refuse)
        self._begin()

    @property
    def next_step(self) -> LectureStep | None:
        return self.steps[self.place] if self.place < len(self.steps) else None

    def advance(self, output: Output | None = None, *, may_write: bool = True) -> bool:
        """Run the next step's statement, and say whether it ran to its end or to an error, and not to Ctrl-C."""
        step, number, written = self.steps[self.place], self.place, list[Path]()
        is_replay = step.is_replay or number in self._done_once or not may_write
        self.place += 1
        self._files.on_write = written.append
        with self._showing(output or self.output):
            worked = self._play(_Played(step), is_replay)
            if written and is_replay and may_write:
                self._paced.log(f'a replay writes no files, so "{written[-1]}" on disk is as it was')
        if worked or written:
            self._done_once.add(number)
        return self._played[-1].stopped is None

    def ask(self, code: str) -> None:
        """Run what the lecturer has typed. It stands, until the talk goes back past it."""
        self.workspace.is_typed = True
        self._play(_Played(LectureStep("", code), is_typed=True), is_replay=False)

    def go_to(self, place: int, width: int) -> list[list[Line]]:
        """Make all be as it was just after that many steps. Gives how they looked, from the last heading on."""
        heading = max((at for at in range(place) if self.steps[at].heading), default=0)
        is_back = place <= self.place
        ahead = self._take_back(place) if is_back else [_Played(step) for step in self.steps[self.place : place]]
        shown: list[list[Line]] = []
        for played in self.output.track(ahead):
            output: Output = Silence()
            if self.place - played.is_typed >= heading:
                output = transcript = Transcript(width)
                transcript.show(StepScreen(played.step, self.workspace.commands))
                shown.append(transcript.lines)
            if not (self._repeat(played, output) if is_back else self.advance(output)):
                break
        return shown

    def _take_back(self, place: int) -> list[_Played]:
        """Start afresh, and give what must be played again: that many steps, and the questions before the last."""
        ends = [0, *(at + 1 for at, each in enumerate(self._played) if not each.is_typed)]
        again = self._played[: ends[place]]
        self._begin()
        return again

    def _begin(self) -> None:
        self.place, self._played = 0, []
        self._runs.record = Record()  # The old one would keep the old sessions alive.
        self.workspace.clear()
        self.workspace.context.repeat_randomness(_SEED)
        self.workspace.context.verbosity = self._verbosity
        self._files.rewind()

    def _repeat(self, played: _Played, output: Output) -> bool:
        self.place += not played.is_typed
        type_ahead, self.workspace.type_ahead = self.workspace.type_ahead, None  # An old `fix` must fill in no line.
        try:
            with self._showing(output):
                self._play(played, is_replay=True)
        finally:
            self.workspace.type_ahead = type_ahead
        return self._played[-1].stopped == played.stopped

    def _play(self, played: _Played, is_replay: bool) -> bool:
        """Says whether it worked. An error is shown, and is no reason to stop."""
        workspace, step, pace = self.workspace, played.step, self._pace
        self._played.append(played)
        if not step.code or played.stopped == 0:
            return False
        text = f"{step.remarks}\n{step.code}" if "allow:" in step.remarks else step.code
        first_line = step.line - text.count("\n") + step.code.count("\n")
        pace.beats, pace.stop_at = 0, played.stopped or 0
        try:
            with self._files.again() if is_replay else contextlib.nullcontext():
                try:
                    workspace.execute(text, PROMPT if played.is_typed else self.name, first_line)
                finally:
                    if workspace.machine.line_is_open:
                        self._paced.print("")
                        workspace.machine.line_is_open = False
        except TfshError as error:
            workspace.report(error)
        except KeyboardInterrupt as interrupt:
            self._played[-1] = played._replace(stopped=pace.beats)
            self._paced.log("interrupted" if isinstance(interrupt, Stopped) else "\ninterrupted")
        else:
            return True
        return False

    @contextlib.contextmanager
    def _showing(self, output: Output) -> Iterator[None]:
        self._paced.inner = output
        try:
            yield
        finally:
            self._paced.inner = self.output


def _refuse(workspace: Workspace, *values: object, **options: object) -> NoReturn:
    advice = "leave the lecture with Ctrl-D, and type `tfsh learn`"
    raise TfshRuntimeError("no-lesson", "a lesson's commands do nothing during a lecture", help=advice)
