"""One student's go at one task. The prompt, `tfsh course test` and grading all judge through this."""

from __future__ import annotations

import contextlib
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Self

from tfsh.errors import FailedAssert, Source, TfshError
from tfsh.graph.current import activated
from tfsh.graph.nodes import Operation
from tfsh.lang.blame import blame
from tfsh.lang.host.errors import from_python
from tfsh.lang.interpreter import compile_program
from tfsh.lang.machine import Machine
from tfsh.lang.syntax.transcripts import without_prompts
from tfsh.output import Output, Silence
from tfsh.runtime.session import Session
from tfsh.tutor.checks.expect import Expect
from tfsh.tutor.checks.names import Names, Work, shielded
from tfsh.tutor.checks.record import OutputRecorder, Record, RunRecorder
from tfsh.tutor.checks.scratch import Copier, scratch, sessions_to_judge
from tfsh.tutor.course.lesson import Code, Lesson, Mistake, Task
from tfsh.tutor.steering import STEERING, muted
from tfsh.tutor.work.own_files import OwnFiles
from tfsh.tutor.work.pace import Pace, Stopped
from tfsh.tutor.work.recorder import Recorder
from tfsh.tutor.work.steps import WorkStep
from tfsh.workspace import Workspace


class TaskVerdict(NamedTuple):
    passed: bool
    reason: str = ""  # one sentence on what the check found, with `code` in backquotes
    mistake: Mistake | None = None  # the known wrong answer that this is
    error: TfshError | None = None  # what stopped the check; its span is in the lesson's file
    is_hidden: bool = False  # whether it was a hidden check that failed


