"""The folder of a students' copy. A build replaces or takes back only what an earlier build put there."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from tfsh.errors import TfshOSError
from tfsh.runtime.writing import Kind, cannot_write, refuse_to_replace, replacing
from tfsh.tutor.course.folder import Course, is_lesson, is_students_copy, lesson_files, visible_files
from tfsh.tutor.course.label import LABEL, CourseLabel, read_label
from tfsh.tutor.course.reader import lesson_id

_ADVICE = "give a new folder, or one that an earlier build made; or, if that file is not needed, delete it first"


class Handout:
    def __init__(self, folder: Path, course: Course) -> None:
        self.folder = folder
        self._course = course
        self._label = read_label(folder)
        if folder.resolve() == course.folder:
            raise TfshOSError("cannot-write", "the copy would replace the course itself", help="give another folder")
        if self._label.id and self._label.id != course.id:
            raise TfshOSError("cannot-write", f'"{folder}" belongs to another course', help="give another folder")
        lessons = [file for file in sorted(folder.glob("*.md")) if file.is_file() and is_lesson(file)]
        for file in lessons:
            if not is_students_copy(file):
                message = f'"{file}" is a teacher\'s lesson, with its solutions'
                raise TfshOSError("cannot-write", message, help="give a new folder, or one that an earlier build made")
        self._built = dict(self._label.built or self._unlisted(lessons))

    def _unlisted(self, lessons: list[Path]) -> dict[str, str]:
        """In a copy with no list of its files: this course's lessons, and files of which it has the originals."""
        course = self._course.folder
        ids = {lesson_id(file) for file in lesson_files(course)} if lessons else set()
        built = {file.name: _digest_of(file) for file in lessons if lesson_id(file) in ids}
        for name in visible_files(course, self.folder) if built else ():
            if not (copy := self.folder / name).is_symlink() and _digest_of(copy) == _digest_of(course / name):
                built[name] = _digest_of(copy)
        return built

    def update(self, files: Mapping[str, bytes], needs: dict[str, list[str]], is_whole: bool) -> list[str]:
        """Write these files, or none if any is in the way, and give those taken back. `needs` is by lesson."""
        if not is_whole:  # The other lessons stay, with their data.
            ids = {lesson_id(Path(name)) for name in needs}
            earlier = self._label.needs or {name: list(self._built) for name in self._built if name.endswith(".md")}
            needs = {name: data for name, data in earlier.items() if lesson_id(Path(name)) not in ids} | needs
        wanted = {*needs, *(name for data in needs.values() for name in data)}
        new = {name: data for name, data in files.items() if _digest_of(self.folder / name) != _digest(data)}
        kind = Kind("the students' copy", self._is_as_built, in_ledger=False, advice=_ADVICE)
        for name in new:
            refuse_to_replace(self.folder / name, kind)
        # First, since a new name may differ from an old one only in case.
        taken = [name for name in sorted(self._built) if name not in wanted and self._take_back(name)]
        built = {name: digest for name, digest in self._built.items() if name in wanted}
        try:
            for name, data in files.items():
                if name in new or not (self.folder / name).exists():
                    with replacing(self.folder / name, kind) as file:
                        file.write(data)
                if name in new or name in built or name in needs:  # An equal file that was there stays its owner's.
                    built[name] = _digest(data)
        finally:
            with replacing(self.folder / LABEL, Kind("a list of files", lambda path: True, in_ledger=False)) as file:
                file.write(CourseLabel(self._course.id, built, needs).encoded())
        return taken

    def _is_as_built(self, path: Path) -> bool:
        """A link, or a list that has been tampered with, may lead out of the folder."""
        is_inside = path.resolve().is_relative_to(self.folder.resolve()) and not path.is_symlink()
        return is_inside and self._built.get(path.relative_to(self.folder).as_posix()) == _digest_of(path) != ""

    def _take_back(self, name: str) -> bool:
        path = self.folder / name
        if "\0" in name or Path(name).is_absolute() or not self._is_as_built(path):
            return False
        try:
            path.unlink()
            for parent in (self.folder / each for each in Path(name).parents[:-1]):
                if not parent.is_symlink() and not os.listdir(parent):
                    parent.rmdir()
        except OSError as fault:
            raise cannot_write(path, fault) from None
        return True


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _digest_of(path: Path) -> str:
    """Empty if there is no such file to read."""
    try:
        return _digest(path.read_bytes()) if path.is_file() else ""
    except OSError:
        return ""
