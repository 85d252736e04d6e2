"""The file system as a sandboxed program sees it: a few files to read, and none to write."""

from __future__ import annotations

import contextlib
import io
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from tfsh.errors import TfshFileNotFoundError, TfshPermissionError
from tfsh.graph.wording import nearest
from tfsh.runtime.files import Files, path_holding
from tfsh.runtime.writing import ANY_FILE, Kind
from tfsh.tutor.places import lies_openly_in, real_path


class ReadOnlyFiles(Files):
    """Reads what lies under one folder, unless it is hidden or `is_secret`, and writes nothing."""

    def __init__(self, root: Path, is_secret: Callable[[Path], bool] = lambda path: False) -> None:
        super().__init__()
        self.folder = self._root = real_path(root)
        self._is_secret = is_secret

    def readable(self, path: object) -> Path:
        real = self._real(path)
        # This comes first, so that the answer does not tell whether a forbidden file exists.
        if not self._allows(real):
            advice = "a sandboxed script reads only its own folder, and graded work only the course's data"
            raise TfshPermissionError("bad-file", f'the sandbox does not let a program read "{path}"', help=advice)
        if not _is_ordinary(real):
            raise TfshFileNotFoundError("no-such-file", f'there is no file "{path}"', help=self._nearest(real))
        return super().readable(real)

    def exists(self, path: object) -> bool:
        real = self._real(path)
        return self._allows(real) and _is_ordinary(real)

    def writable(self, path: object) -> Path:
        self.locate(path)
        advice = "print the result instead, or run a program that you trust without --sandbox"
        raise TfshPermissionError("cannot-write", f'the sandbox does not let a program write "{path}"', help=advice)

    def _real(self, path: object) -> Path:
        """Where the path leads, after `~`, `..` and links."""
        return real_path(self.locate(path))

    def _allows(self, real: Path) -> bool:
        return lies_openly_in(self._root, real) and not self._is_secret(real)

    def _nearest(self, missing: Path) -> str:
        with contextlib.suppress(OSError):
            names = [each.name for each in missing.parent.iterdir() if self.exists(each)]
            if close := nearest(missing.name, names, loosely=True):
                return f'did you mean "{close}"?'
        return "check the name; in the sandbox, paths start from the folder of the script or of the course"


class MemoryFiles(ReadOnlyFiles):
    """Keeps what is written in memory, so that a task about `save` and `restore` can be graded.

    A real file always wins over one in memory, or else a program could replace the data that a check reads.
    """

    def __init__(self, root: Path, is_secret: Callable[[Path], bool]) -> None:
        super().__init__(root, is_secret)
        self._kept: dict[Path, bytearray] = {}

    def readable(self, path: object) -> Path:
        real = self._real(path)
        if real in self._kept and not super().exists(path):
            return path_holding(real, bytes(self._kept[real]))
        return super().readable(path)

    def exists(self, path: object) -> bool:
        real = self._real(path)
        return super().exists(path) or any(held.is_relative_to(real) for held in self._kept)

    def writable(self, path: object) -> Path:
        real = self._real(path)
        return real if real.is_relative_to(self._root) else super().writable(path)

    @contextlib.contextmanager
    def replacing(self, path: object, kind: Kind = ANY_FILE) -> Iterator[BinaryIO]:
        real, file = self.writable(path), io.BytesIO()
        yield file
        self._kept[real] = bytearray(file.getbuffer())
        self._wrote(path)

    def refuse_to_replace(self, path: object, kind: Kind) -> None:
        self.writable(path)

    def remove(self, path: object, kind: Kind) -> None:
        self._kept.pop(self.writable(path), None)

    def append(self, path: object, data: bytes) -> None:
        self._kept.setdefault(self.writable(path), bytearray()).extend(data)
        self._wrote(path)


def _is_ordinary(path: Path) -> bool:
    """Reading a pipe or a device might never end."""
    return os.path.isfile(path) or os.path.isdir(path)