class Attempt:
    """Watches a workspace until it is closed. A task starts from nothing, so `steps` are all of the work."""

    def __init__(self, workspace: Workspace, lesson: Lesson, task: Task) -> None:
        self.workspace = workspace
        self.lesson = lesson
        self.task = task
        self.pace = Pace()
        self.changed: Callable[[], None] = lambda: None  # called after each statement of the student's
        self._files = OwnFiles(workspace.context.files, lesson.path.parent)
        self._record = Record()
        self._given: dict[str, Any] = {}
        self._given_nodes: set[Operation] = set()
        self._output = OutputRecorder(workspace.context.output, self._record, self.pace)
        self._listener = RunRecorder(workspace.context.listener, self._record, self.pace)
        self._recorder = Recorder(workspace, self.pace, self._files, self._note)
        self.steps = self._recorder.steps

    @property
    def seconds(self) -> float:
        return self._recorder.seconds

    @property
    def record(self) -> Record:
        return self._record

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def start(self, again: bool = False) -> None:
        """Run the set-up in silence, and then the starter aloud. Only an error in the set-up is raised."""
        workspace, context = self.workspace, self.workspace.context
        workspace.clear()
        context.repeat_randomness(zlib.crc32(f"{self.lesson.id}/{self.task.id}".encode()))
        context.files = self._files
        context.output = self._output
        with self._unattended(Silence()), self._files.starting(again):
            for code in self.task.setup:
                self._set_up(code)
        workspace.forget_undo()
        for code in self.task.starter:
            try:
                with self._unattended(self._output.inner), self._files.starting(again):
                    workspace.execute(code.text, "<starter>")
            except TfshError as error:
                workspace.report(error)
        self._given = Copier(sessions=False).copy(workspace.names)
        self._given_nodes = set(context.graph.operations)
        self._output.record = self._listener.record = self._record = Record()
        context.listener = self._listener
        context.files.on_write = lambda path: self._record.written.append(path.as_posix())
        workspace.around_statement = self._recorder.around

    def _set_up(self, code: Code) -> None:
        """A student's errors may point into the set-up, but its own are the teacher's, and name the lesson's line."""
        try:
            self.workspace.execute(code.text, "<set-up>")
        except TfshError as error:
            if error.span and error.span.source.text == code.text:
                error.span.source.name, error.span.source.first_line = code.file, code.line
            raise error.note(f"this is in the set-up of `{self.task.id}`, at {code.file}:{code.line}") from None

    def close(self) -> None:
        context = self.workspace.context
        context.output, context.listener = self._output.inner, self._listener.inner
        context.repeat_randomness(None)
        context.files, self.workspace.around_statement = self._files.outer, contextlib.nullcontext

    def replay(self, steps: Iterable[WorkStep | str]) -> list[TfshError]:
        """Run each in silence, going on after an error as the prompt does. Gives the errors."""
        errors = []
        with self._unattended(Silence()), self._files.replaying():
            for step in steps:
                self._recorder.replayed = WorkStep(step) if isinstance(step, str) else step
                try:
                    with contextlib.suppress(Stopped):
                        self.workspace.execute(self._recorder.replayed.text, "<earlier>")
                except TfshError as error:
                    errors.append(error)
                finally:
                    self._recorder.replayed = WorkStep("")
        return errors

    @property
    def written_answer(self) -> str:
        answer = self.workspace.names.get("answer")
        return answer.strip() if self.task.is_written and isinstance(answer, str) else ""

    def judge(self) -> TaskVerdict:
        if self.task.is_written and not self.written_answer:
            return TaskVerdict(False, 'write your answer as text: `answer = "..."`')
        for code in self.task.checks:
            if error := self._failure(code):
                known = (each for each in self.task.mistakes if each.when and not self._failure(each.when))
                return TaskVerdict(False, _reason(error), next(known, None), error, code in self.task.hidden_checks)
        return TaskVerdict(True)

    def credit(self) -> float:
        """What work that fails still earns: the points of those checks that have their own, and hold."""
        return sum(each.points for each in self.task.credits if not any(map(self._failure, each.checks)))

    @contextlib.contextmanager
    def _unattended(self, output: Output) -> Iterator[None]:
        machine = self.workspace.machine
        earlier = self._output.inner, machine.commands
        self._output.inner, machine.commands = output, muted(machine.commands, STEERING)
        try:
            yield
            self.workspace.adviser.program_ends()  # Or a warning about this code would come later, and aloud.
        finally:
            self._output.inner, machine.commands = earlier

    def _note(self, command: str, error: TfshError | None) -> None:
        if error:
            self._record.errors.append(error.diagnostic)
        elif command:
            self._record.commands.append(command)
        self.changed()

    def _failure(self, check: Code) -> TfshError | None:
        first, *others = sessions_to_judge(self.workspace, self._record.training, self._given)
        error = self._failure_in(first, check)
        return error if error and all(self._failure_in(each, check) for each in others) else None

    def _failure_in(self, session: Session, check: Code) -> TfshError | None:
        """Run a check under names of its own, which nothing that the student binds can hide."""
        workspace, context, where = self.workspace, self.workspace.context, None
        try:
            with (
                activated(context),
                scratch(workspace, session, self._record.training) as copies,
                self._files.checking(),
            ):
                added = [op for op in context.graph.operations if op not in self._given_nodes]
                expect = Expect(copies, self._record, workspace.names, self._given, check in self.task.checks)
                machine = _CheckMachine(context, workspace.machine.commands, workspace)
                machine.names.update(
                    student=Names(workspace.names, "nothing is called `{}` yet"),
                    given=Names(shielded(copies.copy(self._given), workspace.names), "the task's set-up makes no `{}`"),
                    work=Work(self._record, copies, list(workspace.names), added),
                    expect=expect,
                    value=expect.evaluate,
                    needed=expect.needed,
                )
                for statement in compile_program(machine, Source(without_prompts(check.text), check.file, check.line)):
                    where = statement.span
                    statement.code({})
        except Exception as exception:
            error = from_python(exception)
            return blame(error, where) if where else error
        return None


class _CheckMachine(Machine):
    def give_alias(self, node: object, name: str, *, is_global: bool) -> None:
        """Messages call a node by the student's name for it, never by the check's."""


def _reason(error: TfshError) -> str:
    if not isinstance(error, FailedAssert):
        return f"trying your work gave an error: {error.message}"
    # An `assert` without a message quotes itself, and so might give away a hidden check.
    is_bare = error.span is not None and error.message == f"`{error.span.text}` does not hold"
    return "that is not yet what the task asks for" if is_bare else error.message
