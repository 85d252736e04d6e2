"""The values in a TensorFlow checkpoint, which is known by the prefix that its files' names share.

`PREFIX.data-00000-of-00001` holds the arrays' bytes, one after another. `PREFIX.index` gives each name's dtype, shape,
place and checksum. Under the empty name it says how many data files there are.
"""

from __future__ import annotations

import contextlib
import io
import math
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from tfsh import limits
from tfsh.errors import DataLossError, NotFoundError, TfshError, UnimplementedError
from tfsh.formats.attr_values import Message
from tfsh.formats.checkpoints.sorted_table import MAGIC, read_exactly, read_table, read_varint, table_bytes, varint
from tfsh.formats.records import checksum
from tfsh.graph import dtypes
from tfsh.graph.messages import BundleEntryProto, BundleHeaderProto, crc32c, masked
from tfsh.graph.naming import without_numbers
from tfsh.graph.wording import first_few, nearest
from tfsh.runtime.files import Files
from tfsh.runtime.writing import Kind

_VERSION = 1
_MOST_SHARDS = 10_000
_MOST_LISTED = 8


def index_of(prefix: str) -> str:
    return f"{prefix}.index"


def _data_of(prefix: str, shard: int = 0, shards: int = 1) -> str:
    return f"{prefix}.data-{shard:05}-of-{shards:05}"


def _is_index(path: Path) -> bool:
    """A damaged one is known by the data file beside it."""
    return os.path.exists(_data_of(str(path).removesuffix(".index"))) or path.read_bytes().endswith(MAGIC)


_INDEX = Kind("a checkpoint", _is_index, in_ledger=False)
_DATA = Kind("a checkpoint", lambda path: True, in_ledger=False)  # Nothing else has such a name.


class Bundle:
    """A checkpoint that is open for reading. Each value is read, and checked, when it is asked for."""

    def __init__(self, files: Files, prefix: str) -> None:
        self._files, self.prefix = files, prefix
        with self._reading(index_of(prefix)) as file:
            limits.check_allocation(file.seek(0, os.SEEK_END), f"reading {index_of(prefix)}")
            file.seek(0)
            table = read_table(file.read())
            header = BundleHeaderProto.FromString(table.pop(b"", b""))
            if header.endianness or header.version.min_consumer > _VERSION:
                raise NotImplementedError("is for another kind of machine, or a later TensorFlow")
            if not 0 < header.num_shards <= _MOST_SHARDS:
                raise ValueError("it does not say where the values are")
            self.shards: int = header.num_shards
            # The parts of a partitioned variable have keys that start with a zero byte.
            self._entries = {key.decode(): _entry(value) for key, value in table.items() if not key.startswith(b"\0")}
        self.shapes = {name: [dim.size for dim in entry.shape.dim] for name, entry in self._entries.items()}
        self.dtypes = {name: dtypes.BY_ENUM[entry.dtype] for name, entry in self._entries.items()}

    def value(self, name: str) -> NDArray[Any]:
        if name not in self._entries:
            raise self.lacks(name)
        entry, dtype, shape = self._entries[name], self.dtypes[name], self.shapes[name]
        with self._reading(_data_of(self.prefix, entry.shard_id, self.shards)) as file:
            if entry.slices or (dtype.numpy.kind == "O" and dtype is not dtypes.string):
                raise NotImplementedError(f"holds {name!r} {'in parts' if entry.slices else f'as {dtype.name}'}")
            if entry.offset + entry.size > file.seek(0, os.SEEK_END):
                raise ValueError(f"it ends before the value of {name!r} does")
            limits.check_allocation(entry.size, f"reading {name!r}")
            file.seek(entry.offset)
            array, found = _decoded(file.read(entry.size), dtype, math.prod(shape))
            if masked(found) != entry.crc32c:
                raise ValueError(f"the checksum of {name!r} does not match")
            return array.reshape(shape)

    def lacks(self, name: str) -> TfshError:
        names = list(self._entries)
        first = without_numbers(name)  # what it was called before the model was built a second time
        close = first if first in self._entries else nearest(name, names, loosely=True)
        advice = (
            "build the graph as it was when saved, with the same names and once only; or give the Saver "
            f'the checkpoint\'s names: `train.Saver({{"{close or "name in the file"}": variable}})`'
        )
        if first != name and first in self._entries:
            advice = (
                f"it has {first!r}, so the model seems to have been built twice in one graph, and the second time "
                "got new names; build it once, or call `reset_default_graph()` before building it again"
            )
        error = NotFoundError("not-in-checkpoint", f'"{self.prefix}" has no value for {name!r}', help=advice)
        return error.note(f"the checkpoint holds {first_few([*map(repr, names)], _MOST_LISTED) or 'nothing'}")

    @contextlib.contextmanager
    def _reading(self, name: str) -> Iterator[IO[bytes]]:
        if not self._files.exists(name):
            advice = "a checkpoint is its .index and its .data files together: copy them all, under the same names"
            raise NotFoundError("no-checkpoint", f'the checkpoint "{self.prefix}" has no file "{name}"', help=advice)
        try:
            if not (path := self._files.readable(name)).is_file():
                raise ValueError("it is not an ordinary file")
            with path.open("rb") as file:
                yield file
        except TfshError:
            raise
        except (ValueError, DecodeError, OSError) as fault:
            raise damaged(name, str(fault)) from None
        except NotImplementedError as fault:
            advice = "restore it in TensorFlow 1.13, and save it again there as whole, ordinary variables"
            raise UnimplementedError(
                "not-supported", f'tfsh cannot read "{name}", which {fault}', help=advice
            ) from None


