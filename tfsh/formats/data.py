"""Data files of arrays: `.npy`, `.npz` and IDX, gzipped or not. A file's first bytes say which it is.

Sizes are checked before anything is unpacked, and nothing is ever unpickled.
"""

from __future__ import annotations

import io
import math
import os
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfsh import limits
from tfsh.errors import LimitError, TfshError, TfshValueError

_GZIP, _NPY, _ZIP = b"\x1f\x8b", b"\x93NUMPY", b"PK"
_ZIP_STARTS = (_ZIP + b"\x03\x04", _ZIP + b"\x05\x06")
_IDX_DTYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_CHUNK_BYTES = 1 << 24
_AS_CSV = "in the spreadsheet program, save it as CSV"


def read_bytes(path: Path) -> bytes:
    """The contents of a file, unpacked if it is gzipped."""
    import gzip
    import zlib

    name = os.path.basename(path)
    with path.open("rb") as file:
        if file.seekable():
            _check_size(name, file.seek(0, os.SEEK_END))
            file.seek(0)
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
        contents = io.BytesIO()
        try:
            while chunk := stream.read(_CHUNK_BYTES):
                _check_size(name, contents.tell() + len(chunk))
                contents.write(chunk)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise _damaged(name, "gzip") from None
    return contents.getvalue()


def holds_arrays(data: bytes, name: str) -> bool:
    """Whether a file is, or by its name should be, one that `parse_arrays` reads."""
    by_name = name.lower().removesuffix(".gz").endswith((".npy", ".npz", "-ubyte", ".xls"))
    return by_name or data.startswith((_NPY, *_ZIP_STARTS)) or _is_idx(data)


def read_arrays(path: str | os.PathLike[str]) -> Any:
    return parse_arrays(read_bytes(Path(path)), os.path.basename(path))


def parse_arrays(data: bytes, name: str) -> Any:
    """The array in a `.npy` or IDX file, or the dict of arrays in a `.npz` file."""
    if data.startswith(_NPY):
        return _parse_npy(data, name)
    if data.startswith(_ZIP_STARTS):
        return _parse_npz(data, name)
    if _is_idx(data):
        return _parse_idx(data, name)
    raise TfshValueError(
        "bad-file",
        f"{name} does not start as a .npy, .npz or IDX file does",
        help=_AS_CSV if name.lower().endswith(".xls") else "save it again with np.save; name a table .csv",
    )


def _is_idx(data: bytes) -> bool:
    return len(data) >= 4 and data.startswith(b"\0\0") and data[2] in _IDX_DTYPES


def _parse_idx(data: bytes, name: str) -> NDArray[Any]:
    start = 4 + 4 * data[3]
    shape = [int.from_bytes(data[at : at + 4], "big") for at in range(4, start, 4)]
    return _array(data, start, shape, np.dtype(_IDX_DTYPES[data[2]]), name, "IDX")


def _parse_npy(data: bytes, name: str) -> NDArray[Any]:
    from numpy.lib import format as npy

    stream = io.BytesIO(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
            shape, by_columns, dtype = read_header(stream)
    except Exception:  # The header is a Python literal, and a damaged one fails in many ways.
        raise _damaged(name, ".npy") from None
    if dtype.kind not in "biufSU":
        held = "pickled Python objects, which could run code when read" if dtype.hasobject else f"values of {dtype}"
        raise TfshValueError(
            "bad-file",
            f"{name} holds {held}",
            help="save plain numbers or strings: `np.save(file, a.astype('float32'))`",
        )
    array = _array(data, stream.tell(), shape[::-1] if by_columns else shape, dtype, name, ".npy")
    return array.T if by_columns else array


def _array(data: bytes, start: int, shape: Any, dtype: np.dtype[Any], name: str, kind: str) -> NDArray[Any]:
    promised, found = math.prod(shape) * dtype.itemsize, len(data) - start
    if promised != found:
        raise _damaged(name, kind).note(f"shape {list(shape)} takes {promised} bytes, and {max(found, 0)} are there")
    limits.check_allocation(found, f"the array in {name}")
    try:
        array = np.frombuffer(data, dtype, offset=start).reshape(shape).astype(dtype.newbyteorder("="))
    except ValueError:
        raise _damaged(name, kind) from None
    if dtype.kind == "U" and (np.frombuffer(array.tobytes(), np.uint32) > sys.maxunicode).any():
        raise _damaged(name, kind).note("its text holds a code that is no character")
    return array


def _parse_npz(data: bytes, name: str) -> dict[str, NDArray[Any]]:
    import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            _check_members(name, [member.filename for member in members])
            _check_size(name, sum(member.file_size for member in members))
            return {
                # With a size given, no more is unpacked than the archive declared.
                member.filename.removesuffix(".npy"): _parse_npy(
                    archive.open(member).read(member.file_size), f"{member.filename} in {name}"
                )
                for member in members
            }
    except (TfshError, MemoryError):
        raise
    except Exception:  # zipfile passes on the errors of each of its decompressors.
        raise _damaged(name, ".npz") from None


def _check_members(name: str, members: list[str]) -> None:
    if "[Content_Types].xml" in members or "mimetype" in members:
        raise TfshValueError("bad-file", f"{name} is a spreadsheet or a document, not a table in text", help=_AS_CSV)
    for member in members:
        if not member.endswith(".npy"):
            raise TfshValueError(
                "bad-file", f"{name} is a zip archive that holds {member!r}", help="unpack it, and load the file inside"
            )


def _check_size(name: str, size: int) -> None:
    if size > limits.UNPACKED_FILE_BYTES:
        raise LimitError(
            "too-large",
            f"{name} holds more than {limits.in_units(limits.UNPACKED_FILE_BYTES)}, the most that tfsh reads at once",
            help="split the data into several files",
        )
    limits.check_allocation(size, f"reading {name}")


def _damaged(name: str, kind: str) -> TfshValueError:
    return TfshValueError(
        "bad-file", f"{name} is a damaged or cut-off {kind} file", help="download, copy or save it again"
    )
