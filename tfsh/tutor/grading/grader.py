"""Grades a class: one sandboxed process for each submission, and as many at once as there are cores."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tfsh import memory
from tfsh.errors import TfshError, warning
from tfsh.output import Output
from tfsh.tutor.grading.assignment import Assignment
from tfsh.tutor.grading.gradebook import Grade, Gradebook, Mark
from tfsh.tutor.grading.replay import Replay
from tfsh.tutor.grading.submissions import Submission
from tfsh.tutor.sandbox.allowance import Allowance
from tfsh.tutor.sandbox.process import Confined, ready

# A hand-in with an endless loop in each of a hundred tasks must not hold up the class.
_MOST_STOPS = 5


class _Marking:
    """One submission on its way through the tasks. After a hang or a crash, a new process takes up the next task."""

    def __init__(self, submission: Submission, assignment: Assignment, allowance: Allowance) -> None:
        self.submission = submission
        self.marks: dict[str, Mark] = {}
        self.left = list(submission.work)
        self._assignment = assignment
        self._allowance = allowance
        self._is_checking = False
        self._stops = 0

    def start(self) -> Confined:
        assignment, submission = self._assignment, self.submission
        work = [(*assignment.tasks[key], submission.work[key]) for key in self.left]
        is_shared = submission.is_one_script and len(submission.work) > 1
        job = Replay(work, is_shared, submission.is_typed, assignment.shelf, assignment.commands)
        return Confined(job.run, self._allowance, one_of_many=True)

    def listen(self, process: Confined) -> bool:
        """Take one message, and say whether the process has more to send."""
        try:
            kind, *content = process.receive()
        except TfshError as error:
            kind, content = "stopped", [False, error.message]
        if kind == "judged":
            self.marks[self.left.pop(0)] = Mark(*content)
        elif kind == "stopped":
            self._stopped(content[-1])
        self._is_checking = kind == "checking"
        return kind != "stopped" and bool(self.left)

    def _stopped(self, reason: str) -> None:
        self.marks[self.left.pop(0)] = Mark(False, reason)
        self._stops += 1
        if self.submission.is_one_script and not self._is_checking:
            self._give_up(reason)  # The same lines would run again.
        elif self._stops == _MOST_STOPS:
            self._give_up(f"not run, since {_MOST_STOPS} earlier tasks had to be stopped")

    def _give_up(self, reason: str) -> None:
        self.marks |= dict.fromkeys(self.left, Mark(False, reason))
        self.left = []


def grade_class(assignment: Assignment, allowance: Allowance, output: Output) -> Gradebook:
    """The model answers are graded too, to learn whether any task cannot be passed within the sandbox."""
    model, *markings = everyone = [
        _Marking(submission, assignment, allowance)
        for submission in (assignment.model_answers(), *assignment.submissions)
    ]
    _mark_all(output.track(everyone), _processes_at_once(allowance))
    for key, mark in model.marks.items():
        if not mark.passed:
            advice = "run `tfsh course test`; if that passes, allow more with --time or --memory"
            output.report(warning("bad-lesson", f"the solution of `{key}` fails too: {mark.reason}", help=advice))
    tasks = {key: task for key, (_, task) in assignment.tasks.items()}
    return Gradebook(tasks, list(_grades(markings, list(tasks))))


def grade_alone(assignment: Assignment) -> Grade:
    """The first submission's grade, within the usual limits."""
    marking = _Marking(assignment.submissions[0], assignment, Allowance())
    _mark_all([marking], 1)
    return next(_grades([marking], list(assignment.tasks)))


def _mark_all(markings: Iterable[_Marking], at_once: int) -> None:
    running: dict[Confined, _Marking] = {}

    def listen() -> None:
        for process in ready(list(running)):
            if not running[process].listen(process):
                marking = running.pop(process)
                process.close()
                if marking.left:
                    running[marking.start()] = marking

    try:
        for marking in markings:
            while len(running) >= at_once:
                listen()
            if marking.left:
                running[marking.start()] = marking
        while running:
            listen()
    finally:
        for process in running:
            process.close()


def _processes_at_once(allowance: Allowance) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, memory.at_hand() // max(1, allowance.bytes), 32))


def _grades(markings: Sequence[_Marking], keys: Sequence[str]) -> Iterator[Grade]:
    files_of = defaultdict(list)
    for marking in markings:
        files_of[marking.submission.student.casefold()].append(marking.submission.file)
    for marking in markings:
        student, file, work, _, note, _ = marking.submission
        missing = Mark(False, "no work was handed in" if work else note)
        if others := [each for each in files_of[student.casefold()] if each != file]:
            twin = f"duplicate: the same name is on {others[0]}{f' and {len(others) - 1} more' if others[1:] else ''}"
            note = f"{note}; {twin}" if note else twin
        yield Grade(student, file, note, {key: marking.marks.get(key, missing) for key in keys}, frozenset(work))
