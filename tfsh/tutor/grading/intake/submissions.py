"""Sorts the text of each file into the work for each task, and joins the files of one student."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from tfsh.errors import TfshError
from tfsh.graph.wording import counted
from tfsh.lang.reading import as_program, is_python, python_refused
from tfsh.tutor.grading.handin import Handin, parse_handin
from tfsh.tutor.grading.intake.finding import Found
from tfsh.tutor.grading.intake.identities import SchoolIdentity
from tfsh.tutor.work.steps import WorkStep

_FILES_NAMED = 5


class Submission(NamedTuple):
    student: str
    file: str  # empty if the student is missing
    work: dict[str, tuple[WorkStep, ...]]  # by task, what to replay
    is_one_script: bool = False  # whether all tasks share one text
    note: str = ""  # with no work, the reason
    is_typed: bool = False  # whether `handin` wrote it, from what was typed at the prompt
    claim: str = ""  # the name that stands inside the file
    owner: SchoolIdentity | None = None
    is_late: bool = False
    twin: str = ""  # a note on another file with the same name in it

    @property
    def key(self) -> str:
        """What the teacher's marks call this student."""
        return self.owner.id if self.owner else self.student

    @property
    def is_missing(self) -> bool:
        return not self.file

    def noting(self, note: str) -> Submission:
        return self._replace(note="; ".join(filter(None, (self.note, note))))


def read_submissions(files: Sequence[Found], graded: Sequence[str], known: Sequence[str]) -> list[Submission]:
    """`known` has the key of every task in the course, and `graded` those that count now. This never raises."""
    groups: dict[object, list[Found]] = {}
    for found in files:
        groups.setdefault(found.upload.owner[:2] if found.upload else found.path, []).append(found)
    submissions = []
    for group in groups.values():
        group.sort(key=lambda found: found.upload.number if found.upload else 0)
        submission = joined([(found, read_submission(found, graded, known)) for found in group])
        if upload := group[0].upload:
            is_late = any(each.upload and each.upload.is_late for each in group)
            submission = submission._replace(student=upload.owner.name, owner=upload.owner, is_late=is_late)
        submissions.append(submission)
    return _with_twins_noted(submissions)


def joined(files: Sequence[tuple[Found, Submission]]) -> Submission:
    """One student's files, the newest last. Each task has one answer, or many files would be many guesses."""
    if len(files) == 1:
        return files[0][1]

    def rank(found: Found, read: Submission) -> tuple[bool, ...]:
        return bool(read.work), not read.is_one_script, found.path.suffix.lower() == ".tfs"

    best = max(rank(*each) for each in files)
    used = [each for each in files if rank(*each) == best]
    work: dict[str, tuple[WorkStep, ...]] = {}
    for _, read in used:
        work |= {key: work.get(key, ()) * read.is_one_script + steps for key, steps in read.work.items()}
    names = [found.upload.file if found.upload else found.path.name for found, _ in used[-_FILES_NAMED:]]
    note = f"{counted(len(files), 'file')}; graded: {'..., ' * (len(used) > _FILES_NAMED)}{', '.join(names)}"
    return used[-1][1]._replace(work=work, is_typed=any(read.is_typed for _, read in used)).noting(note)


def read_submission(found: Found, graded: Sequence[str], known: Sequence[str]) -> Submission:
    unread = Submission(found.student, str(found.path), {})
    if found.upload and not found.upload.is_file:
        return unread._replace(note="this is a link or text typed into a page, and only files are graded")
    if found.fault:
        return unread._replace(note=found.fault)
    try:
        text = as_program(found.data, "the file")
        handin = parse_handin(text)
        if is_python(found.path) and not handin.format:
            raise python_refused("the file")
        opening = _opening(handin)
        work = {key: (*opening, *steps) for key in graded if (steps := _steps(handin, key))}
    except TfshError as error:
        return unread._replace(note=error.message)
    named = unread._replace(student=handin.student or found.student, claim=handin.student, is_typed=bool(handin.format))
    if not text.strip():
        return named._replace(note="the file is empty")
    headings = {heading for key in known for heading in _headings(key)}
    strays = [heading for heading in handin.sections if heading not in headings]
    # In a plain script, "# task: 1" may be a mere comment.
    if not handin.format and len(strays) == len(handin.sections):
        return named._replace(work=dict.fromkeys(graded, (WorkStep(text),)), is_one_script=True)
    notes = [] if work else ["it has no work for these tasks"]
    if strays:
        notes.append(f"the course has no task {', '.join(strays[:3])}{', ...' if strays[3:] else ''}")
    return named._replace(work=work, note="; ".join(notes))


def _opening(handin: Handin) -> list[WorkStep]:
    """Mere comments, such as the student's name, are left out, so that equal work is equal."""
    return [WorkStep(handin.opening)] if re.search(r"(?m)^[ \t]*[^#\s]", handin.opening) else []


def _headings(key: str) -> tuple[str, str]:
    return key.casefold(), key.rpartition("/")[2]


def _steps(handin: Handin, key: str) -> list[WorkStep]:
    texts = [handin.sections.get(heading, "") for heading in _headings(key)]
    return [step for text in texts if text.strip() for step in handin.steps(text)]


def _with_twins_noted(submissions: list[Submission]) -> list[Submission]:
    """Where the system says whose a file is, the name inside only shows that it may be another's too."""
    groups: dict[str, list[int]] = {}
    for index, each in enumerate(submissions):
        if name := each.claim if each.owner else each.student:
            groups.setdefault(name.casefold(), []).append(index)
    for group in (group for group in groups.values() if group[1:]):
        for index in group:
            own, other = submissions[index], submissions[group[index == group[0]]]
            more = f" and {len(group) - 2} more" if len(group) > 2 else ""
            what = "the name inside the file is also in" if own.owner else "duplicate: the same name is on"
            submissions[index] = own._replace(twin=f"{what} {other.file}{more}")
    return submissions
