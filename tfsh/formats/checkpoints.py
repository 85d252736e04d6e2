"""Variables' values in a `.npz` file: one plain array for each name, so that NumPy and `load` open it too.

The format's version is the comment of the zip archive. An archive without one, as NumPy writes it,
is read as version 1.
"""

from __future__ import annotations

import io
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from tfsh.errors import InvalidArgumentError, NotFoundError, TfshValueError
from tfsh.formats.data import parse_arrays, read_bytes
from tfsh.graph import dtypes
from tfsh.graph.nodes import Variable
from tfsh.graph.shapes import Shape
from tfsh.ops.literals import to_strings

VERSION = 1
_MARK = b"tfsh variables, version "
# The kinds of array that each kind of variable takes.
_TAKES = {"f": "fiu", "i": "iu", "u": "iu", "b": "b", "O": "SU"}


def write_checkpoint(file: IO[bytes], values: Mapping[str, NDArray[Any]]) -> None:
    import zipfile

    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = _MARK + b"%d" % VERSION
        for name, value in values.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, _without_objects(name, value), allow_pickle=False)


def _without_objects(name: str, value: NDArray[Any]) -> NDArray[Any]:
    if value.dtype.kind != "O":
        return value
    if any(text.endswith(b"\0") for text in value.flat):
        message = f"a string in {name!r} ends with a zero byte, which a .npz file would drop"
        raise TfshValueError("cannot-write", message, help="leave that variable out with vars=[...]")
    return value.astype(bytes)


def read_checkpoint(path: Path, variables: Mapping[str, Variable]) -> dict[Variable, NDArray[Any]]:
    """A value for every one of the variables, each checked, so that a restore cannot stop half way."""
    arrays = _arrays_in(path)
    missing = [name for name in variables if name not in arrays]
    if missing:
        raise (
            NotFoundError(
                "not-in-checkpoint",
                f"{path.name} has no value for {_listing(missing)}",
                help="build the graph as it was when saved, in a fresh graph (`reset`); or pick some with vars=[...], "
                'or pair them with the file\'s names: vars={"name in the file": variable}',
            )
            .about(variables[missing[0]], f"is the node {missing[0]!r}")
            .note(f"the file holds {_listing(list(arrays))}")
        )
    return {
        variable: _fitted(arrays[name], variable, f"{name!r} in {path.name}") for name, variable in variables.items()
    }


def _arrays_in(path: Path) -> dict[str, NDArray[Any]]:
    import zipfile

    data = read_bytes(path) if path.is_file() else b""
    if not data.startswith(b"PK"):
        raise TfshValueError(
            "bad-file",
            f"{path.name} is not a .npz file of variables",
            help="`restore` reads what `save` or np.savez wrote; `import` reads a graph, and load(...) reads data",
        )
    arrays = parse_arrays(data, path.name)
    comment = zipfile.ZipFile(io.BytesIO(data)).comment
    if comment.startswith(_MARK) and comment != _MARK + b"%d" % VERSION:
        message = f"{path.name} was saved by a newer tfsh, in a format that this one does not know"
        raise TfshValueError("bad-file", message, help="upgrade with `pip install --upgrade tfsh`")
    return arrays


def _fitted(array: NDArray[Any], variable: Variable, source: str) -> NDArray[Any]:
    dtype = variable.dtype.base_dtype
    if not variable.shape.fits(Shape(array.shape)):
        raise InvalidArgumentError(
            "shape-mismatch",
            f"{source} has the shape {list(array.shape)}, and {variable.label} has {variable.shape.text}",
            help="build the variable with the shape that it was saved with, or leave it out with vars=[...]",
        ).about(variable, f"is {variable.type_text}")
    if array.dtype.kind in _TAKES.get(dtype.numpy.kind, ""):
        with np.errstate(all="ignore"):
            value = to_strings(array) if dtype is dtypes.string else array.astype(dtype.numpy)
        if value is not None and (not dtype.is_integer or np.array_equal(value, array)):
            return value
    raise InvalidArgumentError(
        "dtype-mismatch",
        f"{source} holds {array.dtype}, which does not fit {variable.label}, of {dtype.name}",
        help="build the variable with the dtype that it was saved with",
    ).about(variable, f"is {variable.type_text}")


def _listing(names: list[str]) -> str:
    shown = ", ".join(map(repr, names[:8])) or "nothing"
    return shown + (f" and {len(names) - 8} more" if len(names) > 8 else "")
