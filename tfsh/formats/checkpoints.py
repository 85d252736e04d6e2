"""Variables' values in a `.npz` file: one plain array for each name, so that NumPy and `load` open it too.

The format's version is the comment of the zip archive. An archive without one, as NumPy writes it,
is read as version 1. An array's own comment, if it has one, is its variable's `Identity` as JSON.
"""

from __future__ import annotations

import contextlib
import io
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from tfsh.errors import InvalidArgumentError, NotFoundError, TfshError, TfshValueError
from tfsh.formats.data import parse_arrays, read_bytes
from tfsh.formats.variable_identity import Identity, paired, rival_of
from tfsh.graph import dtypes
from tfsh.graph.nodes import Variable
from tfsh.graph.shapes import Shape
from tfsh.ops.core.literals import to_strings
from tfsh.runtime.writing import Kind

VERSION = 1
_MARK = b"tfsh variables, version "
# The kinds of array that each kind of variable takes.
_TAKES = {"f": "fiu", "i": "iu", "u": "iu", "b": "b", "O": "SU"}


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


def read_checkpoint(
    path: Path, variables: Mapping[str, Variable], known: Mapping[str, Identity], *, are_all: bool
) -> dict[Variable, NDArray[Any]]:
    """A value for each of the variables, all checked, so that a restore cannot stop half way.

    `known` describes the graph's variables. Without it, the keys of `variables` are the file's own names.
    """
    arrays, saved = _contents(path)
    pairs = paired(known, saved) if known and saved else {name: name for name in variables if name in arrays}
    # What a retyped line left behind needs no value, if the variable that took its place gets one.
    served = {known[name].stem for name in pairs if name in known and are_all}
    left = {name for name, identity in known.items() if identity.abandoned and identity.stem in served}
    if missing := [name for name in variables if name not in pairs and name not in left]:
        message = f"{path.name} has no value for {_listing([_called(name, known) for name in missing])}"
        raise _not_found(message, variables[missing[0]], arrays, saved)
    for name in pairs if known and not saved else ():
        alike = [other for other, array in arrays.items() if array.shape == arrays[name].shape]
        if rival := rival_of(name, known, alike, arrays):
            message = f"{path.name} does not say whether {name!r} or {rival!r} is the value of {variables[name].label}"
            raise _not_found(message, variables[name], arrays, saved)
    return {
        variable: _fitted(arrays[pairs[name]], variable, f"{pairs[name]!r} in {path.name}")
        for name, variable in variables.items()
        if name in pairs
    }


def _not_found(message: str, variable: Variable, names: Iterable[str], saved: Mapping[str, Identity]) -> TfshError:
    advice = (
        "build the graph as it was when saved, with the same names; or pick some with `vars=[...]`, "
        'or pair them with the file\'s names: `vars={"name in the file": variable}`'
    )
    error = NotFoundError("not-in-checkpoint", message, help=advice).about(
        variable, f"is the node {variable.op.name!r}"
    )
    return error.note(f"the file holds {_listing([_called(name, saved) for name in names])}")


def _called(name: str, known: Mapping[str, Identity]) -> str:
    identity = known.get(name)
    if identity is None or identity.trainer or identity.shell in ("", name):
        return repr(name)
    return f"{name!r} ({'old ' * identity.abandoned}`{identity.shell}`)"


def _contents(path: Path) -> tuple[dict[str, NDArray[Any]], dict[str, Identity]]:
    import zipfile

    data = read_bytes(path) if path.is_file() else b""
    if not data.startswith(b"PK"):
        raise TfshValueError(
            "bad-file",
            f"{path.name} is not a .npz file of variables",
            help="`restore` reads what `save` or np.savez wrote; `import` reads a graph, and `load(...)` reads data",
        )
    arrays = parse_arrays(data, path.name)
    archive = zipfile.ZipFile(io.BytesIO(data))
    if archive.comment.startswith(_MARK) and archive.comment != _MARK + b"%d" % VERSION:
        message = f"{path.name} was saved by a newer tfsh, in a format that this one does not know"
        raise TfshValueError("bad-file", message, help="upgrade with `pip install --upgrade tfsh`")
    saved = {entry.filename.removesuffix(".npy"): _identity(entry.comment) for entry in archive.infolist()}
    described = {name: identity for name, identity in saved.items() if identity}
    return arrays, described if described.keys() == arrays.keys() else {}


def _identity(comment: bytes) -> Identity | None:
    try:
        identity = Identity(**json.loads(comment))
    except (ValueError, TypeError, RecursionError):
        return None
    return identity if list(map(type, identity)) == [str, str, str, str, bool, str] else None


def _fitted(array: NDArray[Any], variable: Variable, source: str) -> NDArray[Any]:
    dtype = variable.dtype.base_dtype
    if not variable.shape.fits(Shape(array.shape)):
        raise InvalidArgumentError(
            "shape-mismatch",
            f"{source} has the shape {list(array.shape)}, and {variable.label} has {variable.shape.text}",
            help="build the variable with the shape that it was saved with, or leave it out with `vars=[...]`",
        ).about(variable, f"is {variable.type_text}")
    if array.dtype.kind in _TAKES.get(dtype.numpy.kind, ""):
        with np.errstate(all="ignore"):
            value = to_strings(array) if dtype is dtypes.string else array.astype(dtype.numpy)
        if value is not None and _holds(value, array):
            return value
    raise InvalidArgumentError(
        "dtype-mismatch",
        f"{source} holds {array.dtype}, which does not fit {variable.label}, of {dtype.name}",
        help="build the variable with the dtype that it was saved with",
    ).about(variable, f"is {variable.type_text}")


def _holds(value: NDArray[Any], array: NDArray[Any]) -> bool:
    """Floats may be rounded, but none may become infinite, and whole numbers must stay as they are."""
    if array.dtype.kind not in "fiu":
        return True
    if not np.array_equal(np.isfinite(value), np.isfinite(array)):
        return False
    with np.errstate(all="ignore"):
        return array.dtype.kind == "f" or bool(((value.astype(array.dtype) == array) & (value == array)).all())


def _listing(names: list[str]) -> str:
    shown = ", ".join(names[:8]) or "nothing"
    return shown + (f" and {len(names) - 8} more" if len(names) > 8 else "")
