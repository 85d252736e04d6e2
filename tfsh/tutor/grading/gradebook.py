"""The result of grading a class, as data."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from tfsh.tutor.course.lesson import Task


class Mark(NamedTuple):
    passed: bool
    reason: str


class Grade(NamedTuple):
    """One submission's row."""

    student: str
    file: str
    note: str
    marks: dict[str, Mark]  # for every task
    tried: frozenset[str]  # the tasks that it has work for


class Difficulty(NamedTuple):
    task: str
    tried: int
    passed: int
    commonest_reason: str


class Gradebook(NamedTuple):
    tasks: dict[str, Task]
    grades: list[Grade]

    @property
    def out_of(self) -> int:
        return sum(task.points for task in self.tasks.values())

    def points(self, grade: Grade, key: str) -> int:
        return self.tasks[key].points if grade.marks[key].passed else 0

    def total(self, grade: Grade) -> int:
        return sum(self.points(grade, key) for key in self.tasks)

    def hardest_first(self) -> list[Difficulty]:
        """By how few passed. A task that nobody tried was probably not set, so it comes last."""
        return sorted(map(self._difficulty, self.tasks), key=lambda each: (not each.tried, each.passed))

    def _difficulty(self, key: str) -> Difficulty:
        marks = [grade.marks[key] for grade in self.grades if key in grade.tried]
        reasons = Counter(mark.reason for mark in marks if not mark.passed)
        commonest = reasons.most_common(1)[0][0] if reasons else ""
        return Difficulty(key, len(marks), len(marks) - reasons.total(), commonest)
