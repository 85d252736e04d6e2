"""The one door to the file system, for everything that a program reads or writes."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from tfsh import limits
from tfsh.errors import TfshError, TfshFileNotFoundError, TfshOSError, TfshPermissionError, TfshTypeError
from tfsh.graph.wording import nearest, shown


class Files:
    """Resolves and checks a program's paths. `tfsh.tutor.sandbox.files` narrows what they may reach."""

    def __init__(self) -> None:
        self.folder = Path()  # that of the running file, to which its paths are relative
        self.data_folder: Path | None = None  # that of the lesson under way, where reading looks first
        self.on_write: Callable[[Path], None] | None = None  # hears of each write, for a lesson's checks

    def locate(self, path: object) -> Path:
        if not isinstance(path, str | Path) or "\0" in str(path) or path == "":
            limits.check_nesting(path)
            message = f"a path is a file's name in quotes, not {shown(path)}"
            raise TfshTypeError("bad-argument", message, help='write it as "data.csv"')
        return self.folder / os.path.expanduser(path)

    def readable(self, path: object) -> Path:
        """The path of a file or folder that exists and may be read."""
        found = self.locate(path)
        if self.data_folder and os.path.isfile(shared := self.data_folder / str(path)):
            found = shared
        if not os.path.exists(found):
            raise TfshFileNotFoundError("no-such-file", f'there is no file "{path}"', help=_where_to_look(found))
        if not os.access(found, os.R_OK):
            raise TfshPermissionError("bad-file", f'you may not read "{path}"', help="check the file's permissions")
        return found

    def exists(self, path: object) -> bool:
        found = self.locate(path)
        return os.path.exists(found) or bool(self.data_folder and os.path.isfile(self.data_folder / str(path)))

    def writable(self, path: object) -> Path:
        """The path of a file or folder that the program may write."""
        return self.locate(path)

    @contextlib.contextmanager
    def replacing(self, path: object) -> Iterator[BinaryIO]:
        with replacing(self.writable(path)) as file:
            yield file
        self._wrote(path)

    def append(self, path: object, data: bytes) -> None:
        target = self.writable(path)
        try:
            with open(target, "ab") as file:
                file.write(data)
        except OSError as fault:
            raise cannot_write(target, fault) from None
        self._wrote(path)

    def _wrote(self, path: object) -> None:
        if self.on_write:
            found, folder = self.locate(path).resolve(), self.folder.resolve()
            self.on_write(found.relative_to(folder) if found.is_relative_to(folder) else found)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a new file beside the old one and then swap them, so that a kill or a full disk leaves the old one."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name[:100]}.{os.urandom(4).hex()}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise OSError(0, "it is a folder" if target.is_dir() else "it is not an ordinary file")
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            os.chmod(draft, target.stat().st_mode)
        os.replace(draft, target)
    except OSError as fault:
        raise cannot_write(path, fault) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def cannot_write(path: Path, fault: OSError) -> TfshError:
    kind = TfshPermissionError if isinstance(fault, PermissionError) else TfshOSError
    message = f'cannot write "{path}": {(fault.strerror or str(fault)).lower()}'
    return kind("cannot-write", message, help="any older file is as it was; free some space, or choose another place")


def _where_to_look(path: Path) -> str:
    with contextlib.suppress(OSError):
        if close := nearest(path.name, os.listdir(path.parent), loosely=True):
            return f'did you mean "{close}"?'
    return f"tfsh looked in {os.path.abspath(path.parent)}; a script's paths start from its own folder"
