"""How tfsh writes a file: whole or not at all, and never over somebody's work.

The rule is in `refuse_to_replace`. A writer only says which `Kind` of file it writes:

    with replacing(path, Kind("a gradebook")) as file:
        file.write(data)
"""

from __future__ import annotations

import contextlib
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from tfsh.errors import TfshError, TfshOSError, TfshPermissionError
from tfsh.runtime import ledger

# The drafts that this process is writing. In a browser and on some network drives, its own locks do not stop it.
_own_drafts: set[str] = set()


class Kind(NamedTuple):
    """What a command writes, and how it tells that an older file may give way."""

    name: str  # for messages and the ledger, so that one command does not replace another's file
    # Whether the file's contents show that no person's work is in it.
    recognizes: Callable[[Path], bool] = lambda path: False
    # Whether the ledger notes each write. It then decides, and `recognizes` judges only files that it never saw.
    in_ledger: bool = True
    private: bool = False  # whether only its user may read it
    advice: str = "choose another name; or, if that file is not needed, delete it first"


ANY_FILE = Kind("a file")
# What tfsh keeps for itself in the user's own folders, such as progress.
OWN_STATE = Kind("a record", lambda path: True, in_ledger=False, private=True)


def _is_picture(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096)
    # Drawing programs leave their names in an SVG file that someone has worked on.
    is_svg = b"<svg" in start and not re.search(rb"(?i)inkscape|illustrator|sketch|draw\.?io|<html", start)
    return is_svg or start.startswith(b"\x89PNG")


PICTURE = Kind("a picture", _is_picture, in_ledger=False)


def is_own(path: Path, kind: Kind) -> bool:
    """Whether this ordinary file is of that kind, and holds nothing that a person put there."""
    unchanged = ledger.is_unchanged(path, kind.name) if kind.in_ledger else None
    try:
        return kind.recognizes(path) if unchanged is None else unchanged
    except (TfshError, ValueError):
        return False


def refuse_to_replace(path: Path, kind: Kind, new: Path | None = None) -> None:
    """Raise unless nothing is lost by writing to `path`. A command that writes several files asks first for each."""
    import filecmp

    try:
        if not path.exists():
            return
        if not path.is_file():
            raise OSError(0, "it is a folder" if path.is_dir() else "it is not an ordinary file")
        # A swap needs only the folder's permission, and the administrator is never denied one.
        if not os.access(path, os.W_OK) or not path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
            advice = "choose another name, or make that file writable"
            raise TfshPermissionError("cannot-write", f'cannot write "{path}": it is read-only', help=advice)
        if not path.stat().st_size or is_own(path, kind) or (new and filecmp.cmp(path, new, shallow=False)):
            return
    except OSError as fault:
        raise cannot_write(path, fault) from None
    message = f'"{path}" is there already, and holds work that would be lost if {kind.name} replaced it'
    raise TfshOSError("file-in-the-way", message, help=kind.advice)


@contextlib.contextmanager
def replacing(path: Path, kind: Kind = ANY_FILE) -> Iterator[BinaryIO]:
    """Write a draft beside the old file and then swap them, so that a kill or a full disk leaves the old one.

    The old file must be empty, the same as the new one, or tfsh's own by `is_own`. It may not be read-only.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name[:50]}.{os.urandom(4).hex()}.tfsh.tmp"
    try:
        if not target.is_file():
            refuse_to_replace(path, kind)
        target.parent.mkdir(parents=True, exist_ok=True)
        _sweep_drafts(target)
        _own_drafts.add(draft.name)
        with _new_draft(draft, 0o600 if kind.private else 0o666) as file:
            if target.exists() and not kind.private:
                os.chmod(draft, stat.S_IMODE(target.stat().st_mode) | stat.S_IWUSR)
            yield file
            file.flush()
            os.fsync(file.fileno())
            refuse_to_replace(path, kind, draft)
            if kind.in_ledger:
                ledger.note(target, kind.name, draft)
            if sys.platform == "win32":
                file.close()  # Windows moves no open file.
            os.replace(draft, target)
    except OSError as fault:
        raise cannot_write(path, fault) from None
    finally:
        _own_drafts.discard(draft.name)
        with contextlib.suppress(OSError):
            draft.unlink()


def remove(path: Path, kind: Kind) -> None:
    """Delete a file that is no longer needed, by the same rule. One that may not or cannot go is left in peace."""
    with contextlib.suppress(TfshError, OSError):
        refuse_to_replace(path, kind)
        path.unlink()


def cannot_write(path: Path, fault: OSError) -> TfshError:
    if isinstance(fault, TfshError):
        return fault
    kind = TfshPermissionError if isinstance(fault, PermissionError) else TfshOSError
    message = f'cannot write "{path}": {(fault.strerror or str(fault)).lower()}'
    return kind("cannot-write", message, help="any older file is as it was; free some space, or choose another place")


def _new_draft(draft: Path, mode: int) -> BinaryIO:
    """An open draft is locked, so that no other shell sweeps it away."""
    while True:
        file = open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
        with contextlib.suppress(OSError):  # Where files cannot be locked, none is swept.
            _lock(file, wait=True)
        if draft.exists():
            return file
        file.close()


def _sweep_drafts(target: Path) -> None:
    """Delete the drafts that killed shells left in the folder. A lock ends with its process."""
    pattern = re.compile(rf"\..+\.[0-9a-f]{{8}}\.tfsh\.tmp|\.{re.escape(target.name[:100])}\.[0-9a-f]{{8}}\.tmp")
    with contextlib.suppress(OSError):
        for name in set(os.listdir(target.parent)) - _own_drafts:
            if name.endswith(".tmp") and pattern.fullmatch(name) and (left := target.parent / name).is_file():
                with contextlib.suppress(OSError):
                    if sys.platform == "win32":
                        left.unlink()  # This fails while its writer has it open.
                    else:
                        with open(left, "r+b") as file:
                            _lock(file, wait=False)
                            left.unlink()


def _lock(file: BinaryIO, wait: bool) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
