"""The student's own files, which the teacher does not have. The work takes along a copy of each that it reads."""

from __future__ import annotations

import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from tfsh.errors import TfshError
from tfsh.runtime.files import Files, path_holding
from tfsh.runtime.writing import ANY_FILE, Kind
from tfsh.tutor.course.folder import lesson_files
from tfsh.tutor.course.label import read_label
from tfsh.tutor.course.reader import lesson_text
from tfsh.tutor.course.task_files import TaskFiles
from tfsh.tutor.places import real_path
from tfsh.tutor.work.steps import WorkStep

LARGEST_BYTES = 5_000_000


class OwnFiles(TaskFiles):
    """The copies are for the student's statements alone, so none can stand in for data that a check reads."""

    def __init__(self, outer: Files, course: Path) -> None:
        super().__init__(outer, course)
        self.read: dict[str, bytes] = {}  # by the latest statement
        self.wrote_elsewhere = False  # whether it wrote outside the working directory
        self._brought: dict[str, bytes] = {}
        self._may_write_elsewhere = False
        self._stamps: dict[str, object] = {}  # of the files that a replay will write again

    def begin(self, replayed: WorkStep) -> None:
        """Before each statement. The files that a replayed step brings stand in for any on the disk."""
        self.read, self._brought, self.wrote_elsewhere = {}, dict(replayed.files), replayed.writes_elsewhere
        self._may_write_elsewhere |= replayed.writes_elsewhere

    def readable(self, path: object) -> Path:
        name, place = str(path), self.locate(path)
        if self.by_lesson:
            return super().readable(path)
        if name in self._brought:
            self.read[name] = self._brought[name]
            return path_holding(place, self._brought[name])
        found = super().readable(path)
        is_on_disk = type(found) is type(place)  # and not held in memory
        with contextlib.suppress(OSError):
            if is_on_disk and not self.read.get(name) and self._is_own(name, found) and _is_small_file(found):
                self.read[name] = found.read_bytes()
        return found

    def exists(self, path: object) -> bool:
        name, place = str(path), self.locate(path)
        if not self.by_lesson and (name in self._brought or (super().exists(path) and self._is_own(name, place))):
            self.read.setdefault(name, b"")  # That it is there is all that the work has learned.
            return True
        return super().exists(path)

    def writable(self, path: object) -> Path:
        place = self.locate(path)
        if not self.by_lesson and self._is_replay and self._may_write_elsewhere:
            return place  # A replay writes to memory.
        place = super().writable(path)
        self.wrote_elsewhere |= not real_path(place).is_relative_to(self._working)
        return place

    @contextlib.contextmanager
    def replacing(self, path: object, kind: Kind = ANY_FILE) -> Iterator[BinaryIO]:
        with super().replacing(path, kind) as file:
            yield file
        self._brought.pop(str(path), None)
        if not self._is_replay:
            self._stamps[str(path)] = _stamp(self.locate(path))

    def _is_own(self, name: str, found: Path) -> bool:
        stamp = _stamp(found)
        return stamp is not None and stamp != self._stamps.get(name) and not self._is_the_courses(found)

    def _is_the_courses(self, found: Path) -> bool:
        """Students put files of their own into the course's folder too, and edit those that are there."""
        real = real_path(found)
        if not real.is_relative_to(self._course):
            return False
        with contextlib.suppress(TfshError, OSError):
            if built := read_label(self._course).built:
                digest = built.get(real.relative_to(self._course).as_posix())
                return digest is not None and digest == hashlib.sha256(real.read_bytes()).hexdigest()
            texts = map(lesson_text, lesson_files(self._course))
            return any(f"{before}{found.name}" in text for text in texts for before in "\"'`/")
        return False


def _is_small_file(path: Path) -> bool:
    return path.is_file() and path.stat().st_size <= LARGEST_BYTES


def _stamp(path: Path) -> object:
    with contextlib.suppress(OSError):
        status = os.stat(path)
        return status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size
    return None
