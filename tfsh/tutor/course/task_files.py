"""The file system during one task, in which the student and the lesson's own code have different rights.

|  | reads, in this order | writes |
|---|---|---|
| the student | what the task wrote, the course, any other file | as outside a lesson |
| the lesson's code | what the task wrote, the course | new files under the working directory |
| a check | what the lesson's code wrote, the course, what the student wrote | to memory |

A check takes the course's file first, or else a student could replace the data that it judges by.
"""

from __future__ import annotations

import contextlib
import copy
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from tfsh.errors import TfshError, TfshFileNotFoundError, TfshOSError, TfshPermissionError
from tfsh.runtime.files import Files, path_holding
from tfsh.runtime.writing import ANY_FILE, Kind
from tfsh.tutor.places import lies_openly_in, real_path


class _Written(NamedTuple):
    """The lesson's code reads this copy, so that it never sees what else may lie at that path."""

    data: bytes
    kind: Kind
    by_lesson: bool
    reached_disk: bool
    hides_disk: bool  # whether the student too gets this copy, in place of a file of that name


class TaskFiles(Files):
    def __init__(self, outer: Files, course: Path) -> None:
        super().__init__()
        self.outer = outer  # the real files, or the sandbox's
        self.folder = outer.folder
        self._course = real_path(course)
        self._working = real_path(outer.folder)
        self._written: dict[Path, _Written] = {}
        self._is_starting = self._is_checking = False

    @contextlib.contextmanager
    def starting(self, again: bool) -> Iterator[None]:
        """For the set-up and the starter. When a task is opened again, they are a replay."""
        self.by_lesson = self._is_starting = True
        try:
            with self.replaying() if again else contextlib.nullcontext():
                yield
        finally:
            self.by_lesson = self._is_starting = False

    @contextlib.contextmanager
    def checking(self) -> Iterator[None]:
        written, self._written = self._written, dict(self._written)
        self.by_lesson = self._is_checking = True
        try:
            with self.replaying():
                yield
        finally:
            self.by_lesson = self._is_checking = False
            self._written = written

    # Reading

    def readable(self, path: object) -> Path:
        real, in_course = real_path(self.locate(path)), self._in_course(path)
        written, is_data = self._written.get(real), in_course is not None and os.path.isfile(in_course)
        if written and not (is_data and self._is_checking and not written.by_lesson):
            if self.by_lesson or self._is_replay or written.hides_disk or not os.path.isfile(real):
                return path_holding(self.locate(path), written.data)
        elif in_course and (is_data or self.by_lesson):
            return self.outer.readable(in_course)
        elif self.by_lesson:
            raise self._unreadable(path)
        return self._outer_here.readable(path)

    def exists(self, path: object) -> bool:
        real = real_path(self.locate(path))
        if self._in_course(path) or any(each.is_relative_to(real) for each in self._written):
            return True
        return not self.by_lesson and self._outer_here.exists(path)

    def _in_course(self, path: object) -> Path | None:
        """The course's file or folder of that name. A sourced file of the course has paths of its own."""
        for place in (self._course / str(path), self.locate(path)):
            if lies_openly_in(self._course, real_path(place)) and self.outer.exists(place.absolute()):
                return place.absolute()
        return None

    def _unreadable(self, path: object) -> TfshError:
        """It is worded from the path alone, so it does not tell which of the student's files exist."""
        advice = "a lesson's own code reads only the files in its course's folder, and those written during the task"
        if lies_openly_in(self._course, real_path(self._course / os.path.expanduser(str(path)))):
            return TfshFileNotFoundError("no-such-file", f'there is no file "{path}" in this task', help=advice)
        return TfshPermissionError("bad-file", f'a lesson may not read "{path}"', help=advice)

    # Writing

    def writable(self, path: object) -> Path:
        if self.by_lesson and not lies_openly_in(self._working, real_path(self.locate(path))):
            advice = "a lesson's own code writes only new files under the working directory, and no hidden ones"
            raise TfshPermissionError("cannot-write", f'a lesson may not write "{path}"', help=advice)
        return self._outer_here.writable(path)

    @contextlib.contextmanager
    def replacing(self, path: object, kind: Kind = ANY_FILE) -> Iterator[BinaryIO]:
        real = real_path(self.writable(path))
        to_disk = not self._is_replay and (not self.by_lesson or self._is_free_for_lesson(real))
        # A set-up meets its own files of an earlier day, and goes on without touching them.
        if not (to_disk or self._is_replay or self._is_starting):
            message = f'"{path}" is there already, and a lesson\'s own code replaces no file'
            raise TfshOSError("file-in-the-way", message, help="rename that file; or, if it is not needed, delete it")
        yield (held := io.BytesIO())
        written = _Written(held.getvalue(), kind, self.by_lesson, to_disk, self._is_starting and not to_disk)
        if to_disk:
            self._store(path, written)
        self._written[real] = written
        self._wrote(path)

    def refuse_to_replace(self, path: object, kind: Kind) -> None:
        self.writable(path)
        if not self._is_replay and not self.by_lesson:  # A lesson's own code has the stricter rule of `replacing`.
            self._outer_here.refuse_to_replace(path, kind)

    def remove(self, path: object, kind: Kind) -> None:
        real = real_path(self.writable(path))
        if not self._is_replay and (not self.by_lesson or self._is_free_for_lesson(real)):
            self._outer_here.remove(path, kind)
        self._written.pop(real, None)

    def append(self, path: object, data: bytes) -> None:
        real = real_path(self.writable(path))
        if not self._is_replay:
            # A replay has opened this log, and the student goes on with it.
            if (written := self._written.get(real)) and not written.reached_disk:
                self._store(path, written)
                self._written[real] = written._replace(reached_disk=True)
            self._outer_here.append(path, data)
        self._wrote(path)

    def _store(self, path: object, written: _Written) -> None:
        with self._outer_here.replacing(path, written.kind) as file:
            file.write(written.data)

    def _is_free_for_lesson(self, real: Path) -> bool:
        """Whether nothing is there, or just what the lesson's code last wrote in this task."""
        if not os.path.lexists(real):
            return True
        written = self._written.get(real)
        with contextlib.suppress(OSError):
            if written and written.by_lesson and real.is_file() and real.stat().st_size == len(written.data):
                return real.read_bytes() == written.data
        return False

    @property
    def _is_replay(self) -> bool:
        return self._replayed is not None

    @property
    def _outer_here(self) -> Files:
        """The outer files, with paths that start from the same folder as here."""
        here = copy.copy(self.outer)
        here.folder = self.folder
        return here
