"""TFRecord files on the host: their writer and their reader."""

from __future__ import annotations

import contextlib
import os
import shutil
import weakref
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tfsh.catalog import Constant
from tfsh.errors import FailedPreconditionError, TfshTypeError
from tfsh.formats import records
from tfsh.graph.calls import function
from tfsh.graph.wording import shown
from tfsh.ops.input import reading
from tfsh.ops.input.files import WITH_RECORDS
from tfsh.runtime.context import current_context
from tfsh.runtime.files import Files
from tfsh.runtime.writing import Kind

NONE = Constant("python_io.TFRecordCompressionType.NONE", "")
ZLIB = Constant("python_io.TFRecordCompressionType.ZLIB", "ZLIB")
GZIP = Constant("python_io.TFRecordCompressionType.GZIP", "GZIP")


def _holds_records(path: Path) -> bool:
    with path.open("rb") as file:
        starts = [file.read(1 << 16)]
    with contextlib.suppress(zlib.error):
        starts.append(zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(starts[0], 12))
    return any(records.checksum(start[:8]) == start[8:12] for start in starts)


_RECORDS = Kind("a TFRecord file", _holds_records)


@function(
    "python_io.TFRecordOptions",
    "io.TFRecordOptions",
    example='python_io.TFRecordWriter("packed.tfrecord", python_io.TFRecordOptions("GZIP")).close()',
)
class TFRecordOptions:
    """How a TFRecord file is compressed: "GZIP", "ZLIB", or not at all."""

    MEMBERS = ("compression_type",)

    def __init__(self, compression_type: str | None = None) -> None:
        self.compression_type = compression_type or ""
        reading.check_compression(self.compression_type)

    def __repr__(self) -> str:
        return f"TFRecordOptions({self.compression_type!r})"


def _compression(options: Any) -> str:
    return (options if isinstance(options, TFRecordOptions) else TFRecordOptions(options)).compression_type


class _Draft:
    """The records so far. They take the file's place when the writer is closed or dropped, or the file is read."""

    def __init__(self, files: Files, path: Path, compression: str) -> None:
        self._files, self._path, self._compression = files, path, compression
        self._block: contextlib.ExitStack | None = None
        self._begin()

    def _begin(self) -> None:
        self._files.finish(self._path)
        self._block = contextlib.ExitStack()
        self._file = self._block.enter_context(self._files.replacing(self._path, _RECORDS))
        self._packer = zlib.compressobj(wbits=reading.COMPRESSIONS[self._compression]) if self._compression else None
        self._files.unfinished[os.path.realpath(self._path)] = self.finish

    def write(self, data: bytes) -> None:
        if self._block is None:  # The file has been read, and the writer goes on.
            with self._files.readable(self._path).open("rb") as earlier:
                self._begin()
                shutil.copyfileobj(earlier, self._file)
        try:
            self._file.write(self._packer.compress(data) if self._packer else data)
        except OSError as fault:
            self.finish(fault)
            raise

    def finish(self, error: BaseException | None = None) -> None:
        """After an error, any older file stays as it was."""
        block, self._block = self._block, None
        if block is None:
            return
        self._files.unfinished.pop(os.path.realpath(self._path), None)
        if error:
            block.__exit__(type(error), error, error.__traceback__)
            return
        with block:
            self._file.write(self._packer.flush() if self._packer else b"")


@function("python_io.TFRecordWriter", "io.TFRecordWriter", example=WITH_RECORDS.strip())
class TFRecordWriter:
    """Start a TFRecord file. `write(record)` adds one string to it, such as `example.SerializeToString()`."""

    MEMBERS = ("write", "flush", "close")

    def __init__(self, path: Any, options: Any = None) -> None:
        files = current_context().files
        self._path = files.writable(path).absolute()
        self._draft = _Draft(files, self._path, _compression(options))
        self._closing = weakref.finalize(self, self._draft.finish)

    def write(self, record: Any) -> None:
        if not self._closing.alive:
            message = "this TFRecordWriter is closed, so the record was not written"
            raise FailedPreconditionError("closed-writer", message, help="close it after the loop")
        if not isinstance(record, bytes | str):
            advice = "write `example.SerializeToString()`, or an array's `tobytes()`"
            raise TfshTypeError("bad-argument", f"a record is a string of bytes, not {shown(record)}", help=advice)
        self._draft.write(records.record(record.encode() if isinstance(record, str) else record))

    def flush(self) -> None:
        """Nothing needs doing: whatever reads the file through tfsh gets every record so far."""

    def close(self) -> None:
        self._closing()

    def __enter__(self) -> TFRecordWriter:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._draft.finish(error)
        self.close()

    def __repr__(self) -> str:
        return f"<TFRecordWriter for {self._path.name!r}>"


@function(
    "python_io.tf_record_iterator",
    "io.tf_record_iterator",
    example=WITH_RECORDS + 'for record in python_io.tf_record_iterator("words.tfrecord") { print record }',
)
def tf_record_iterator(path: Any, options: Any = None) -> Iterator[bytes]:
    """The records of a TFRecord file, one by one, for a `for` loop on the host."""
    files = current_context().files
    files.locate(path)
    return reading.tf_records(files, path, _compression(options))
