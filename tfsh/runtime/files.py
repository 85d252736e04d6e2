"""The one door to the file system, for everything that a program reads or writes."""

from __future__ import annotations

import contextlib
import io
import os
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from tfsh import limits
from tfsh.errors import TfshFileNotFoundError, TfshPermissionError, TfshTypeError
from tfsh.graph.wording import nearest, shown
from tfsh.runtime.writing import ANY_FILE, Kind, cannot_write, refuse_to_replace, remove, replacing


class Files:
    """Resolves and checks a program's paths. `tfsh.tutor.sandbox.files` narrows what they may reach."""

    def __init__(self) -> None:
        self.folder = Path()  # that of the running file, to which its paths are relative
        self.by_lesson = False  # whether a lesson's own code is running, which `tfsh.tutor` gives fewer rights
        self.on_write: Callable[[Path], None] | None = None  # hears of each write, for a lesson's checks
        self.unfinished: dict[str, Callable[[], None]] = {}  # for each file that a writer has open, what completes it
        self._replayed: dict[str, bytes] | None = None  # what the replay under way has written

    def locate(self, path: object) -> Path:
        if not isinstance(path, str | Path) or "\0" in str(path) or path == "":
            limits.check_nesting(path)
            message = f"a path is a file's name in quotes, not {shown(path)}"
            raise TfshTypeError("bad-argument", message, help='write it as "data.csv"')
        return self.folder / os.path.expanduser(path)

    def readable(self, path: object) -> Path:
        """The path of a file or folder that exists and may be read."""
        found = self.locate(path)
        if (data := self._held(found)) is not None:
            return path_holding(found, data)
        if not os.path.exists(found):
            raise TfshFileNotFoundError("no-such-file", f'there is no file "{path}"', help=_where_to_look(found))
        if not os.access(found, os.R_OK):
            raise TfshPermissionError("bad-file", f'you may not read "{path}"', help="check the file's permissions")
        return found

    def exists(self, path: object) -> bool:
        found = self.locate(path)
        if any(Path(held).is_relative_to(os.path.realpath(found)) for held in self._replayed or ()):
            return True
        return os.path.exists(found)

    def matching(self, pattern: str) -> list[str]:
        """The names that fit a pattern such as ``data/*.csv``, of those that the program may know of."""
        import glob

        self.locate(pattern)
        for finish in list(self.unfinished.values()):
            finish()
        pattern = os.path.expanduser(pattern if os.path.dirname(pattern) else os.path.join(os.curdir, pattern))
        if not self.exists(os.path.dirname(re.split(r"[*?[]", pattern)[0]) or os.curdir):
            return []
        return [name for name in glob.glob(pattern, root_dir=self.folder) if self.exists(name)]

    def finish(self, path: object) -> None:
        """Put in place what an open writer has written to this path so far."""
        if self.unfinished and (finish := self.unfinished.get(os.path.realpath(self.locate(path)))):
            finish()

    def writable(self, path: object) -> Path:
        """The path of a file or folder that the program may write."""
        return self.locate(path)

    @contextlib.contextmanager
    def replaying(self) -> Iterator[Collection[str]]:
        """Inside this block nothing reaches the disk. What is written can be read back, until the block ends.

        It gives the paths that would have been written.
        """
        outer = self._replayed
        self._replayed = {} if outer is None else outer
        try:
            yield self._replayed
        finally:
            self._replayed = outer

    @contextlib.contextmanager
    def replacing(self, path: object, kind: Kind = ANY_FILE) -> Iterator[BinaryIO]:
        """Write a whole file, by the rule of `tfsh.runtime.writing`."""
        target = self.writable(path)
        if self._replayed is None:
            with replacing(target, kind) as file:
                yield file
        else:
            yield (held := io.BytesIO())
            self._replayed[os.path.realpath(target)] = held.getvalue()
        self._wrote(path)

    def refuse_to_replace(self, path: object, kind: Kind) -> None:
        """Raise now if `replacing` would refuse, for a writer whose several files belong together."""
        target = self.writable(path)
        if self._replayed is None:
            refuse_to_replace(target, kind)

    def remove(self, path: object, kind: Kind) -> None:
        """Delete a file if it is there and could be replaced. Any other stays."""
        target = self.writable(path)
        if self._replayed is None:
            remove(target, kind)
        else:
            self._replayed.pop(os.path.realpath(target), None)

    def append(self, path: object, data: bytes) -> None:
        target = self.writable(path)
        if self._replayed is None:
            try:
                with open(target, "ab") as file:
                    file.write(data)
            except OSError as fault:
                raise cannot_write(target, fault) from None
        self._wrote(path)

    def _held(self, path: Path) -> bytes | None:
        return self._replayed.get(os.path.realpath(path)) if self._replayed else None

    def _wrote(self, path: object) -> None:
        if self.on_write:
            found, folder = self.locate(path).resolve(), self.folder.resolve()
            self.on_write(found.relative_to(folder) if found.is_relative_to(folder) else found)


def path_holding(path: Path, data: bytes) -> Path:
    """A path that opens as these bytes, for the readers of every format."""

    class Held(type(path)):  # type: ignore[misc]
        def open(self, *modes: Any, **options: Any) -> BinaryIO:
            return io.BufferedReader(io.BytesIO(data))

        def is_file(self, **options: Any) -> bool:
            return True

    return Held(path)


def _where_to_look(path: Path) -> str:
    with contextlib.suppress(OSError):
        if close := nearest(path.name, os.listdir(path.parent), loosely=True):
            return f'did you mean "{close}"?'
    return f"tfsh looked in {os.path.abspath(path.parent)}; a script's paths start from its own folder"
