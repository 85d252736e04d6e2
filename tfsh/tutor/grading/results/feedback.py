"""`--feedback`: a page for each student, in a folder or in a zip that Moodle takes back.

A page is given only what its student may read, so no template can show a hidden check or another's name.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from tfsh.runtime.writing import Kind, refuse_to_replace, replacing
from tfsh.tutor.grading.gradebook import Grade, Gradebook
from tfsh.tutor.grading.intake.submissions import Submission
from tfsh.tutor.grading.results.packing import write_zip
from tfsh.tutor.grading.results.pages import page

_FEEDBACK = Kind("feedback")


class Feedback:
    def __init__(self, path: Path, submissions: Sequence[Submission]) -> None:
        """It refuses at once if a file is in the way."""
        self.path, self._is_zip = path, path.suffix.lower() == ".zip"
        taken: set[str] = set()
        self._names = [self._name(each, taken) for each in submissions]
        for file in [path] if self._is_zip else [path / name for name in self._names]:
            refuse_to_replace(file, _FEEDBACK)

    def _name(self, submission: Submission, taken: set[str]) -> str:
        owner = submission.owner
        if self._is_zip and owner and owner.folder:
            return f"{owner.folder}/feedback.html"
        words = re.findall(r"[^\W_]+", f"{submission.student[:40]} {owner.id[:20] if owner else ''}")
        stem = "-".join(["feedback", *words])
        names = itertools.chain([f"{stem}.html"], (f"{stem}_{number}.html" for number in itertools.count(2)))
        name = next(each for each in names if each.casefold() not in taken)
        taken.add(name.casefold())
        return name

    def write(self, book: Gradebook) -> int:
        """The book has a grade for each submission, in their order. Gives the number of pages."""
        named = zip(self._names, book.grades, strict=True)
        pages = {name: _page(book, grade) for name, grade in named if not grade.submission.is_missing}
        if self._is_zip:
            write_zip(self.path, _FEEDBACK, pages)
        else:
            for name, data in pages.items():
                with replacing(self.path / name, _FEEDBACK) as file:
                    file.write(data)
        return len(pages)


def _page(book: Gradebook, grade: Grade) -> bytes:
    who = grade.submission
    tasks = [
        {
            "lesson": book.lessons[key],
            "title": task.title,
            "out_of": task.points,
            "points": mark.points,
            "passed": mark.passed,
            "is_waiting": mark.is_waiting,
            "said": mark.feedback,
            "answer": mark.answer,
            "comment": mark.comment,
            "work": () if who.is_one_script else who.work.get(key, ()),
        }
        for key, task in book.tasks.items()
        for mark in [grade.marks[key]]
    ]
    return page(
        "feedback.html",
        student=who.student,
        total=grade.total,
        out_of=book.out_of,
        waiting=grade.waiting,
        notes=list(filter(None, ["handed in late" * who.is_late, who.note, *grade.changes])),
        comment=grade.comment,
        tasks=tasks,
    )
