"""`tfsh course new`, `copy` and `build`: an example or another course to start from, and the students' copy."""

from __future__ import annotations

import itertools
import os
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path

from tfsh.catalog import Command
from tfsh.errors import TfshOSError, TfshValueError
from tfsh.runtime.writing import Kind, replacing
from tfsh.tutor.course import hidden
from tfsh.tutor.course.folder import Course, is_lesson, read_data, visible_files
from tfsh.tutor.course.handout import Handout
from tfsh.tutor.course.label import LABEL, CourseLabel, read_label
from tfsh.tutor.course.lesson import Lesson
from tfsh.tutor.course.needs import needed_files
from tfsh.tutor.course.reader import STUDENTS_FIRST_LINE, lesson_source, lesson_text
from tfsh.tutor.places import lies_openly_in

_EXAMPLE = Path(__file__).parent / "example"
_MOST_LISTED = 20


def write_example(folder: Path) -> list[str]:
    """Gives the lines to show."""
    return _begin_course(folder, {file.name: file.read_bytes() for file in sorted(_EXAMPLE.iterdir())})


def copy_course(source: Path, folder: Path) -> list[str]:
    """A teacher's own course, whole and ready to edit. Gives the lines to show."""
    course = Course(source)
    if copy := next((lesson for lesson in course.lessons if lesson.for_students), None):
        message = f'"{copy.path}" is a students\' copy, which lacks the solutions and hidden checks'
        raise TfshValueError("bad-lesson", message, help="copy the course that it was built from")
    if source.is_file():
        message = f'"{source}" is one lesson, and `course copy` takes a whole course'
        raise TfshValueError("bad-lesson", message, help="give its folder, and then delete the lessons that you omit")
    files = {name: read_data(course.folder / name) for name in visible_files(course.folder, folder)}
    return _begin_course(folder, files)


def _begin_course(folder: Path, contents: Mapping[str, bytes]) -> list[str]:
    """It gets an id of its own, so that no progress or hand-in of another course is taken for this one's."""
    files = {folder / name: data for name, data in contents.items()}
    files[folder / LABEL] = CourseLabel(uuid.uuid4().hex, {}, {}).encoded()
    for target in files:
        if os.path.lexists(target):
            raise TfshOSError("cannot-write", f'"{target}" is there already', help="give a new or empty folder")
    for target, data in files.items():
        with replacing(target, Kind("a new course", in_ledger=False)) as file:
            file.write(data)
    return [f"wrote {target}" for target in files]


def build_students_copy(source: Path, out: Path, commands: Mapping[str, Command]) -> list[str]:
    """Gives the lines to show. Nothing is written unless every lesson can be read and no file is in the way."""
    course = Course(source)
    handout = Handout(out, course)
    # An editor's backup of a lesson, or a draft in a folder below, has solutions in it too.
    others = [name for name in visible_files(course.folder, out) if not is_lesson(course.folder / name)]
    offered = [name for name in others if is_data(course.folder, (course.folder / name).resolve())]
    files, needs = {}, {}
    for lesson in course.lessons:
        text = students_text(lesson)
        files[lesson.path.name] = text.encode()
        needs[lesson.path.name] = sorted(needed_files(lesson, text, offered, commands))
    files |= {name: read_data(course.folder / name) for data in needs.values() for name in data}
    taken = handout.update(files, needs, is_whole=not source.is_file())
    known = {*files, *read_label(out).built}
    strangers = (name for name in visible_files(out, course.folder) if name not in known)
    return [
        *(f"wrote {out / name}" for name in files),
        *(f"took back {out / name}" for name in taken),
        *_listed("left out, as no lesson needs it", (name for name in others if name not in files)),
        *_listed(f"also in {out}, and no part of the course", strangers),
    ]


def students_text(lesson: Lesson) -> str:
    kept = [STUDENTS_FIRST_LINE.format(lesson.format)]
    original = lesson_text(lesson.path)
    lines = zip(original.split("\n"), lesson_source(original, lesson.path).text.split("\n"), strict=True)
    for number, (whole, line) in itertools.islice(enumerate(lines), 1, None):
        if number not in lesson.secret_lines and (line.strip() or line == whole):
            kept.append(line)
        elif kept[-1]:
            kept.append("")  # What stood on either side must not run together.
    return "\n".join(kept).rstrip() + "\n" + hidden.marks(lesson)


def is_data(folder: Path, path: Path) -> bool:
    """Whether a path may be data: it lies under the course's folder, and is not hidden, a lesson or a solution's."""
    if not lies_openly_in(folder, path) or "solutions" in map(str.casefold, path.relative_to(folder).parts):
        return False
    return not (path.is_file() and is_lesson(path))


def _listed(heading: str, names: Iterable[str]) -> list[str]:
    some = list(itertools.islice(names, _MOST_LISTED + 1))
    some[_MOST_LISTED:] = ["and more"] * (len(some) > _MOST_LISTED)
    return [f"{heading}: {', '.join(some)}"] if some else []
