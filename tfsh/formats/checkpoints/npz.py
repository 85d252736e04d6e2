"""Variables' values in a `.npz` file: one plain array for each name, so that NumPy and `load` open it too.

The format's version is the comment of the zip archive. An archive without one, as NumPy writes it,
is read as version 1. An array's own comment, if it has one, is its variable's `Identity` as JSON.
"""

from __future__ import annotations

import contextlib
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from tfsh.errors import TfshValueError
from tfsh.formats.checkpoints.pairing import Contents
from tfsh.formats.data import parse_arrays, read_bytes
from tfsh.formats.variable_identity import Identity
from tfsh.runtime.writing import Kind

VERSION = 1
_MARK = b"tfsh variables, version "


def _is_checkpoint(path: Path) -> bool:
    """NumPy writes no comment, so an archive that it has made or remade lacks the mark."""
    import zipfile

    with contextlib.suppress(zipfile.BadZipFile, NotImplementedError), zipfile.ZipFile(path) as archive:
        return archive.comment.startswith(_MARK)
    return False


CHECKPOINT = Kind("these variables", _is_checkpoint, in_ledger=False)


def write_checkpoint(file: IO[bytes], values: Mapping[str, NDArray[Any]], known: Mapping[str, Identity]) -> None:
    import zipfile

    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = _MARK + b"%d" % VERSION
        for name, value in values.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            if name in known:
                entry.comment = json.dumps(known[name]._asdict()).encode()
            with archive.open(entry, "w", force_zip64=True) as member:
                np.save(member, _without_objects(name, value), allow_pickle=False)


def _without_objects(name: str, value: NDArray[Any]) -> NDArray[Any]:
    if value.dtype.kind != "O":
        return value
    if any(text.endswith(b"\0") for text in value.flat):
        message = f"a string in {name!r} ends with a zero byte, which a .npz file would drop"
        raise TfshValueError("cannot-write", message, help="leave that variable out with `vars=[...]`")
    return value.astype(bytes)


def read_checkpoint(path: Path) -> Contents:
    import zipfile

    data = read_bytes(path) if path.is_file() else b""
    if not data.startswith(b"PK"):
        raise TfshValueError(
            "bad-file",
            f"{path.name} is not a .npz file of variables, or a checkpoint",
            help="`restore` reads what `save`, a Saver or np.savez wrote; `import` reads a graph, and `load` data",
        )
    arrays = parse_arrays(data, path.name)
    archive = zipfile.ZipFile(io.BytesIO(data))
    if archive.comment.startswith(_MARK) and archive.comment != _MARK + b"%d" % VERSION:
        message = f"{path.name} was saved by a newer tfsh, in a format that this one does not know"
        raise TfshValueError("bad-file", message, help="install a newer tfsh")
    saved = {entry.filename.removesuffix(".npy"): _identity(entry.comment) for entry in archive.infolist()}
    described = {name: identity for name, identity in saved.items() if identity}
    return Contents(path.name, arrays, described if described.keys() == arrays.keys() else {})


def _identity(comment: bytes) -> Identity | None:
    try:
        identity = Identity(**json.loads(comment))
    except (ValueError, TypeError, RecursionError):
        return None
    return identity if list(map(type, identity)) == [str, str, str, str, bool, str] else None
