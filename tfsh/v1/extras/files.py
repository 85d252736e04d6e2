"""`tf.gfile`: Python's own files under TensorFlow's names, with the errors of `tf.errors`."""

from __future__ import annotations

import contextlib
import glob
import os
import shutil
from collections.abc import Iterator
from typing import IO, Any

from tfsh.v1.modules import module_at

__all__ = [
    "Copy", "DeleteRecursively", "Exists", "FastGFile", "GFile", "Glob", "IsDirectory", "ListDirectory", "MakeDirs",
    "MkDir", "Open", "Remove", "Rename", "Walk",
]  # fmt: skip

_KINDS = {
    FileNotFoundError: "NotFoundError",
    FileExistsError: "AlreadyExistsError",
    PermissionError: "PermissionDeniedError",
}


@contextlib.contextmanager
def _as_op_error() -> Iterator[None]:
    try:
        yield
    except OSError as fault:
        kind = getattr(module_at("errors"), _KINDS.get(type(fault), "FailedPreconditionError"))
        name = "no-such-file" if isinstance(fault, FileNotFoundError) else "bad-file"
        advice = f"check the path; it starts from {os.getcwd()}"
        raise kind(name, f'"{fault.filename}": {(fault.strerror or str(fault)).lower()}', help=advice) from None


@_as_op_error()
def GFile(name: str, mode: str = "r") -> IO[Any]:
    return open(name, mode) if "b" in mode else open(name, mode, encoding="utf-8", newline="")


FastGFile = Open = GFile
Exists, IsDirectory = os.path.exists, os.path.isdir
Remove, DeleteRecursively, ListDirectory = (_as_op_error()(each) for each in (os.remove, shutil.rmtree, os.listdir))


def Glob(filename: str | list[str]) -> list[str]:
    patterns = [filename] if isinstance(filename, str) else filename
    return [path for pattern in patterns for path in sorted(glob.glob(pattern))]


def Walk(top: str, in_order: bool = True) -> Iterator[tuple[str, list[str], list[str]]]:
    return os.walk(top, topdown=in_order)


@_as_op_error()
def MakeDirs(dirname: str) -> None:
    os.makedirs(dirname, exist_ok=True)


@_as_op_error()
def MkDir(dirname: str) -> None:
    if not os.path.isdir(dirname):
        os.mkdir(dirname)


@_as_op_error()
def Copy(oldpath: str, newpath: str, overwrite: bool = False) -> None:
    shutil.copyfile(oldpath, _free(newpath, overwrite))


@_as_op_error()
def Rename(oldname: str, newname: str, overwrite: bool = False) -> None:
    os.replace(oldname, _free(newname, overwrite))


def _free(path: str, overwrite: bool) -> str:
    if not overwrite and os.path.lexists(path):
        raise FileExistsError(0, "it is there already", path)
    return path
