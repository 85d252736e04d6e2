"""Inside the sandbox: replays one student's work, task by task, and sends back each verdict with its reason."""

from __future__ import annotations

import gc
import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tfsh.catalog import Command
from tfsh.errors import LimitError, TfshError, TfshNameError, TfshPermissionError, TfshSyntaxError
from tfsh.output import Silence
from tfsh.tutor.checks.attempt import Attempt, Verdict, statements_of
from tfsh.tutor.course.lesson import Lesson, Task
from tfsh.tutor.grading.assignment import Shelf
from tfsh.tutor.sandbox.files import MemoryFiles
from tfsh.tutor.sandbox.guard import Guard
from tfsh.tutor.sandbox.workspace import sandboxed_workspace

PASSED = "passed"

_QUOTED_CHARACTERS = 60
_MESSAGE_CHARACTERS = 300


class Replay(NamedTuple):
    """For each task it sends "checking" once the work has run, and then "judged". After "stopped" it sends no more."""

    work: list[tuple[Lesson, Task, tuple[str, ...]]]
    is_shared: bool  # whether the text answers other tasks too
    shelf: Shelf
    commands: Mapping[str, Command]

    def run(self, guard: Guard) -> None:
        for lesson, task, pieces in self.work:
            try:
                with guard.timing():
                    passed, reason = self._judge(guard, lesson, task, pieces)
            except TfshError as error:
                passed, reason = False, f"the task's set-up failed: {_told(error)}"
            if guard.breach:
                guard.send("stopped", _told(guard.breach, lesson))
                return
            guard.send("judged", passed, reason)
            gc.collect()  # The next task should have all of the memory.

    def _judge(self, guard: Guard, lesson: Lesson, task: Task, pieces: Sequence[str]) -> tuple[bool, str]:
        files = MemoryFiles(self.shelf.folder, self.shelf.is_secret)
        workspace = sandboxed_workspace(Silence(), self.commands, files)
        with Attempt(workspace, lesson, task) as attempt:
            attempt.start()
            statements = (each for piece in pieces for each in statements_of(piece, workspace.commands))
            errors = attempt.replay(itertools.takewhile(lambda _: not guard.breach, statements))
            if guard.breach:
                return False, ""
            guard.send("checking")
            verdict = attempt.judge()
        return verdict.passed, PASSED if verdict.passed else self._reason(verdict, errors)

    def _reason(self, verdict: Verdict, errors: list[TfshError]) -> str:
        """What the check found, and then the teacher's reply to this mistake, or the error most likely behind it."""
        if unparsed := [error for error in errors if isinstance(error, TfshSyntaxError)]:
            return f"SyntaxError: {_told(unparsed[0])}"
        found = _short(verdict.reason, _MESSAGE_CHARACTERS)
        if verdict.mistake:
            return f"{found}. {' '.join(verdict.mistake.reply.split())}"
        if self.is_shared:  # Lines meant for other tasks miss their set-up.
            errors = [error for error in errors if not isinstance(error, TfshNameError)]
        grave = [error for error in errors if isinstance(error, LimitError | TfshPermissionError)]
        if causes := grave or errors:
            return f"{found}; {causes[0].kind}: {_told(causes[0])}"
        return found


def _told(error: TfshError, lesson: Lesson | None = None) -> str:
    message = _short(error.message, _MESSAGE_CHARACTERS)
    if error.span is None:
        return message
    if lesson and error.span.source.name == str(lesson.path):
        return f"{message}, on line {error.span.line} of the lesson"
    return f"{message}, in `{_short(error.span.line_text, _QUOTED_CHARACTERS)}`"


def _short(text: str, length: int) -> str:
    text = " ".join(text[: 10 * length].split())
    return text if len(text) <= length else f"{text[: length - 3]}..."
