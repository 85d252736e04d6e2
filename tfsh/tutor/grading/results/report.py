"""`--report`: one page for the teacher, on where the class is stuck."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from tfsh.tutor.course.lesson import Task
from tfsh.tutor.grading.gradebook import Gradebook
from tfsh.tutor.grading.results.pages import code_of, page

_REASONS_SHOWN = 5
_ANSWERS_SHOWN = 3


class Wrong(NamedTuple):
    """Answers that fail for one reason."""

    reason: str
    students: int
    answers: list[tuple[str, int]]  # the commonest, each with its number of students


class Standing(NamedTuple):
    """How the class did in one task."""

    key: str
    task: Task
    counts: dict[str, int]  # of students, by how far they got
    wrong: list[Wrong]

    @property
    def stuck(self) -> int:
        return self.counts["partly"] + self.counts["failed"]


def as_report(book: Gradebook) -> bytes:
    standings = [_standing(book, key) for key in book.tasks]
    stuck = sorted((each for each in standings if each.stuck), key=lambda each: -each.stuck)
    return page("report.html", book=book, handed_in=len(book.handed_in), standings=standings, stuck=stuck)


def _standing(book: Gradebook, key: str) -> Standing:
    counts = dict.fromkeys(("passed", "partly", "failed", "unmarked"), 0)
    answers: dict[str, Counter[str]] = {}
    for grade in book.tried(key):
        mark = grade.marks[key]
        outcome = "passed" if mark.passed else "unmarked" if mark.is_waiting else "partly" if mark.points else "failed"
        counts[outcome] += 1
        if outcome in ("partly", "failed"):
            answers.setdefault(mark.reason, Counter())[mark.answer or code_of(grade.submission.work[key])] += 1
    counts["untried"] = len(book.handed_in) - sum(counts.values())
    wrong = [Wrong(reason, each.total(), each.most_common(_ANSWERS_SHOWN)) for reason, each in answers.items()]
    return Standing(key, book.tasks[key], counts, sorted(wrong, key=lambda each: -each.students)[:_REASONS_SHOWN])
