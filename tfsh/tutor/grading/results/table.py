"""A gradebook as tables for the terminal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from tfsh.display.table import Column, Table
from tfsh.display.view import NAME, clip, escape
from tfsh.graph.wording import counted
from tfsh.tutor.grading.gradebook import Grade, Gradebook

_HARDEST_SHOWN = 5
_TASKS_NAMED = 3
_NAME_COLUMNS = 40


def as_tables(book: Gradebook) -> list[object]:
    columns = [Column("student", NAME, least=16), Column("points", right=True), Column("lost on", least=16)]
    views: list[object] = [
        Table([*columns, Column("why", least=30)], [row for grade in book.grades for row in _rows(book, grade)])
    ]
    if hard := [each for each in book.hardest_first() if each.tried and each.passed < _judged(book, each.task)]:
        columns = [Column("hardest tasks", NAME, least=16), Column("passed", right=True), Column("tried", right=True)]
        rows = [[_label(book, key), str(passed), str(tried), why] for key, tried, passed, why in hard[:_HARDEST_SHOWN]]
        views += ["", Table([*columns, Column("commonest reason", least=30)], rows)]
    late, missing = sum(grade.submission.is_late for grade in book.grades), len(book.grades) - len(book.handed_in)
    counts = counted(len(book.handed_in), "submission") + f", {late} late" * bool(late)
    counts += f"; {missing} missing" * bool(missing)
    return [*views, "", f"{counts}; the mean is {book.mean:.1f} of {book.out_of} points"]


def _judged(book: Gradebook, key: str) -> int:
    return sum(not grade.marks[key].is_waiting for grade in book.handed_in)


def _rows(book: Gradebook, grade: Grade) -> Iterator[list[str]]:
    """One row for each different reason."""
    lost = defaultdict(list)
    for key, mark in grade.marks.items():
        if not mark.passed and grade.submission.work:
            lost[mark.reason].append(_label(book, key))
    remarks = [["", grade.note]] if grade.note else []
    for reason, labels in lost.items():
        remarks.append([", ".join(labels) if len(labels) <= _TASKS_NAMED else f"{len(labels)} tasks", reason])
    name = clip(escape(grade.submission.student[:200]), _NAME_COLUMNS)
    start = [name, f"{grade.total if grade.has_total else '-'}/{book.out_of}"]
    for remark in remarks or [["", ""]]:
        yield [*start, *remark]
        start = ["", ""]


def _label(book: Gradebook, key: str) -> str:
    """With one lesson, its id goes without saying."""
    lesson, _, task = key.rpartition("/")
    return task if all(each.startswith(f"{lesson}/") for each in book.tasks) else key
