"""The result of grading a class, as data."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from tfsh.graph.wording import counted
from tfsh.tutor.course.lesson import Task
from tfsh.tutor.course.points import tidy
from tfsh.tutor.grading.intake.submissions import Submission


class TaskMark(NamedTuple):
    passed: bool
    reason: str  # for the teacher, since it may quote a hidden check
    feedback: str  # the same for the student, with only what the students' copy would say
    points: float = 0
    answer: str = ""  # a written one
    is_teachers: bool = False  # whether the teacher gave these points
    comment: str = ""  # the teacher's

    @property
    def is_waiting(self) -> bool:
        return bool(self.answer) and not self.is_teachers


def failure(reason: str) -> TaskMark:
    """For a reason that the student may read."""
    return TaskMark(False, reason, reason)


class Grade(NamedTuple):
    """One submission's row."""

    submission: Submission
    marks: dict[str, TaskMark]  # for every task
    set_total: float | None = None  # the teacher's, in place of the sum
    adjustment: float = 0
    comment: str = ""

    @property
    def total(self) -> float:
        points = sum(mark.points for mark in self.marks.values()) if self.set_total is None else self.set_total
        return tidy(max(0, points + self.adjustment))

    @property
    def waiting(self) -> int:
        """How many written answers must be marked before the total is known."""
        return sum(mark.is_waiting for mark in self.marks.values()) if self.set_total is None else 0

    @property
    def is_marked_by_teacher(self) -> bool:
        is_changed = self.set_total is not None or bool(self.adjustment)
        return is_changed or any(mark.is_teachers for mark in self.marks.values())

    @property
    def has_total(self) -> bool:
        """A missing student may be excused, or in a group, so only the teacher can give that student points."""
        return not self.submission.is_missing or self.is_marked_by_teacher

    @property
    def changes(self) -> list[str]:
        """What the teacher did to the total."""
        changes = [] if self.set_total is None else [f"the teacher set the total to {self.set_total}"]
        return changes + [f"the teacher adjusted the total by {self.adjustment:+}"] * bool(self.adjustment)

    @property
    def note(self) -> str:
        """For the teacher, since it may name another student."""
        notes = ["late" * self.submission.is_late, self.submission.note, self.submission.twin, *self.changes]
        if overridden := [key for key, mark in self.marks.items() if mark.is_teachers and not mark.answer]:
            notes.append(f"the teacher gave the points for {', '.join(overridden)}")
        if self.waiting:
            notes.append(f"the total lacks {counted(self.waiting, 'written answer')}")
        return "; ".join(filter(None, notes))


class Difficulty(NamedTuple):
    task: str
    tried: int
    passed: int
    commonest_reason: str


class Gradebook(NamedTuple):
    tasks: dict[str, Task]
    lessons: dict[str, str]  # for each task, its lesson's title
    grades: list[Grade]

    @property
    def out_of(self) -> float:
        return tidy(sum(task.points for task in self.tasks.values()))

    @property
    def handed_in(self) -> list[Grade]:
        return [grade for grade in self.grades if not grade.submission.is_missing]

    @property
    def mean(self) -> float:
        totals = [grade.total for grade in self.handed_in]
        return sum(totals) / max(1, len(totals))

    def tried(self, key: str) -> list[Grade]:
        return [grade for grade in self.grades if key in grade.submission.work]

    def hardest_first(self) -> list[Difficulty]:
        """By how few passed. A task that nobody tried was probably not set, so it comes last."""
        return sorted(map(self._difficulty, self.tasks), key=lambda each: (not each.tried, each.passed))

    def _difficulty(self, key: str) -> Difficulty:
        marks = [mark for grade in self.tried(key) if not (mark := grade.marks[key]).is_waiting]
        reasons = Counter(mark.reason for mark in marks if not mark.passed)
        commonest = reasons.most_common(1)[0][0] if reasons else ""
        return Difficulty(key, len(marks), len(marks) - reasons.total(), commonest)
