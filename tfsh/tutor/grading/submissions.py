"""Finds the files that a class sent in, and sorts the text of each into the work for each task."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tfsh.errors import TfshError, TfshFileNotFoundError
from tfsh.lang.reading import read_file
from tfsh.limits import in_units
from tfsh.tutor.grading.handin import Handin, is_handin, parse_handin
from tfsh.tutor.work.steps import Step

_LARGEST_BYTES = 2_000_000
_LARGEST_WITH_FILES = 20_000_000  # for a hand-in that brings the student's own files
_LITTER = ("__MACOSX", "Thumbs.db", "desktop.ini")  # what archives and file managers leave in a folder


class Submission(NamedTuple):
    student: str
    file: str
    work: dict[str, tuple[Step, ...]]  # by task, what to replay
    is_one_script: bool = False  # whether all tasks share one text
    note: str = ""  # with no work, the reason
    is_typed: bool = False  # whether `handin` wrote it, from what was typed at the prompt


class Found(NamedTuple):
    path: Path
    student: str  # the name to use if the file gives none


def find_submissions(paths: Sequence[Path], course_folder: Path) -> list[Found]:
    """Each file once, however often it is named."""
    found: dict[tuple[str, str], Found] = {}
    for path in paths:
        if not os.path.lexists(path):
            advice = "give hand-ins, .tfs files, or folders of them"
            raise TfshFileNotFoundError("no-such-file", f'there is no submission "{path}"', help=advice)
        for each in _in_folder(path, course_folder) if os.path.isdir(path) else [Found(path, path.stem)]:
            found.setdefault((os.path.realpath(each.path.parent), each.path.name), each)
    if not found:
        message = f'there is no file in "{paths[0]}"'
        raise TfshFileNotFoundError("no-such-file", message, help="unpack the submissions into that folder")
    return list(found.values())


def _in_folder(folder: Path, course_folder: Path) -> Iterator[Found]:
    holds_course = course_folder.is_relative_to(folder.resolve())
    unreadable: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unreadable.append):
        folders[:] = sorted(filter(_is_wanted, folders))
        links = [name for name in folders if os.path.islink(Path(parent, name))]
        is_course = holds_course and Path(parent).resolve().is_relative_to(course_folder)
        for path in (Path(parent, name) for name in sorted(filter(_is_wanted, names + links))):
            if path.suffix.lower() == ".tfs" or not is_course:
                yield Found(path, path.relative_to(folder).with_suffix("").as_posix())
    for fault in unreadable:
        yield Found(Path(fault.filename), Path(fault.filename).name)


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and name not in _LITTER


def read_submission(found: Found, graded: Sequence[str], known: Sequence[str]) -> Submission:
    """`known` has the key of every task in the course, and `graded` those that count now. This never raises."""
    unread = Submission(found.student, str(found.path), {})
    try:
        if fault := _fault_of(found.path):
            return unread._replace(note=fault)
        text = read_file(found.path, "the file")
        handin = parse_handin(text)
        work = {key: (Step(handin.opening), *steps) for key in graded if (steps := _steps(handin, key))}
    except TfshError as error:
        return unread._replace(note=error.message)
    except OSError as fault:
        return unread._replace(note=f"cannot read the file: {fault.strerror}")
    named = unread._replace(student=handin.student or found.student, is_typed=bool(handin.format))
    if not text.strip():
        return named._replace(note="the file is empty")
    headings = {heading for key in known for heading in _headings(key)}
    strays = [heading for heading in handin.sections if heading not in headings]
    # In a plain script, "# task: 1" may be a mere comment.
    if not handin.format and len(strays) == len(handin.sections):
        return named._replace(work=dict.fromkeys(graded, (Step(text),)), is_one_script=True)
    notes = [] if work else ["it has no work for these tasks"]
    if strays:
        notes.append(f"the course has no task {', '.join(strays[:3])}{', ...' if strays[3:] else ''}")
    return named._replace(work=work, note="; ".join(notes))


def _fault_of(path: Path) -> str:
    if path.is_symlink():
        return "the file is a link, and links are not followed"  # It might lead to a solution.
    if not path.is_file():
        return "this is no ordinary file, or is a folder that cannot be read"
    largest = _LARGEST_WITH_FILES if is_handin(path) else _LARGEST_BYTES
    if (size := path.stat().st_size) > largest:
        return f"the file has {in_units(size)}, and the limit is {in_units(largest)}"
    return ""


def _headings(key: str) -> tuple[str, str]:
    return key.casefold(), key.rpartition("/")[2]


def _steps(handin: Handin, key: str) -> list[Step]:
    texts = [handin.sections.get(heading, "") for heading in _headings(key)]
    return [step for text in texts if text.strip() for step in handin.steps(text)]
