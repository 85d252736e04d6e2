"""The teacher's own marks: a sheet of points for written answers, and of overrides. tfsh only ever adds rows to it.

A written answer's row has a seal, which is a checksum of the answer, so a mark never passes to a different answer.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tfsh.errors import Diagnostic, warning
from tfsh.graph.wording import nearest
from tfsh.runtime.writing import Kind, replacing
from tfsh.tutor.course.lesson import Task
from tfsh.tutor.course.points import tidy
from tfsh.tutor.grading.cells import SheetRow, Spreadsheet, inert, number_in, sheet_data
from tfsh.tutor.grading.gradebook import Grade, Gradebook, TaskMark
from tfsh.tutor.grading.intake.submissions import Submission

FORMAT = 1
TOTAL, ADJUST = "total", "adjust"

_NEW = f"tfsh marks format {FORMAT}\nstudent,name,task,points,out of,comment,answer,seal\n".encode("utf-8-sig")
_ADVICE = "give a new name with --marks, and tfsh begins the file; keep its first two rows"


class Entry(NamedTuple):
    row: SheetRow
    task: str
    points: float | None
    comment: str
    seal: str


class Marks:
    def __init__(self, path: Path, tasks: Mapping[str, Task], submissions: Sequence[Submission]) -> None:
        """`tasks` are all of the course's. Every fault of the file is found here, before grading."""
        self.path, self._tasks = path, tasks
        self._found = sheet_data(path) if path.exists() else b""
        self._sheet = sheet = Spreadsheet(self._found or _NEW, str(path), _header, _ADVICE)
        version = re.search(r"tfsh marks format ([0-9]{1,9})", " ".join(row.text(0) for row in sheet.above))
        if not version:
            raise sheet.error(f"does not begin with the row `tfsh marks format {FORMAT}`", _ADVICE)
        if int(version[1]) != FORMAT:
            raise sheet.error(f"has format {version[1]}, and this tfsh reads format {FORMAT}", "install a newer tfsh")
        self.doubts: list[Diagnostic] = []
        self._entries: dict[str, list[Entry]] = {}  # by the student's key
        keys_of: dict[str, set[str]] = {}
        for each in submissions:
            keys_of.setdefault(_plain(each.student), set()).add(_plain(each.key))
        keys_of |= {_plain(each.key): {_plain(each.key)} for each in submissions}
        for row in sheet.rows:
            self._take(self._entry(row), keys_of)

    def _entry(self, row: SheetRow) -> Entry:
        sheet = self._sheet
        name, text, comment, seal = (row.text(sheet.column(each)) for each in ("task", "points", "comment", "seal"))
        task = self._task_called(name.casefold(), row)
        points, most = number_in(text), self._tasks[task].points if task in self._tasks else float("inf")
        if text and (points is None or points > most or (points < 0 and task != ADJUST)):
            advice = f"give a number such as 1.5, from 0 to the task's points; a row for `{ADJUST}` adds or takes away"
            raise sheet.error(f"gives {text[:30]!r} points for `{task}`", advice, row)
        return Entry(row, task, None if points is None else tidy(points), comment, seal)

    def _task_called(self, name: str, row: SheetRow) -> str:
        keys = [key for key in self._tasks if name in (key.casefold(), key.rpartition("/")[2])]
        if name in (TOTAL, ADJUST) or len(keys) == 1:
            return name if name in (TOTAL, ADJUST) else keys[0]
        close = nearest(name, self._tasks)
        advice = f"did you mean `{close}`?" if close else f"write it as lesson/task, or give `{TOTAL}` or `{ADJUST}`"
        raise self._sheet.error(f"names no one task of the course: {name[:80]!r}", advice, row)

    def _take(self, entry: Entry, keys_of: Mapping[str, Collection[str]]) -> None:
        sheet = self._sheet
        student = entry.row.text(sheet.column("student"))
        keys = keys_of.get(_plain(student), ())
        if len(keys) > 1:
            raise sheet.error(f"names {student!r}, as several students are called", "give the id", entry.row)
        if not keys and (entry.points is not None or entry.comment):
            message = f'row {entry.row.number} of "{self.path}" is not used: no student here is {student[:80]!r}'
            self.doubts.append(warning("bad-file", message, help="give the id or the name that the grades show"))
        for key in keys:
            for other in self._entries.setdefault(key, []):
                is_rival = other.task == entry.task != ADJUST and (
                    other.seal == entry.seal or "" in (other.seal, entry.seal)
                )
                if is_rival and None not in (other.points, entry.points) and other.points != entry.points:
                    fault = f"and row {other.row.number} give different points for the same work"
                    raise sheet.error(fault, "keep one of them", entry.row)
            self._entries[key].append(entry)

    def applied(self, book: Gradebook) -> Gradebook:
        return book._replace(grades=list(map(self._applied, book.grades)))

    def _applied(self, grade: Grade) -> Grade:
        marks = dict(grade.marks)
        for _, task, points, comment, seal in self._entries.get(_plain(grade.submission.key), ()):
            if task in (TOTAL, ADJUST):
                grade = grade._replace(comment=f"{grade.comment}\n{comment}".strip())
                if points is not None and task == TOTAL:
                    grade = grade._replace(set_total=points)
                elif points is not None:
                    grade = grade._replace(adjustment=tidy(grade.adjustment + points))
            elif task in marks and seal in ("", _seal(marks[task].answer)):
                mark = marks[task]._replace(comment=f"{marks[task].comment}\n{comment}".strip())
                marks[task] = mark if points is None else _given(mark, points, self._tasks[task])
        return grade._replace(marks=marks)

    def ask_for(self, book: Gradebook) -> int:
        """Add a row for each written answer that has none, and say how many."""
        titles = [title.casefold() for title in self._sheet.header.texts]
        rows = [[facts.get(title, "") for title in titles] for facts in self._unasked(book)]
        if rows or not self._found:
            # Nothing is lost, unless the file has been edited during the grading.
            advice = "it has changed since grading began, so grade again"
            kind = Kind("the marks", lambda path: path.read_bytes() == self._found, in_ledger=False, advice=advice)
            with replacing(self.path, kind) as file:
                file.write(self._sheet.extended(rows))
        return len(rows)

    def _unasked(self, book: Gradebook) -> Iterator[dict[str, str]]:
        for key, task in book.tasks.items():  # One question at a time is the fair way to mark.
            for grade in (grade for grade in book.grades if grade.marks[key].is_waiting):
                who, answer = grade.submission, grade.marks[key].answer
                seals = [each.seal for each in self._entries.get(_plain(who.key), ()) if each.task == key]
                if _seal(answer) not in seals and not (seals and self._sheet.column("seal") is None):
                    facts = {"student": who.key, "name": who.student, "task": key, "out of": str(task.points)}
                    yield facts | {"answer": " ".join(answer.split()), "seal": _seal(answer)}


def _given(mark: TaskMark, points: float, task: Task) -> TaskMark:
    """What a check found is still worth telling."""
    passed = points == task.points
    if passed or mark.passed or mark.answer:
        mark = mark._replace(reason="marked by the teacher", feedback="marked by the teacher")
    return mark._replace(points=points, passed=passed, is_teachers=True)


def _header(rows: list[SheetRow]) -> int | None:
    wanted = {"student", "task", "points"}
    return next((at for at, row in enumerate(rows) if wanted <= {text.casefold() for text in row.texts}), None)


def _plain(name: str) -> str:
    """The same for a name and for what a spreadsheet makes of it."""
    name = inert(name).replace("'", "").strip().casefold()
    return name.lstrip("0") if name.isdigit() else name


def _seal(answer: str) -> str:
    """The letter in front keeps a spreadsheet from taking it for a number."""
    return "s" + hashlib.sha256(answer.encode(errors="backslashreplace")).hexdigest()[:10]
