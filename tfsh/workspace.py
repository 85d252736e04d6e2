"""A graph, its session and the shell's names. `Workspace.execute` is the one way in."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tfsh import limits
from tfsh.advice.adviser import Adviser
from tfsh.catalog import Command
from tfsh.errors import Diagnostic, InternalError, Source, Span, TfshError, TfshRuntimeError, internal_error
from tfsh.formats.replays import replayed_parts
from tfsh.graph.current import activated
from tfsh.interrupts import Interrupts
from tfsh.lang.blame import blame
from tfsh.lang.host.errors import from_python
from tfsh.lang.machine import NODES, Machine
from tfsh.lang.reading import read_file, unix_lines
from tfsh.lang.syntax.transcripts import without_prompts
from tfsh.lang.undo import UndoLog
from tfsh.output import Output
from tfsh.runtime.context import Context

if TYPE_CHECKING:
    from tfsh.graph.graph import Graph
    from tfsh.lang.interpreter import Statement
    from tfsh.runtime.session import Session

PROMPT = "<input>"

# One call of a program's function is a few dozen of Python's, at most.
_PYTHON_CALL_DEPTH = 30 * limits.CALL_DEPTH
# Python refuses to write out an integer with more digits than this, and a digit is over three bits.
_PYTHON_DIGITS = limits.INTEGER_BITS // 3


class LessonState(NamedTuple):
    """Where the student is in a course. Lessons and tasks are counted from 1."""

    number: int
    title: str
    task: int
    task_title: str
    tasks: int
    passed: bool

    def __str__(self) -> str:
        advice = "passed; type lesson" if self.passed else "check, hint, skip"
        return f"lesson {self.number}, task {self.task} of {self.tasks}: {advice}"


class Workspace:
    def __init__(self, output: Output, commands: Mapping[str, Command]) -> None:
        self.context = Context(output)
        self.commands = commands
        self.machine = Machine(self.context, commands, self)
        self.adviser = Adviser(self.context, self.machine, self.warn)
        self.names = self.machine.names
        self.history: list[str] = []  # the statements that worked
        self.is_typed = False  # whether some came from the prompt or a pipe, and so have no other copy
        self.sourced: set[str] = set()  # the real paths of the files that `source` has run
        self.last_diagnostic: Diagnostic | None = None  # the last error or warning, for `explain`
        self.status = ""  # what the toolbar adds, such as the lesson under way
        self.lesson: LessonState | None = None
        self.last_plot: Any = None  # for `plot ... add=true`
        self.type_ahead: Callable[[str], None] | None = None  # fills the next input, where there is a line editor
        self.debug = False  # whether a report shows the Python exception behind an error
        self.guide: Any = None  # the student's place in a course, which `tfsh.tutor` keeps here
        self.course_folder: Path | None = None  # what `lesson` opens, if not the built-in course
        # Each statement runs inside this, and so does each one of a sourced file. A lesson records the work by it.
        self.around_statement: Callable[[Span], contextlib.AbstractContextManager[object]] = contextlib.nullcontext
        # Runs a Python file, with the user's rights. Only the `tfsh` command sets it, for the user's own workspace.
        self.run_python: Callable[[Workspace, str], None] | None = None
        self._interrupts = Interrupts()
        self._undo = UndoLog(self.machine)
        self._next_line = 1
        self._running: list[Span] = []  # more than one while `source` runs a file
        self._steps_before: list[int] = []  # for each of those, how many steps `undo` had at its start
        self.left_out: Span | None = None

    def execute(self, text: str, name: str = PROMPT, first_line: int = 1) -> None:
        """Run a program. If a statement fails, it is taken back, those before it stand, and its error is raised."""
        source = Source(without_prompts(unix_lines(text), self.context.output.log), name, first_line)
        self.is_typed |= name == "<stdin>"
        if name == PROMPT:
            source.first_line = self._next_line
            self._next_line += source.text.removesuffix("\n").count("\n") + 1
        with self._interrupts, self._guarded(source):
            # Loaded here, so that the first prompt does not wait for the parser and the ops.
            from tfsh.lang.interpreter import compile_program

            statements, replayed = compile_program(self.machine, source), replayed_parts(source.text)
            for is_replay, part in groupby(statements, lambda each: any(each.span.start in at for at in replayed)):
                with self._replaying() if is_replay else contextlib.nullcontext():
                    for statement in part:
                        with self.around_statement(statement.span):
                            self._perform(statement)
            if not self._running:
                self.adviser.program_ends()

    @contextlib.contextmanager
    def _replaying(self) -> Iterator[None]:
        with self.context.files.replaying() as unwritten:
            yield
            if unwritten:
                names = ", ".join(f'"{Path(each).name}"' for each in islice(unwritten, 3))
                more = " and others" * (len(unwritten) > 3)
                self.context.output.log(f"a replay writes no files, so it did not write {names}{more} again")

    def execute_file(self, path: Path, name: str) -> None:
        """Run a file, whose paths are relative to its own folder."""
        text, files = read_file(path, name), self.context.files
        outer, files.folder = files.folder, path.absolute().parent
        graph = self.context.base_graph
        try:
            self.execute(text, name)
            if not self._running:
                self.adviser.file_ends()
            elif graph is not self.context.base_graph:  # In a loop, `undo` would keep the graph of every turn.
                self._undo.merge_after(self._steps_before[-1], self._running[-1])
        finally:
            files.folder = outer

    def take_over(self, names: Mapping[str, Any], graph: Graph | None, session: Session | None) -> None:
        """Go on with what a Python program has left. It stands even if the statement under way then fails."""
        if graph is not None:
            self.context.adopt(graph, session)
        for name, value in names.items():
            self.machine.bind(name, value)
            if isinstance(value, NODES):
                self.machine.give_alias(value, name, is_global=True)
        if self._running:
            self._undo.keep(self._running[-1])
        else:
            self.context.journal.take()
            self.machine.earlier.clear()

    def report(self, exception: Exception) -> None:
        """Show an error that `execute` raised, or a fault in tfsh from anywhere else."""
        error, output = _as_error(exception), self.context.output
        is_for_a_report = limits.IN_BROWSER and isinstance(error, InternalError)  # A page has no --debug.
        if (self.debug or is_for_a_report) and error.__cause__:
            import traceback

            output.log("".join(traceback.format_exception(error.__cause__)).rstrip())
        try:
            output.report(error.diagnostic)
        except Exception as fault:
            output.log(f"{error.kind}: {error.message}")
            if not isinstance(error, InternalError):
                self.report(fault)

    def warn(self, diagnostic: Diagnostic) -> None:
        """Show a warning. One about the program goes through `context.warn`, which may silence it."""
        self.last_diagnostic = diagnostic
        self.context.output.report(diagnostic)

    def interrupt(self) -> None:
        self._interrupts.ask()

    def undo(self) -> Span:
        """Take back the last statement that changed a graph or a name, and say which it was."""
        if self._running:
            self._undo.keep(self._running[-1])
        if not self._undo.steps:
            message = "no statement is left to take back"
            raise TfshRuntimeError("nothing-to-undo", message, help="`reset` starts an empty graph")
        self._interrupts.held = True
        span = self._undo.take_back_last()
        self._interrupts.release()
        return span

    @property
    def undoable(self) -> list[Span]:
        """The statements that `undo` can take back, the oldest first."""
        return [step.span for step in self._undo.steps]

    def forget_undo(self) -> None:
        self._undo.steps.clear()

    def clear(self) -> Callable[[], None]:
        """Begin again with no names, nodes or history. Gives a function that brings the old ones back."""
        context = self.context
        earlier = dict(self.names), self.history, self._undo, context.base_graph, context.interactive

        def bring_back() -> None:
            self.names.clear()
            names, self.history, self._undo, context.base_graph, context.interactive = earlier
            self.names.update(names)

        self.names.clear()
        self.machine.lost_tensors.clear()
        self.machine.failed_inputs.clear()
        self.last_diagnostic = self.last_plot = None
        self.history, self._undo = [], UndoLog(self.machine)
        context.base_graph, context.interactive = context.new_graph(), ()
        return bring_back

    def leave_out_of_history(self) -> bool:
        """For a command that should not run again when the history is replayed. False if it is inside a block."""
        is_whole = bool(self._running) and self._running[-1] == self.context.site
        if is_whole:
            self.left_out = self._running[-1]
        return is_whole

    @contextlib.contextmanager
    def _guarded(self, source: Source) -> Iterator[None]:
        """Lets only errors of tfsh's own out, and remembers the last for `explain`."""
        python_limit, python_digits = sys.getrecursionlimit(), sys.get_int_max_str_digits()
        sys.set_int_max_str_digits(_PYTHON_DIGITS)
        sys.setrecursionlimit(max(python_limit, _PYTHON_CALL_DEPTH))
        try:
            with activated(self.context), np.errstate(all="ignore"):  # NumPy's warnings would point into tfsh's source.
                yield
        except Exception as exception:
            error = _as_error(exception)
            self.last_diagnostic = error.diagnostic
            self.machine.failed_inputs.append(source)
            raise error from error.__cause__
        finally:
            sys.setrecursionlimit(python_limit)
            sys.set_int_max_str_digits(python_digits)

    def _perform(self, statement: Statement) -> None:
        span = statement.span
        if len(self._running) > limits.NESTING_DEPTH:
            from tfsh.lang.calls import too_many_calls

            raise too_many_calls("`source`", limits.NESTING_DEPTH)
        if self._running:
            self.adviser.statement_ends()
            self._undo.keep(self._running[-1])
        lines_before, steps_before = len(self.history), self._undo.count
        depth, interrupts = len(self._running), self._interrupts
        try:
            self._running.append(span)
            self._steps_before.append(steps_before)
            self.adviser.statement_begins(span)
            statement.code({})
            self.adviser.statement_ends()
            interrupts.held = True
        except BaseException as exception:
            interrupts.held = True
            self._undo.take_back_failed()
            del self._running[depth:], self._steps_before[depth:]
            interrupts.release()
            if isinstance(exception, Exception):
                error = blame(_as_error(exception), span)
                raise error from error.__cause__
            raise
        del self._running[depth:], self._steps_before[depth:]
        self._undo.keep(span)
        if self._running:
            self.adviser.statement_begins(self._running[-1])
        if span is not self.left_out:
            if len(self.history) > lines_before:
                self._undo.merge_after(steps_before, span)
            self.history[lines_before:] = [span.text]
        interrupts.release()


def _as_error(exception: Exception) -> TfshError:
    if isinstance(exception, TfshError | RecursionError | MemoryError) or "during iteration" in str(exception):
        return from_python(exception)
    return internal_error(exception)
