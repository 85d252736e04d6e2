"""A gradebook as a table, as CSV and as JSON. Names and reasons hold students' text, which must stay mere text."""

from __future__ import annotations

import contextlib
import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tfsh.display.table import Column, Table
from tfsh.display.view import NAME, clip, escape
from tfsh.graph.wording import counted
from tfsh.output import Output
from tfsh.runtime.writing import Kind, refuse_to_replace, replacing
from tfsh.tutor.grading.gradebook import Grade, Gradebook

FORMAT = 1

# Nothing in a gradebook tells whether a teacher has changed a mark in it, so only the ledger can.
_GRADEBOOK = Kind("a gradebook")

_HARDEST_SHOWN = 5
_TASKS_NAMED = 3
_NAME_COLUMNS = 40
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")  # and their full-width forms


def is_gradebook(path: Path) -> bool:
    """Whether `publish` began this file. Its reasons quote hidden checks."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return bool(re.search(rb'student\W+file\W+points\W+out of|"format": \d+,\s*"out_of"', file.read(100)))
    return False


def refuse_to_replace_work(*files: str | None) -> None:
    """Asked before grading, which may take minutes."""
    for file in files:
        if file and file != "-":
            refuse_to_replace(Path(file), _GRADEBOOK)


def publish(book: Gradebook, csv_file: str | None, json_file: str | None, output: Output) -> None:
    """The file "-" is standard output, where it takes the table's place."""
    if "-" not in (csv_file, json_file):
        output.show(_tables(book))
    for file, render in ((csv_file, as_csv), (json_file, as_json)):
        if file == "-":
            output.print(render(book).removesuffix("\n"))
        elif file:
            text = render(book)
            with replacing(Path(file), _GRADEBOOK) as written:
                # Without the mark in front, Excel reads UTF-8 as another encoding.
                written.write(text.encode("ascii" if text.isascii() else "utf-8-sig"))
            output.log(f"wrote {file}")


def as_csv(book: Gradebook) -> str:
    rows: list[list[str | int]] = [["student", "file", "points", "out of", "note"]]
    rows[0] += [*book.tasks, *(f"{key} reason" for key in book.tasks)]
    for grade in book.grades:
        rows.append([grade.student, grade.file, book.total(grade), book.out_of, grade.note])
        rows[-1] += [book.points(grade, key) for key in book.tasks]
        rows[-1] += [grade.marks[key].reason for key in book.tasks]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def _inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet from reading a formula. Where commas are decimal, a `;` starts a cell too."""
    parts = escape(text).split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(_FORMULA_STARTS) else part for part in parts)


def as_json(book: Gradebook) -> str:
    students = [
        {
            "student": grade.student,
            "file": grade.file,
            "points": book.total(grade),
            "note": grade.note,
            "tasks": {key: {"points": book.points(grade, key), **mark._asdict()} for key, mark in grade.marks.items()},
        }
        for grade in book.grades
    ]
    facts = {
        "format": FORMAT,
        "out_of": book.out_of,
        "tasks": {key: {"title": task.title, "points": task.points} for key, task in book.tasks.items()},
        "students": students,
        "hardest": [each._asdict() for each in book.hardest_first()],
    }
    return json.dumps(facts, indent=1) + "\n"


def _tables(book: Gradebook) -> list[object]:
    columns = [Column("student", NAME, least=16), Column("points", right=True), Column("lost on", least=16)]
    views: list[object] = [
        Table([*columns, Column("why", least=30)], [row for grade in book.grades for row in _rows(book, grade)])
    ]
    if hard := [each for each in book.hardest_first() if each.tried and each.passed < len(book.grades)]:
        columns = [Column("hardest tasks", NAME, least=16), Column("passed", right=True), Column("tried", right=True)]
        rows = [[_label(book, key), str(passed), str(tried), why] for key, tried, passed, why in hard[:_HARDEST_SHOWN]]
        views += ["", Table([*columns, Column("commonest reason", least=30)], rows)]
    mean = sum(map(book.total, book.grades)) / len(book.grades)
    return [*views, "", f"{counted(len(book.grades), 'submission')}; the mean is {mean:.1f} of {book.out_of} points"]


def _rows(book: Gradebook, grade: Grade) -> Iterator[list[str]]:
    """One row for each different reason."""
    lost = defaultdict(list)
    for key, mark in grade.marks.items():
        if not mark.passed and grade.tried:
            lost[mark.reason].append(_label(book, key))
    remarks = [["", grade.note]] if grade.note else []
    for reason, labels in lost.items():
        remarks.append([", ".join(labels) if len(labels) <= _TASKS_NAMED else f"{len(labels)} tasks", reason])
    start = [clip(escape(grade.student[:200]), _NAME_COLUMNS), f"{book.total(grade)}/{book.out_of}"]
    for remark in remarks or [["", ""]]:
        yield [*start, *remark]
        start = ["", ""]


def _label(book: Gradebook, key: str) -> str:
    """With one lesson, its id goes without saying."""
    lesson, _, task = key.rpartition("/")
    return task if all(each.startswith(f"{lesson}/") for each in book.tasks) else key
