"""A course: a folder of lessons, with their data."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from tfsh.errors import TfshFileNotFoundError, TfshValueError
from tfsh.lang.host.errors import from_python
from tfsh.tutor.course.label import LABEL, read_label
from tfsh.tutor.course.lesson import Lesson
from tfsh.tutor.course.reader import read_lesson

BUILT_IN = "built-in"  # the course's id, and the word that stands for its path


def built_in_folder() -> Path:
    """A wheel has the lessons inside the package, and a checkout has them beside it."""
    package = Path(__file__).resolve().parents[2]
    return package / "lessons" if (package / "lessons").is_dir() else package.parent / "lessons"


def lesson_files(path: Path) -> list[Path]:
    """The file itself, or a folder's Markdown files but its README, with `2-...` before `10-...`."""
    if str(path) == BUILT_IN and not path.exists():
        path = built_in_folder()
    advice = "give a lesson's .md file or a folder of them; `tfsh course new DIR` writes an example"
    try:
        if path.is_file():
            return [path]
        files = [file for file in path.iterdir() if file.suffix == ".md" and file.is_file()]
    except OSError as fault:
        message = f'cannot read a course at "{path}": {(fault.strerror or "").lower()}'
        raise TfshFileNotFoundError("no-such-file", message, help=advice) from None
    files = [file for file in files if file.stem.upper() != "README" and not file.name.startswith(".")]
    if not files:
        raise TfshFileNotFoundError("no-such-file", f'there is no lesson in "{path}"', help=advice)
    return sorted(files, key=lambda file: re.sub("[0-9]+", lambda digits: digits[0].zfill(9), file.name))


def visible_files(folder: Path, apart_from: Path) -> Iterator[str]:
    """The paths, from a folder, of the files under it that are not hidden and belong to no other course."""
    avoided = apart_from.resolve()
    for parent, folders, names in os.walk(folder):
        inner = (Path(parent, name) for name in sorted(folders) if not name.startswith((".", "__pycache__")))
        folders[:] = [each.name for each in inner if each.resolve() != avoided and not os.path.exists(each / LABEL)]
        for file in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if os.path.isfile(file):
                yield file.relative_to(folder).as_posix()


def is_lesson(file: Path) -> bool:
    return b"tfsh lesson, format" in _first_line(file)


def is_students_copy(file: Path) -> bool:
    return is_lesson(file) and b", for students -->" in _first_line(file)


def _first_line(file: Path) -> bytes:
    # Without its zeros, ASCII text in UTF-16 reads the same as in UTF-8.
    return read_data(file, 200).replace(b"\0", b"").partition(b"\n")[0]


def read_data(file: Path, size: int = -1) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(size)
    except OSError as fault:
        raise from_python(fault) from None


class Course:
    """The lessons at a path, which may be one lesson's file. With no path, those that come with tfsh."""

    def __init__(self, path: Path | None = None) -> None:
        files = lesson_files(path or built_in_folder())
        self.folder = files[0].parent.resolve()
        self.id = BUILT_IN if self.folder == built_in_folder() else read_label(self.folder).id
        self.lessons = [read_lesson(file) for file in files]
        first: dict[str, Lesson] = {}
        for lesson in self.lessons:
            if (other := first.setdefault(lesson.id.casefold(), lesson)) is not lesson:
                message = f'"{other.path}" and "{lesson.path}" are both the lesson `{lesson.id}`'
                raise TfshValueError("bad-lesson", message, help="rename one: a number in front does not count")

    def find(self, name: str) -> Lesson:
        """The lesson with this number, id or file name, or the only one whose id or title holds this text."""
        wanted = name.casefold()
        for number, lesson in enumerate(self.lessons, 1):
            if wanted.lstrip("0") == str(number) or wanted == lesson.id.casefold():
                return lesson
        near = [each for each in self.lessons if wanted in f"{each.path.name} {each.title}".casefold()]
        if len(near) == 1 and not wanted.isdigit():
            return near[0]
        advice = f"give a number from 1 to {len(self.lessons)}; `lesson list` shows them"
        raise TfshValueError("no-such-lesson", f"there is no one lesson called `{name}`", help=advice)