def damaged(name: str, reason: str) -> DataLossError:
    advice = "copy the checkpoint again, with all of its files, or go back to an earlier one; no variable has changed"
    return DataLossError("bad-file", f'"{name}" is cut off or damaged: {reason:.120}', help=advice)


def _entry(data: bytes) -> Message:
    entry = BundleEntryProto.FromString(data)
    dtype, sizes = dtypes.BY_ENUM.get(entry.dtype), [dim.size for dim in entry.shape.dim]
    if not dtype or dtype.is_ref or min(entry.offset, entry.size, *sizes) < 0 or len(sizes) > limits.TENSOR_AXES:
        raise ValueError("an entry has an impossible dtype, shape or place")
    return entry


def _decoded(data: bytes, dtype: dtypes.DType, count: int) -> tuple[NDArray[Any], int]:
    """The elements in a row, and their checksum."""
    if dtype is not dtypes.string:
        if len(data) != count * dtype.numpy.itemsize:
            raise ValueError("a value does not have the size of its shape")
        stored = np.dtype(np.uint8) if dtype is dtypes.bool_ else dtype.numpy.newbyteorder("<")
        return np.frombuffer(data, stored).astype(dtype.numpy), crc32c(data)
    stream = io.BytesIO(data)
    lengths = [read_varint(stream) for _ in range(count)]
    read_exactly(stream, 4)
    array = np.array([read_exactly(stream, length) for length in lengths], object)
    again, found = _encoded(array)
    if again != data:
        raise ValueError("the lengths of its strings have changed")
    return array, found


def _encoded(array: NDArray[Any]) -> tuple[bytes, int]:
    """Strings are stored as their lengths, a checksum of those, and their text. Checksums take a length as 4 bytes."""
    if array.dtype.kind != "O":
        data = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
        return data, crc32c(data)
    lengths = [len(text) for text in array.flat]
    wide = np.array(lengths, "<u4").tobytes()
    rest = checksum(wide) + b"".join(array.flat)
    return b"".join(map(varint, lengths)) + rest, crc32c(rest, crc32c(wide))


def write_bundle(files: Files, prefix: str, values: Mapping[str, NDArray[Any]]) -> None:
    """At every moment the prefix has a whole checkpoint, if it had one before.

    Two files cannot be swapped at once. So where the old index needs the data file's name, the new values first go
    under another name, that of the first of two data files. Swapping the index is then what changes the checkpoint.
    """
    files.refuse_to_replace(index_of(prefix), _INDEX)
    files.refuse_to_replace(_data_of(prefix), _DATA)
    shards = _count_shards(files, prefix)
    if shards == 1:
        _write_files(files, prefix, values, 2)
        files.remove(_data_of(prefix), _DATA)  # This frees the room that the next copy needs.
    _write_files(files, prefix, values, 1)
    _remove_data(files, prefix, {shards, 2} - {1})


def _write_files(files: Files, prefix: str, values: Mapping[str, NDArray[Any]], shards: int) -> None:
    table = {b"": BundleHeaderProto(num_shards=shards, version={"producer": _VERSION}).SerializeToString()}
    with files.replacing(_data_of(prefix, 0, shards), _DATA) as file:
        for name, array in values.items():
            data, found = _encoded(array)
            dtype = dtypes.string if array.dtype.kind == "O" else dtypes.as_dtype(array.dtype)
            entry = BundleEntryProto(dtype=dtype.enum, offset=file.tell(), size=len(data), crc32c=masked(found))
            entry.shape.SetInParent()
            for size in array.shape:
                entry.shape.dim.add(size=size)
            table[name.encode()] = entry.SerializeToString()
            file.write(data)
    with files.replacing(index_of(prefix), _INDEX._replace(recognizes=lambda path: True)) as file:  # Asked above.
        file.write(table_bytes(table))


def remove_bundle(files: Files, prefix: str) -> None:
    shards = _count_shards(files, prefix)
    files.remove(index_of(prefix), _INDEX)
    if not files.exists(index_of(prefix)):
        _remove_data(files, prefix, {shards, 1, 2})


def _remove_data(files: Files, prefix: str, counts: set[int]) -> None:
    for shards in counts:
        for shard in range(shards):
            files.remove(_data_of(prefix, shard, shards), _DATA)


def _count_shards(files: Files, prefix: str) -> int:
    """How many data files the checkpoint has. None, if there is no checkpoint that can be read."""
    try:
        return Bundle(files, prefix).shards
    except (NotFoundError, DataLossError):
        return 0
    except UnimplementedError:
        return 1
