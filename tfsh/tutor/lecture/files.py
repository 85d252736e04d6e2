"""The file system during a lecture. A replay writes to memory, and reads the files as they were when the talk began."""

from __future__ import annotations

import contextlib
import io
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from tfsh.errors import TfshFileNotFoundError
from tfsh.runtime.files import Files
from tfsh.runtime.writing import ANY_FILE, Kind


class LectureFiles(Files):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self._memory: dict[str, bytes] = {}  # what replays have written, since the talk last went back
        self._originals: dict[str, bytes | None] = {}  # of what the talk has changed on disk; None if it was not there

    def rewind(self) -> None:
        self._memory = {}
        self.unfinished.clear()

    @contextlib.contextmanager
    def again(self) -> Iterator[None]:
        """As `replaying`, but later statements can read what this one writes."""
        self._replayed = self._memory
        try:
            yield
        finally:
            self._replayed = None

    def readable(self, path: object) -> Path:
        if self._was_absent(path) and not self.exists(path):
            advice = "this step is played again, and that file came only later in the talk"
            raise TfshFileNotFoundError("no-such-file", f'there is no file "{path}"', help=advice)
        return super().readable(path)

    def exists(self, path: object) -> bool:
        real = self._real(path)
        if any(Path(held).is_relative_to(real) for held in self._memory):
            return True
        return not self._was_absent(path) and (self._held(Path(real)) is not None or super().exists(path))

    @contextlib.contextmanager
    def replacing(self, path: object, kind: Kind = ANY_FILE) -> Iterator[BinaryIO]:
        # A writer may stay open over several statements, so the one that opens it settles where it writes.
        real, memory = self._real(path), self._replayed
        if memory is not None:
            yield (held := io.BytesIO())
            memory[real] = held.getvalue()
            self._wrote(path)
            return
        self._keep_original(real)
        with super().replacing(path, kind) as file:
            yield file
        self._memory.pop(real, None)

    def remove(self, path: object, kind: Kind) -> None:
        if self._replayed is None:
            self._keep_original(self._real(path))
            self._memory.pop(self._real(path), None)
        super().remove(path, kind)

    def append(self, path: object, data: bytes) -> None:
        real = self._real(path)
        if self._replayed is None and (start := self._memory.pop(real, None)) and not os.path.exists(real):
            with self.replacing(path) as file:  # A replay has opened this log, and a new step goes on with it.
                file.write(start)
        super().append(path, data)

    def _held(self, path: Path) -> bytes | None:
        real = os.path.realpath(path)
        places: list[Mapping[str, bytes | None]] = [self._memory]
        if self._replayed is not None:
            places = [self._replayed, self._memory, self._originals]
        return next((place[real] for place in places if real in place), None)

    def _was_absent(self, path: object) -> bool:
        return self._replayed is self._memory and self._originals.get(self._real(path), b"") is None

    def _keep_original(self, real: str) -> None:
        with contextlib.suppress(OSError):
            if real not in self._originals and os.path.isfile(real):
                self._originals[real] = Path(real).read_bytes()
        for each in (real, *map(str, Path(real).parents)):
            if not os.path.exists(each):
                self._originals.setdefault(each, None)

    def _real(self, path: object) -> str:
        return os.path.realpath(self.locate(path))
