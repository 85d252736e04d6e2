"""Leaves out of a hand-in what has no bearing on the work: slips, such as a password, and lines that were undone.

The work is replayed to see what each step did. A step goes only if the rest cannot tell that it was there.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfsh.catalog import Command
from tfsh.errors import Span, TfshError, TfshNameError
from tfsh.graph.nodes import Operation, operation_of
from tfsh.runtime.session import Session
from tfsh.tutor.checks.attempt import Attempt
from tfsh.tutor.course.lesson import Lesson, Task
from tfsh.tutor.sandbox.allowance import Allowance
from tfsh.tutor.work.rehearsal import fresh_attempt, play
from tfsh.tutor.work.steps import WorkStep

_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
# For a check that looks for a NameError, this raises one as well as a password does.
_UNBOUND = WorkStep("a_name_that_is_not_bound")


class _Trace(NamedTuple):
    """What a step did."""

    step: WorkStep
    error: TfshError | None
    bound: set[str]  # the names that it bound or unbound
    undo: Span | None  # by which `undo` knows it, if it changed a graph or a name
    took_back: list[Span]
    lasts: bool  # whether it changed what `undo` does not: a variable, a list, the random numbers or a file
    fetched: list[Operation]

    @property
    def is_idle(self) -> bool:
        return not (self.bound or self.undo or self.took_back or self.lasts or self.fetched)


def trimmed(lesson: Lesson, task: Task, steps: Sequence[WorkStep], commands: Mapping[str, Command]) -> list[WorkStep]:
    traces: list[_Trace] = []
    try:
        with fresh_attempt(lesson, task, steps, commands) as attempt:
            attempt.start()
            traces.extend(_traces(attempt, steps))
    except TfshError:
        pass  # Grading will say what is wrong.
    gone = {index for index, trace in enumerate(traces) if trace.is_idle and _is_slip(trace, task, commands)}
    if "undo" not in task.looks_at:
        for index in range(len(traces)):
            gone |= _undone(traces, index, gone)
    kept = [
        _UNBOUND if trace.is_idle and isinstance(trace.error, TfshNameError) else trace.step
        for index, trace in enumerate(traces)
        if index not in gone
    ]
    return [*kept, *steps[len(traces) :]]


def _is_slip(trace: _Trace, task: Task, commands: Mapping[str, Command]) -> bool:
    if trace.error:
        # What the sandbox or the limits stopped may have worked at the prompt. It stays, to explain the grade.
        return "errors" not in task.looks_at and trace.error.name not in ("too-slow", "too-large")
    # A call or a command may act in ways that are not watched here.
    code = re.sub(f"{_STRING}|#.*", "", trace.step.text)
    only_shows = "(" not in code and commands.keys().isdisjoint(re.findall(r"\w+", code))
    return "printed" not in task.looks_at and (only_shows or not trace.step.is_plain)


def _undone(traces: Sequence[_Trace], index: int, gone: set[int]) -> set[int]:
    """An `undo`, the step that it took back, and those between that looked at what that step made."""
    undo = traces[index]
    first = next((at for at in reversed(range(index)) if [traces[at].undo] == undo.took_back), None)
    if first is None or undo.step.text != "undo":
        return set()
    between = [at for at in range(first + 1, index) if at not in gone and _looks_at(traces[at], traces[first])]
    if any(traces[at].undo or traces[at].bound for at in between):
        return set()
    group = [traces[at] for at in (first, *between)]
    # A check may ask that a node has been run.
    if any(trace.lasts or not all(op.removed for op in trace.fetched) for trace in group):
        return set()
    return {first, *between, index}


def _looks_at(later: _Trace, earlier: _Trace) -> bool:
    return bool(earlier.bound & set(re.findall(r"\w+", later.step.text)))


def _traces(attempt: Attempt, steps: Sequence[WorkStep]) -> Iterator[_Trace]:
    workspace, record = attempt.workspace, attempt.record
    playing = play(attempt, steps, Allowance())
    for _ in steps:
        names, undoable = dict(workspace.names), workspace.undoable
        held = [*names.values(), workspace.context.session]
        state, last_run = _state(attempt, held), record.runs[-1] if record.runs else None
        step, errors = next(playing)
        runs = [*reversed(record.runs)]
        runs = runs[: next((at for at, run in enumerate(runs) if run is last_run), len(runs))]
        drew = any(op.op_def.stateful and not op.type.startswith("Variable") for run in runs for op in run.nodes)
        now, after = workspace.undoable, workspace.names
        yield _Trace(
            step,
            errors[0] if errors else None,
            {name for name in names | after if names.get(name, ...) is not after.get(name, ...)},
            now[-1] if now and now[-1] not in undoable else None,
            [span for span in undoable if span not in now],
            drew or _state(attempt, held) != state,
            [operation_of(element) for run in runs for element in run.fetched or run.nodes],
        )


def _state(attempt: Attempt, held: list[Any]) -> int:
    context = attempt.workspace.context
    generator = vars(context).get("random")  # Asking for it would make one, and use up a seed.
    return _fingerprint([held, len(attempt.record.written), generator and generator.get_state()])


def _fingerprint(values: Iterable[Any]) -> int:
    """A number that changes when anything inside the values does."""
    waiting, seen, mark = list(values), set(), 0
    while waiting:
        value = waiting.pop()
        if isinstance(value, list | dict | Session):
            if id(value) in seen:
                continue
            seen.add(id(value))
        if isinstance(value, Session):
            waiting += [value.closed, *(cell.value for cell in value.cells.values() if cell.initialized)]
        elif isinstance(value, list | tuple | dict):
            waiting += [len(value), *value, *(value.values() if isinstance(value, dict) else ())]
        elif isinstance(value, np.ndarray | np.generic):
            mark = hash((mark, zlib.crc32(value.tobytes())))
        else:
            mark = hash((mark, repr(value) if isinstance(value, int | float | str | bytes) else id(value)))
    return mark
