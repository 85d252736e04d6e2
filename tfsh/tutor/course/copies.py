"""`tfsh course new` and `tfsh course build`: an example to start from, and the students' copy."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from tfsh.errors import TfshOSError
from tfsh.lang.host.errors import from_python
from tfsh.runtime.writing import replacing
from tfsh.tutor.course.folder import Course
from tfsh.tutor.course.lesson import Lesson
from tfsh.tutor.course.reader import STUDENTS_FIRST_LINE, lesson_text

_EXAMPLE = Path(__file__).parent / "example"
_NOT_DATA = ("solutions", "__pycache__")


def write_example(folder: Path) -> list[Path]:
    files = {folder / file.name: file for file in sorted(_EXAMPLE.iterdir())}
    for target in files:
        if os.path.lexists(target):
            raise TfshOSError("cannot-write", f'"{target}" is there already', help="give a new or empty folder")
    for target, file in files.items():
        _write(target, file.read_bytes())
    return list(files)


def build_students_copy(source: Path, out: Path) -> list[Path]:
    """Nothing is written unless every lesson can be read and no teacher's file would be replaced."""
    course = Course(source)
    if out.resolve() == course.folder:
        raise TfshOSError("cannot-write", "the copy would replace the course itself", help="give another folder")
    for file in sorted(out.glob("*.md")):
        if file.is_file() and _is_lesson(file) and not _is_students_copy(file):
            message = f'"{file}" is a teacher\'s lesson, with its solutions'
            raise TfshOSError("cannot-write", message, help="give a new folder, or one that an earlier build made")
    written = []
    for lesson in course.lessons:
        written.append(out / lesson.path.name)
        _write(written[-1], students_text(lesson).encode())
    for file in _data_files(course.folder, out.resolve()):
        written.append(out / file.relative_to(course.folder))
        _write(written[-1], _read(file))
    if source.is_dir():
        for file in set(out.glob("*.md")) - set(written):
            if file.is_file() and _is_students_copy(file):  # of a lesson since renamed or dropped
                file.unlink()
    return written


def students_text(lesson: Lesson) -> str:
    kept = [STUDENTS_FIRST_LINE]
    for number, line in enumerate(lesson_text(lesson.path).split("\n")[1:], 1):
        if number not in lesson.secret_lines:
            kept.append(line)
        elif kept[-1]:
            kept.append("")  # What stood on either side must not run together.
    return "\n".join(kept).rstrip() + "\n"


def is_data(folder: Path, path: Path) -> bool:
    """Whether a path under a course's folder is one that students are given as data."""
    return all(map(_is_shown, path.relative_to(folder).parts)) and not (path.is_file() and _is_lesson(path))


def _data_files(folder: Path, out: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if _is_shown(name) and Path(parent, name) != out)
        for file in (Path(parent, name) for name in sorted(names) if _is_shown(name)):
            # An editor's backup of a lesson, or a draft in a folder below, has solutions in it too.
            if file.is_file() and not _is_lesson(file):
                yield file


def _is_shown(name: str) -> bool:
    return not name.startswith(".") and name not in _NOT_DATA


def _is_lesson(file: Path) -> bool:
    return b"tfsh lesson, format" in _first_line(file)


def _is_students_copy(file: Path) -> bool:
    return STUDENTS_FIRST_LINE.encode() in _first_line(file)


def _first_line(file: Path) -> bytes:
    # Without its zeros, ASCII text in UTF-16 reads the same as in UTF-8.
    return _read(file, 200).replace(b"\0", b"").partition(b"\n")[0]


def _read(file: Path, size: int = -1) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(size)
    except OSError as fault:
        raise from_python(fault) from None


def _write(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)
