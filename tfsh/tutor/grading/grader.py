"""Grades a class: one sandboxed process for each submission, and as many at once as there are cores."""

from __future__ import annotations

import hashlib
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tfsh import memory
from tfsh.errors import TfshError, warning
from tfsh.graph.wording import counted
from tfsh.ops.core.cores import core_count
from tfsh.output import Output
from tfsh.tutor.grading.assignment import Assignment
from tfsh.tutor.grading.gradebook import Grade, Gradebook, TaskMark, failure
from tfsh.tutor.grading.intake.submissions import Submission
from tfsh.tutor.grading.replay import NoGuard, Replay
from tfsh.tutor.sandbox.allowance import Allowance
from tfsh.tutor.sandbox.process import Confined, ready
from tfsh.tutor.work.steps import as_texts

# A hand-in with an endless loop in each of a hundred tasks must not hold up the class.
_MOST_STOPS = 5
_FEWEST_TO_COUNT_ALOUD = 20


class _Marking:
    """One submission on its way through the tasks. After a hang or a crash, a new process takes up the next task."""

    def __init__(
        self, submission: Submission, assignment: Assignment, allowance: Allowance, known: dict[object, TaskMark]
    ) -> None:
        """`known` is shared by the class, so that the same work need not be replayed twice."""
        self.submission = submission
        self._known = known
        self.marks: dict[str, TaskMark] = {}
        self.left = list(submission.work)
        self._assignment = assignment
        self._allowance = allowance
        self._is_checking = False
        self._stops = 0

    def start(self) -> Confined | None:
        """A process for the work that is left, if any."""
        job = self.job()
        return None if job is None else Confined(job.run, self._allowance, one_of_many=True)

    def job(self) -> Replay | None:
        assignment, submission = self._assignment, self.submission
        self.marks |= {key: mark for key in self.left if (mark := self._known.get(self._sameness(key)))}
        self.left = [key for key in self.left if key not in self.marks]
        if not self.left:
            return None
        work = [(*assignment.tasks[key], submission.work[key]) for key in self.left]
        return Replay(work, self._is_shared, submission.is_typed, assignment.shelf, assignment.commands)

    @property
    def _is_shared(self) -> bool:
        return self.submission.is_one_script and len(self.submission.work) > 1

    def _sameness(self, key: str) -> object:
        """All that a replay of the task depends on."""
        texts = json.dumps([text.strip("\n") for text in as_texts(self.submission.work[key])])
        return key, self._is_shared, self.submission.is_typed, hashlib.sha256(texts.encode()).digest()

    def grade(self) -> Grade:
        lacking = failure("no work was handed in" if self.submission.work else self.submission.note)
        return Grade(self.submission, {key: self.marks.get(key, lacking) for key in self._assignment.tasks})

    def listen(self, process: Confined) -> bool:
        """Take one message, and say whether the process has more to send."""
        try:
            message = process.receive()
        except TfshError as error:
            return self.hear("stopped", *failure(error.message))
        return self.hear(*message)

    def hear(self, kind: str, *content: Any) -> bool:
        if kind == "judged":
            key = self.left.pop(0)
            self.marks[key] = self._known[self._sameness(key)] = TaskMark(*content)
        elif kind == "stopped":
            self._stopped(TaskMark(*content))
        self._is_checking = kind == "checking"
        return kind != "stopped" and bool(self.left)

    def _stopped(self, mark: TaskMark) -> None:
        key = self.left.pop(0)
        if self._is_checking and self._assignment.tasks[key][1].has_hidden_check:
            # The reason may quote the check.
            mark = mark._replace(feedback="the work was stopped while it was being checked")
        self.marks[key] = mark
        self._stops += 1
        if self.submission.is_one_script and not self._is_checking:
            self._give_up(mark.reason)  # The same lines would run again.
        elif self._stops == _MOST_STOPS:
            self._give_up(f"not run, since {_MOST_STOPS} earlier tasks had to be stopped")

    def _give_up(self, reason: str) -> None:
        self.marks |= dict.fromkeys(self.left, failure(reason))
        self.left = []


def grade_class(assignment: Assignment, allowance: Allowance, output: Output) -> Gradebook:
    """The model answers are graded too, to learn whether any task cannot be passed within the sandbox."""
    known: dict[object, TaskMark] = {}
    model, *markings = everyone = [
        _Marking(submission, assignment, allowance, known)
        for submission in (assignment.model_answers(), *assignment.submissions)
    ]
    busy = [marking for marking in everyone if marking.left]
    _mark_all(
        output.track(busy) if sys.stdout.isatty() else _counted_aloud(busy, output), _processes_at_once(allowance)
    )
    for key, mark in model.marks.items():
        if not (mark.passed or mark.is_waiting):
            advice = "run `tfsh course test`; if that passes, allow more with --time or --memory"
            output.report(warning("bad-lesson", f"the solution of `{key}` fails too: {mark.reason}", help=advice))
    tasks = {key: task for key, (_, task) in assignment.tasks.items()}
    lessons = {key: lesson.title for key, (lesson, _) in assignment.tasks.items()}
    return Gradebook(tasks, lessons, [marking.grade() for marking in markings])


def grade_alone(assignment: Assignment, allowance: Allowance) -> Grade:
    """The first submission's grade."""
    marking = _Marking(assignment.submissions[0], assignment, allowance, {})
    _mark_all([marking], 1)
    return marking.grade()


def grade_unconfined(assignment: Assignment, allowance: Allowance) -> Grade:
    """The same, where no other process can be started. It runs in this one, so it is for one's own work."""
    marking = _Marking(assignment.submissions[0], assignment, allowance, {})
    while job := marking.job():
        job.run(NoGuard(allowance, marking.hear))
    return marking.grade()


def _counted_aloud(markings: Sequence[_Marking], output: Output) -> Iterator[_Marking]:
    """Progress for a log, where no bar can be drawn: a line for each tenth of the class. The first is the model."""
    students = len(markings) - 1
    for number, marking in enumerate(markings):
        if students >= _FEWEST_TO_COUNT_ALOUD and number and 10 * number // students > 10 * (number - 1) // students:
            output.log(f"grading {number} of {counted(students, 'submission')}")
        yield marking


def _mark_all(markings: Iterable[_Marking], at_once: int) -> None:
    running: dict[Confined, _Marking] = {}

    def start(marking: _Marking) -> None:
        if process := marking.start():
            running[process] = marking

    def listen() -> None:
        for process in ready(list(running)):
            if not running[process].listen(process):
                marking = running.pop(process)
                process.close()
                start(marking)

    try:
        for marking in markings:
            while len(running) >= at_once:
                listen()
            start(marking)
        while running:
            listen()
    finally:
        for process in running:
            process.close()


def _processes_at_once(allowance: Allowance) -> int:
    return max(1, min(core_count(), memory.at_hand() // max(1, allowance.bytes), 32))
