"""Replays a student's work as the grader does. The grader, the tick and `handin` all go through this."""

from __future__ import annotations

import contextlib
import functools
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tfsh.catalog import Command
from tfsh.errors import LimitError, TfshError, TfshNameError, TfshPermissionError, TfshSyntaxError
from tfsh.output import Silence
from tfsh.runtime.devices import Device
from tfsh.runtime.hardware import Hardware
from tfsh.tutor.checks.attempt import Attempt, TaskVerdict
from tfsh.tutor.course.lesson import Lesson, Task
from tfsh.tutor.sandbox.allowance import Allowance
from tfsh.tutor.sandbox.files import MemoryFiles
from tfsh.tutor.sandbox.workspace import sandboxed_workspace
from tfsh.tutor.work.steps import WorkStep
from tfsh.workspace import Workspace

# Each statement has the time limit to itself, so that abandoned tries cost nothing. All together have it this often.
ALLOWANCES_FOR_A_TASK = 10

_QUOTED_CHARACTERS = 60
_MESSAGE_CHARACTERS = 300


def fresh_attempt(
    lesson: Lesson,
    task: Task,
    steps: Sequence[WorkStep],
    commands: Mapping[str, Command],
    files: MemoryFiles | None = None,
) -> Attempt:
    """In a workspace that is the same on every machine. Unless `files` are given, it reads the course's data."""
    files = files or MemoryFiles(lesson.path.parent, lambda path: False)
    pictures = {word: commands[word]._replace(call=_undrawn(commands[word].call)) for word in ("plot", "image")}
    workspace = sandboxed_workspace(Silence(), {**commands, **pictures}, files)
    workspace.context.hardware = _StandIns({name for step in steps for name in step.devices})
    return Attempt(workspace, lesson, task)


def play(
    attempt: Attempt,
    steps: Iterable[WorkStep],
    allowance: Allowance,
    timing: Callable[[], contextlib.AbstractContextManager[None]] | None = None,
) -> Iterator[tuple[WorkStep, list[TfshError]]]:
    """Each step, once it has run, with its errors. One that reaches the time limit ends there, as by Ctrl-C."""
    start = time.thread_time()
    for step in steps:
        if time.thread_time() - start > ALLOWANCES_FOR_A_TASK * allowance.seconds:
            raise allowance.all_out_of_time(ALLOWANCES_FOR_A_TASK)
        try:
            with timing() if timing else attempt.pace.timing(allowance):
                errors = attempt.replay([step])
        except LimitError as breach:  # It came just before or after the statement.
            errors = [breach]
        yield step, errors


class RehearsalOutcome(NamedTuple):
    fault: str  # why the work fails, if it does
    doubt: str = ""  # a statement that the limits or the sandbox stopped, which a hidden check might miss


def rehearse(
    lesson: Lesson, task: Task, steps: Sequence[WorkStep], commands: Mapping[str, Command]
) -> RehearsalOutcome:
    """It runs in this process, so it is for one's own work."""
    try:
        with fresh_attempt(lesson, task, steps, commands) as attempt:
            attempt.start()
            errors = [error for _, raised in play(attempt, steps, Allowance()) for error in raised]
            verdict = attempt.judge()
    except TfshError as error:
        return RehearsalOutcome(told(error))
    return RehearsalOutcome("" if verdict.passed else reason(verdict, errors), next(map(told, _grave(errors)), ""))


def _grave(errors: list[TfshError]) -> list[TfshError]:
    return [error for error in errors if isinstance(error, LimitError | TfshPermissionError)]


def reason(verdict: TaskVerdict, errors: list[TfshError], is_shared: bool = False) -> str:
    """What the check found, and then the teacher's reply to this mistake, or the error most likely behind it."""
    if unparsed := [error for error in errors if isinstance(error, TfshSyntaxError)]:
        return f"SyntaxError: {told(unparsed[0])}"
    found = _short(verdict.reason, _MESSAGE_CHARACTERS)
    if is_shared:  # Lines meant for other tasks miss their set-up.
        errors = [error for error in errors if not isinstance(error, TfshNameError)]
    grave = _grave(errors)
    if verdict.mistake and not grave:
        return f"{found}. {' '.join(verdict.mistake.reply.split())}"
    if causes := grave or errors:
        return f"{found}; {causes[0].kind}: {told(causes[0])}"
    return found


def told(error: TfshError, lesson: Lesson | None = None) -> str:
    message = _short(error.message, _MESSAGE_CHARACTERS)
    if error.span is None:
        return message
    if lesson and error.span.source.name == str(lesson.path):
        return f"{message}, on line {error.span.line} of the lesson"
    return f"{message}, in `{_short(error.span.line_text, _QUOTED_CHARACTERS)}`"


def _short(text: str, length: int) -> str:
    text = " ".join(text[: 10 * length].split())
    return text if len(text) <= length else f"{text[: length - 3]}..."


class _StandIns(Hardware):
    """Beside the CPU, only the devices that the student's work asked for and found. NumPy plays them."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__(lambda text: None)
        self._others = [Device(name.partition(":")[0], int(name.partition(":")[2])) for name in sorted(names)]
        self.preferred = self.of_type("CPU", {})[0]

    def of_type(self, device_type: str, counts: Mapping[str, int]) -> list[Device]:
        if device_type == "CPU":
            return super().of_type(device_type, counts)
        return [each for each in self._others if each.device_type == device_type][: counts.get(device_type)]


def _undrawn(draw: Callable[..., Any]) -> Callable[..., Any]:
    """A picture's file is written empty, since drawing needs a library that the teacher may not have."""

    @functools.wraps(draw)
    def call(workspace: Workspace, *values: Any, file: str | Path | None = None, **options: Any) -> None:
        draw(workspace, *values, **options)
        if file is not None:
            with workspace.context.files.replacing(file):
                pass

    return call
