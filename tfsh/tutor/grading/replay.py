"""Inside the sandbox: replays one student's work, task by task, and sends back each verdict with its reason."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tfsh.catalog import Command
from tfsh.errors import LimitError, TfshError
from tfsh.tutor.checks.attempt import TaskVerdict
from tfsh.tutor.course.lesson import Lesson, Task
from tfsh.tutor.course.points import tidy
from tfsh.tutor.grading.assignment import Shelf
from tfsh.tutor.grading.gradebook import TaskMark, failure
from tfsh.tutor.sandbox.allowance import Allowance
from tfsh.tutor.sandbox.files import MemoryFiles
from tfsh.tutor.sandbox.guard import Guard
from tfsh.tutor.work.rehearsal import fresh_attempt, play, reason, told
from tfsh.tutor.work.steps import WorkStep, one_by_one

PASSED = "passed"
WAITING = "not marked yet"
HIDDEN = "a hidden check did not pass"

_LONGEST_ANSWER = 10_000


class NoGuard:
    """In place of the sandbox's guard: it holds the work to no limit, and hands each message to `send`."""

    timing = contextlib.nullcontext

    def __init__(self, allowance: Allowance, send: Callable[..., object]) -> None:
        self.breach: LimitError | None = None
        self.allowance = allowance
        self.send = send


class Replay(NamedTuple):
    """For each task it sends "checking" once the work has run, then "judged" and its mark. After "stopped", no more."""

    work: list[tuple[Lesson, Task, tuple[WorkStep, ...]]]
    is_shared: bool  # whether the text answers other tasks too
    is_typed: bool  # whether it is all that was tried at the prompt, so that each statement has its own time limit
    shelf: Shelf
    commands: Mapping[str, Command]

    def run(self, guard: Guard | NoGuard) -> None:
        for lesson, task, steps in self.work:
            try:
                with contextlib.nullcontext() if self.is_typed else guard.timing():
                    kind, mark = self._judge(guard, lesson, task, steps)
            except TfshError as error:
                kind, mark = "judged", failure(f"the task's set-up failed: {told(error)}")
            if guard.breach:
                kind, mark = "stopped", failure(told(guard.breach, lesson))
            guard.send(kind, *mark)
            if kind == "stopped":
                return
            gc.collect()  # The next task should have all of the memory.

    def _judge(
        self, guard: Guard | NoGuard, lesson: Lesson, task: Task, steps: Sequence[WorkStep]
    ) -> tuple[str, TaskMark]:
        timing = guard.timing if self.is_typed else contextlib.nullcontext

        def is_secret(path: Path) -> bool:
            is_key = path.name in self.shelf.keys and not attempt.workspace.context.files.by_lesson
            return is_key or self.shelf.is_secret(path)

        files = MemoryFiles(self.shelf.folder, is_secret)
        errors: list[TfshError] = []
        was_stopped = False
        with fresh_attempt(lesson, task, steps, self.commands, files) as attempt:
            with timing():
                attempt.start()
                steps = list(one_by_one(steps, self.commands))
            try:
                for _, raised in play(attempt, () if guard.breach else steps, guard.allowance, timing):
                    errors += raised
                    if self.is_typed:
                        was_stopped, guard.breach = was_stopped or bool(guard.breach), None
                        guard.send("working")
                    elif guard.breach:
                        break
            except LimitError as breach:
                guard.breach = breach
            if guard.breach:
                return "stopped", failure("")
            guard.send("checking")
            with timing():
                verdict = attempt.judge()
                points = task.points if verdict.passed else tidy(attempt.credit())
            answer = attempt.written_answer
        if answer:
            shortened = answer if len(answer) <= _LONGEST_ANSWER else f"{answer[:_LONGEST_ANSWER]} [cut short]"
            return "judged", TaskMark(False, WAITING, WAITING, answer=shortened)
        if verdict.passed:
            return "judged", TaskMark(True, PASSED, PASSED, points)
        why, feedback = (reason(each, errors, self.is_shared) for each in (verdict, _for_student(verdict, task)))
        return "stopped" if was_stopped else "judged", TaskMark(False, why, feedback, points)


def _for_student(verdict: TaskVerdict, task: Task) -> TaskVerdict:
    """The replies to wrong answers would tell what a hidden check rejects, so the students' copy lacks them too."""
    return TaskVerdict(False, HIDDEN if verdict.is_hidden else verdict.reason) if task.has_hidden_check else verdict
