"""`tfsh course test`: proves that each task can be passed, and that it cannot be passed wrongly."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from tfsh.catalog import Command
from tfsh.errors import Source, TfshError, TfshSyntaxError
from tfsh.graph.wording import counted
from tfsh.output import Output, Silence
from tfsh.tutor.checks.attempt import Attempt, TaskVerdict
from tfsh.tutor.course.folder import Course, built_in_folder, lesson_files
from tfsh.tutor.course.lesson import Code, Lesson, Task, bad_lesson
from tfsh.tutor.course.points import tidy
from tfsh.tutor.course.reader import check_syntax, lesson_text, read_lesson
from tfsh.tutor.work.steps import statements_of
from tfsh.workspace import Workspace


def prove_course(path: Path | None, commands: Mapping[str, Command], output: Output) -> bool:
    files = lesson_files(path or built_in_folder())
    tasks = failed = 0
    for file in files:
        try:
            lesson = read_lesson(file.absolute())
            check_syntax(lesson, commands)
            faults = [list(_Proof(lesson, task, commands).faults()) for task in lesson.tasks]
            tasks += len(faults)
        except TfshError as error:
            faults = [[error]]
        for fault in (fault for of_task in faults for fault in of_task):
            output.report(fault.diagnostic)
        failed += sum(map(bool, faults))
        output.print(f"{'FAIL' if any(faults) else 'ok  '}  {file.name}")
    if not failed:
        Course(path)  # It refuses two lessons of one id.
    output.print(f"{counted(len(files), 'lesson')}, {counted(tasks, 'task')}, {failed} failed")
    return not failed


class _Proof:
    def __init__(self, lesson: Lesson, task: Task, commands: Mapping[str, Command]) -> None:
        self.lesson = lesson
        self.task = task
        self.commands = commands

    def faults(self) -> Iterator[TfshError]:
        task = self.task
        if task.solution is None:
            raise self._fault(1, "a students' copy has no solutions to test", "test the course that it was built from")
        try:
            if self._verdict("")[0].passed:
                yield self._fault(task.line, f"`{task.id}` passes when nothing is done", "check what the student adds")
            elif task.credits and self._credit(""):
                advice = "give points only to a check that needs the student's work"
                yield self._fault(task.line, f"`{task.id}` earns points when nothing is done", advice)
        except TfshError as error:
            yield error
            return
        for answer in (task.solution, *task.also_right):
            yield from self._of_right(answer)
        for mistake in task.mistakes:
            if mistake.example:
                yield from self._of_wrong(mistake.example, mistake.when)

    def _of_right(self, answer: Code) -> Iterator[TfshError]:
        verdict, errors = self._verdict(answer.text)
        if not verdict.passed:
            message = f"this right answer to `{self.task.id}` fails: {verdict.reason}"
            fault = self._fault(answer.line, message, "mend the answer, or let the check take it")
            for error in errors:
                fault.note(f"the answer raised {error.kind}: {error.message}")
            yield fault.note(f"the check stopped at {verdict.error and verdict.error.span}")
        # Raising an error can be the task itself, and then the check looks for it.
        elif errors and not any("work.errors" in check.text for check in self.task.checks):
            message = f"this right answer raises {counted(len(errors), 'error')}: {errors[0].message}"
            yield self._fault(answer.line, message, "mend it, or put what is meant to fail inside `try { }`")

    def _of_wrong(self, answer: Code, when: Code | None) -> Iterator[TfshError]:
        verdict, errors = self._verdict(answer.text)
        given = verdict.mistake and verdict.mistake.when
        if verdict.passed:
            yield self._fault(answer.line, f"this wrong answer to `{self.task.id}` passes", "make the check stricter")
        elif self.task.credits and tidy(self._credit(answer.text)) >= self.task.points:
            message = f"this wrong answer to `{self.task.id}` earns all of the points"
            yield self._fault(answer.line, message, "give points to the check that it fails, or more to the task")
        elif when and given != when:
            found = f"the reply whose `when` is on line {given.line}" if given else "no reply"
            advice = "its `when` block must hold for it, and that of no wrong answer above it"
            yield self._fault(answer.line, f"this wrong answer gets {found}, and should get its own", advice)
        elif errors and isinstance(errors[0], TfshSyntaxError):
            yield self._fault(answer.line, f"this wrong answer never runs: {errors[0].message}", "mend its syntax")

    def _verdict(self, answer: str) -> tuple[TaskVerdict, list[TfshError]]:
        with self._tried(answer) as (attempt, errors):
            return attempt.judge(), errors

    def _credit(self, answer: str) -> float:
        with self._tried(answer) as (attempt, _):
            return attempt.credit()

    @contextlib.contextmanager
    def _tried(self, answer: str) -> Iterator[tuple[Attempt, list[TfshError]]]:
        workspace = Workspace(Silence(), self.commands)
        with (
            tempfile.TemporaryDirectory() as folder,
            contextlib.chdir(folder),
            Attempt(workspace, self.lesson, self.task) as attempt,
        ):
            attempt.start()
            yield attempt, attempt.replay(statements_of(answer, self.commands))

    def _fault(self, line: int, message: str, help: str) -> TfshError:
        return bad_lesson(Source(lesson_text(self.lesson.path), str(self.lesson.path)), line, message, help)
