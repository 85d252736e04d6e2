"""A course: a folder of lessons, with their data."""

from __future__ import annotations

import re
from pathlib import Path

from tfsh.errors import TfshFileNotFoundError, TfshValueError
from tfsh.tutor.course.label import read_label
from tfsh.tutor.course.lesson import Lesson
from tfsh.tutor.course.reader import read_lesson


def built_in_folder() -> Path:
    """A wheel has the lessons inside the package, and a checkout has them beside it."""
    package = Path(__file__).resolve().parents[2]
    return package / "lessons" if (package / "lessons").is_dir() else package.parent / "lessons"


def lesson_files(path: Path) -> list[Path]:
    """The file itself, or a folder's Markdown files but its README, with `2-...` before `10-...`."""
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


class Course:
    """The lessons at a path, which may be one lesson's file. With no path, those that come with tfsh."""

    def __init__(self, path: Path | None = None) -> None:
        files = lesson_files(path or built_in_folder())
        self.folder = files[0].parent.resolve()
        self.id = "built-in" if self.folder == built_in_folder() else read_label(self.folder).id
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
