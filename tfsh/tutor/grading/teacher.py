"""`tfsh grade`: grades a class, and writes all that the teacher asked for.

Grading may take minutes, so every file is read, and every name is tried, before it begins.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tfsh.catalog import Command
from tfsh.errors import TfshFileNotFoundError, TfshOSError
from tfsh.graph.wording import counted
from tfsh.output import Output
from tfsh.runtime.writing import Kind, refuse_to_replace, replacing
from tfsh.tutor.course.folder import Course
from tfsh.tutor.grading.assignment import Assignment
from tfsh.tutor.grading.gradebook import Gradebook
from tfsh.tutor.grading.grader import grade_class
from tfsh.tutor.grading.intake.finding import find_files
from tfsh.tutor.grading.results.feedback import Feedback
from tfsh.tutor.grading.results.marks import Marks
from tfsh.tutor.grading.results.report import as_report
from tfsh.tutor.grading.results.sheets import as_csv, as_json
from tfsh.tutor.grading.results.table import as_tables
from tfsh.tutor.grading.schools.filling import Filling
from tfsh.tutor.grading.schools.rosters import read_roster
from tfsh.tutor.places import real_path
from tfsh.tutor.sandbox.allowance import Allowance

PRINTED = Path("-")  # standard output, where a sheet takes the table's place

# Nothing in a gradebook tells whether a teacher has changed a mark in it, so only the ledger can.
_GRADEBOOK = Kind("a gradebook")
_KINDS = {"csv": _GRADEBOOK, "json": _GRADEBOOK, "output": Kind("a filled gradebook"), "report": Kind("a report")}


class Papers(NamedTuple):
    """The teacher's files, by the names of their options."""

    csv: Path | None = None
    json: Path | None = None
    fill: Path | None = None
    output: Path | None = None
    marks: Path | None = None
    feedback: Path | None = None
    report: Path | None = None

    def on_disk(self) -> dict[str, Path]:
        return {option: path for option, path in self._asdict().items() if path and path != PRINTED}


def grade(
    course: Course,
    lesson_names: Sequence[str],
    submitted: Sequence[Path],
    papers: Papers,
    column: str | None,
    allowance: Allowance,
    commands: Mapping[str, Command],
    output: Output,
) -> None:
    _refuse_clashes(papers, submitted)
    roster = read_roster(papers.fill, column) if papers.fill else None
    own = [real_path(path) for path in papers.on_disk().values()]
    files = [
        found
        for found in find_files(submitted, course.folder, are_downloads=bool(roster))
        if not _is_teachers(found.path, own)
    ]
    if not files:
        message = f'there is no file in "{submitted[0]}"'
        raise TfshFileNotFoundError("no-such-file", message, help="give a folder or a zip that has the submissions")
    assignment = Assignment(course, lesson_names, files, commands, closed=[*submitted, *own])
    filling = Filling(roster, assignment.submissions) if roster else None
    if filling:
        assignment.submissions = filling.submissions
    marks = Marks(papers.marks, assignment.known, assignment.submissions) if papers.marks else None
    feedback = Feedback(papers.feedback, assignment.submissions) if papers.feedback else None

    book = grade_class(assignment, allowance, output)
    book = marks.applied(book) if marks else book
    if PRINTED not in papers:
        output.show(as_tables(book))
    for option, render in (("csv", as_csv), ("json", as_json)):
        if getattr(papers, option) == PRINTED:
            output.print(render(book).removesuffix("\n"))
        elif getattr(papers, option):
            # Without the mark in front, Excel reads UTF-8 as another encoding.
            _write(papers, option, (text := render(book)).encode("ascii" if text.isascii() else "utf-8-sig"), output)
    if filling:
        _write(papers, "output", filling.filled(book, output), output)
    if feedback:
        output.log(f"wrote {feedback.path}, with {counted(feedback.write(book), 'page')}")
    if papers.report:
        _write(papers, "report", as_report(book), output)
    _ask_for_marks(book, marks, output)


def _is_teachers(path: Path, own: Sequence[Path]) -> bool:
    """The results of an earlier run may lie among the submissions."""
    real = Path(os.path.realpath(path.parent), path.name)
    return real in own or (real.parent in own and real.match("feedback*.html"))


def _refuse_clashes(papers: Papers, submitted: Sequence[Path]) -> None:
    uses = {os.path.realpath(path): "a submission" for path in submitted if not os.path.isdir(path)}
    for option, path in papers.on_disk().items():
        if (other := uses.setdefault(os.path.realpath(path), f"--{option}")) != f"--{option}":
            message = f'"{path}" is given both as {other} and as --{option}'
            raise TfshOSError("file-in-the-way", message, help="give each a name of its own")
        if option in _KINDS:
            refuse_to_replace(path, _KINDS[option])


def _write(papers: Papers, option: str, data: bytes, output: Output) -> None:
    with replacing(path := papers.on_disk()[option], _KINDS[option]) as file:
        file.write(data)
    output.log(f"wrote {path}")


def _ask_for_marks(book: Gradebook, marks: Marks | None, output: Output) -> None:
    if marks:
        for doubt in marks.doubts:
            output.report(doubt)
        if added := marks.ask_for(book):
            output.log(f"added {counted(added, 'row')} to {marks.path}")
    if waiting := sum(grade.waiting for grade in book.grades):
        how = f"give points in {marks.path}, and grade again" if marks else "--marks FILE.csv lists them"
        output.log(f"{counted(waiting, 'written answer')} to mark: {how}")
