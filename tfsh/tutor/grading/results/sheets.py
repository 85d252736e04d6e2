"""A gradebook as CSV and as JSON. Names and reasons hold students' text, which must stay mere text."""

from __future__ import annotations

import json

from tfsh.tutor.grading.cells import csv_text
from tfsh.tutor.grading.gradebook import Grade, Gradebook

FORMAT = 2  # Grades that need nothing of what it adds are written in format 1.


def as_csv(book: Gradebook) -> str:
    has_ids = any(grade.submission.owner for grade in book.grades)
    rows: list[list[str | float]] = [["student", "file", "points", "out of", "note"]]
    rows[0] += [*book.tasks, *(f"{key} reason" for key in book.tasks), *["id"] * has_ids]
    for grade in book.grades:
        who, marks = grade.submission, grade.marks.values()
        rows.append([who.student, who.file, grade.total if grade.has_total else "", book.out_of, grade.note])
        rows[-1] += [mark.points for mark in marks]
        rows[-1] += [mark.reason for mark in marks]
        rows[-1] += [who.owner.id if who.owner else ""] * has_ids
    return csv_text(rows)


def as_json(book: Gradebook) -> str:
    format = 1 if _fits_format_1(book) else FORMAT
    facts = {
        "format": format,
        "out_of": book.out_of,
        "tasks": {key: {"title": task.title, "points": task.points} for key, task in book.tasks.items()},
        "students": [_student(grade, format) for grade in book.grades],
        "hardest": [each._asdict() for each in book.hardest_first()],
    }
    return json.dumps(facts, indent=1) + "\n"


def _fits_format_1(book: Gradebook) -> bool:
    """There a task earns all of its whole points or none, and each row is one file."""
    return not any(task.credits or task.is_written or task.points % 1 for task in book.tasks.values()) and not any(
        grade.submission.owner or grade.is_marked_by_teacher for grade in book.grades
    )


def _student(grade: Grade, format: int) -> dict[str, object]:
    who, tasks = grade.submission, {}
    for key, mark in grade.marks.items():
        tasks[key] = {"points": mark.points, "passed": mark.passed, "reason": mark.reason}
        if format > 1:
            tasks[key] |= {"answer": mark.answer, "by_teacher": mark.is_teachers, "comment": mark.comment}
    facts = {"student": who.student, "file": who.file, "points": grade.total, "note": grade.note, "tasks": tasks}
    if format > 1:
        facts |= {"id": who.owner.id if who.owner else "", "late": who.is_late, "missing": who.is_missing}
        facts |= {"unmarked": grade.waiting, "comment": grade.comment}
    return facts
