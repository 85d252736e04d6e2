"""Inside the sandbox: replays one student's work, task by task, and sends back each verdict with its reason."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tfsh.catalog import Command
from tfsh.errors import LimitError, TfshError
from tfsh.tutor.course.lesson import Lesson, Task
from tfsh.tutor.grading.assignment import Shelf
from tfsh.tutor.sandbox.files import MemoryFiles
from tfsh.tutor.sandbox.guard import Guard
from tfsh.tutor.work.rehearsal import fresh_attempt, play, reason, told
from tfsh.tutor.work.steps import Step, one_by_one

PASSED = "passed"


class Replay(NamedTuple):
    """For each task it sends "checking" once the work has run, and then "judged". After "stopped" it sends no more."""

    work: list[tuple[Lesson, Task, tuple[Step, ...]]]
    is_shared: bool  # whether the text answers other tasks too
    is_typed: bool  # whether it is all that was tried at the prompt, so that each statement has its own time limit
    shelf: Shelf
    commands: Mapping[str, Command]

    def run(self, guard: Guard) -> None:
        for lesson, task, steps in self.work:
            try:
                with contextlib.nullcontext() if self.is_typed else guard.timing():
                    message = self._judge(guard, lesson, task, steps)
            except TfshError as error:
                message = "judged", False, f"the task's set-up failed: {told(error)}"
            if guard.breach:
                message = "stopped", False, told(guard.breach, lesson)
            guard.send(*message)
            if message[0] == "stopped":
                return
            gc.collect()  # The next task should have all of the memory.

    def _judge(self, guard: Guard, lesson: Lesson, task: Task, steps: Sequence[Step]) -> tuple[str, bool, str]:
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
                return "stopped", False, ""
            guard.send("checking")
            with timing():
                verdict = attempt.judge()
        if verdict.passed:
            return "judged", True, PASSED
        return "stopped" if was_stopped else "judged", False, reason(verdict, errors, self.is_shared)
