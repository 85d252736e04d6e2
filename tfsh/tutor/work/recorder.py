"""Turns what a student types into steps which, replayed anywhere, do the same again."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Callable, Iterator

from tfsh.errors import Source, Span, TfshError
from tfsh.lang.syntax.parser import parse
from tfsh.tutor.steering import STEERING
from tfsh.tutor.work.own_files import OwnFiles
from tfsh.tutor.work.pace import Pace
from tfsh.tutor.work.steps import WorkStep
from tfsh.workspace import Workspace


class Recorder:
    """A sourced file is recorded as its statements, and an `undo` that takes it back as one `undo` for each."""

    def __init__(
        self, workspace: Workspace, pace: Pace, files: OwnFiles, ended: Callable[[str, TfshError | None], None]
    ) -> None:
        self.steps: list[WorkStep] = []
        self.seconds = 0.0  # that they took
        self.replayed = WorkStep("")  # the step that a replay is repeating
        self._workspace = workspace
        self._pace = pace
        self._files = files
        self._ended = ended  # hears of each step: the command that it was, if any, and its error
        self._is_in_step = False
        self._undos: dict[Span, int] = {}  # for each `source`, how many of its statements can be taken back
        self._undoable: list[Span] = []  # after the latest statement

    @contextlib.contextmanager
    def around(self, span: Span) -> Iterator[None]:
        word = "" if self._is_in_step else self._command(span.text)
        if self._is_in_step or word in STEERING:
            yield
        elif word == "source":
            before = set(self._workspace.undoable)
            self._undoable = []
            yield
            self._undos[span] = sum(self._undos.get(each, 1) for each in self._undoable if each not in before)
            self._undoable = self._workspace.undoable
        else:
            with self._step(span, word):
                yield

    @contextlib.contextmanager
    def _step(self, span: Span, word: str) -> Iterator[None]:
        workspace, pace, files = self._workspace, self._pace, self._files
        times = self._undos.get(workspace.undoable[-1], 1) if word == "undo" and workspace.undoable else 1
        nodes_before, start = len(workspace.context.graph.operations), time.monotonic()

        def keep(error: TfshError | None = None, stopped: int = 0) -> None:
            step = WorkStep(span.text, stopped, dict(files.read), self._devices(nodes_before), files.wrote_elsewhere)
            self.steps += [step] * (1 if error else times)
            self.seconds += time.monotonic() - start
            self._undoable = workspace.undoable
            self._ended(word, error)

        self._is_in_step, pace.beats, pace.stop_at = True, 0, self.replayed.stopped
        files.begin(self.replayed)
        try:
            yield
        except TfshError as error:
            keep(error)
            raise
        except KeyboardInterrupt:
            if pace.beats:
                keep(stopped=pace.beats)
            raise
        else:
            if span is not workspace.left_out:
                keep()
        finally:
            self._is_in_step, pace.stop_at = False, 0

    def _command(self, text: str) -> str:
        """The command that a statement is. A command's word may be a name too, as in `check = 1`."""
        word, workspace = re.match(r"\w*", text)[0], self._workspace  # type: ignore[index]
        if word not in workspace.commands or (text == word != "init" and word in workspace.names):
            return ""
        with contextlib.suppress(TfshError):
            if parse(Source(text), workspace.commands).children[0].type == "command":
                return word
        return ""

    def _devices(self, nodes_before: int) -> tuple[str, ...]:
        """Looking for devices is slow, so it waits until a node asks for one."""
        context = self._workspace.context
        if not any(re.search("GPU|XLA", op.device) for op in context.graph.operations[nodes_before:]):
            return self.replayed.devices
        return tuple(each.short_name for each in context.hardware.devices({}) if each.device_type != "CPU")
