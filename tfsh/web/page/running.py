"""Runs what the page hands over: an input of the prompt, a file of the editor, or an earlier visit's statements."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tfsh.api import open_workspace, public_face
from tfsh.errors import TfshError
from tfsh.output import Silence
from tfsh.web.page.output import PageOutput
from tfsh.workspace import Workspace

SITE_COURSE = Path("/course")  # where a site that was built with --course has it


class Runner:
    def __init__(self, output: PageOutput) -> None:
        self.workspace = workspace = open_workspace(output)
        workspace.run_python = self._source_python
        workspace.type_ahead = lambda text: output.send({"kind": "suggest", "text": text})
        workspace.course_folder = SITE_COURSE if SITE_COURSE.is_dir() else None
        self._output = output
        self._shell = public_face(workspace)
        self._own: list[str] = workspace.history  # A lesson puts it aside.
        self._seconds = 0.0  # that those statements took
        self._has_python = False

    def enter(self, text: str) -> dict[str, Any]:
        return self._timed(lambda: self._shell.enter(text))

    def run_file(self, name: str) -> dict[str, Any]:
        """A program starts from nothing, as under `tfsh -i`. In a lesson it adds to the task's work."""
        if not self.workspace.lesson:
            self._begin_again()
        if self.workspace.lesson or name.lower().endswith(".py"):
            return self.enter(f"source {json.dumps(name, ensure_ascii=False)}")
        return self._timed(lambda: self._shell.enter_file(Path(name)))

    def replay(self, statements: Sequence[str], python: bool) -> dict[str, Any]:
        """Build the names and the graph again, in silence and writing no file. What fails is left out.

        A Python program might write all the same, so it runs only if the student has asked.
        """
        workspace, context = self.workspace, self.workspace.context

        def each_in_turn() -> str:
            outcome, context.output = "done", Silence()
            workspace.run_python = self._source_python if python else None
            try:
                with context.files.replaying(), contextlib.redirect_stdout(None), contextlib.redirect_stderr(None):
                    for statement in statements:
                        try:
                            workspace.execute(statement)
                        except TfshError:
                            outcome = "failed"
            except KeyboardInterrupt:
                outcome = "interrupted"
            finally:
                context.output, workspace.run_python = self._output, self._source_python
            return outcome

        self._begin_again()
        return self._timed(each_in_turn)

    def _begin_again(self) -> None:
        context = self.workspace.context
        self.workspace.clear()
        if context.monitor:  # It stays on, so that it can watch a whole program, and forgets the last one.
            from tfsh.display.learning.live import switch_on

            switch_on(context)
        context.make_room()
        self._own, self._seconds, self._has_python = self.workspace.history, 0.0, False

    def _timed(self, work: Callable[[], str]) -> dict[str, Any]:
        """The outcome, and what it takes to come back to this point."""
        start, count = time.monotonic(), len(self._own)
        with self._output.taking_streams():
            outcome = work()
        if len(self._own) > count:
            self._seconds += time.monotonic() - start
        lesson = self.workspace.lesson
        earlier = {"statements": self._own, "seconds": self._seconds, "hasPython": self._has_python}
        return {"outcome": outcome, "lesson": lesson and lesson._asdict(), "earlier": earlier}

    def _source_python(self, workspace: Workspace, file: str) -> None:
        from tfsh.v1.prompt import run_for

        self._has_python = True
        run_for(workspace, file)
