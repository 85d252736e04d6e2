"""Files of records: TFRecord files, and the event files that TensorBoard reads, whose records are Event messages.

A record is its length in 8 bytes and then its contents. Each of the two is followed by its checksum.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import IO, Any

from tfsh import limits
from tfsh.errors import DataLossError

_LENGTH_BYTES, _CHECKSUM_BYTES = 8, 4
_CHUNK_BYTES = 1 << 24


def checksum(data: bytes) -> bytes:
    from tfsh.graph.messages import crc32c, masked

    return masked(crc32c(data)).to_bytes(_CHECKSUM_BYTES, "little")


def record(contents: bytes) -> bytes:
    """What to append to a file, for one more record."""
    length = len(contents).to_bytes(_LENGTH_BYTES, "little")
    return length + checksum(length) + contents + checksum(contents)


def event_record(**fields: Any) -> bytes:
    from tfsh.graph.messages import Event

    return record(Event(wall_time=time.time(), **fields).SerializeToString())


def read_records(file: IO[bytes], name: str) -> Iterator[bytes]:
    """The contents of each record, read only when it is asked for. `name` is the file's, for errors."""
    count = 0
    while head := file.read(_LENGTH_BYTES + _CHECKSUM_BYTES):
        count += 1
        if checksum(head[:_LENGTH_BYTES]) != head[_LENGTH_BYTES:]:
            raise _damaged(name, count)
        contents = _read(file, int.from_bytes(head[:_LENGTH_BYTES], "little"), name)
        if checksum(contents) != file.read(_CHECKSUM_BYTES):
            raise _damaged(name, count)
        yield contents


def _read(file: IO[bytes], size: int, name: str) -> bytes:
    """A piece at a time, so that a length which the file does not bear out takes no memory."""
    if size <= _CHUNK_BYTES:
        return file.read(size)
    contents = bytearray()
    while chunk := file.read(min(size - len(contents), _CHUNK_BYTES)):
        limits.check_allocation(len(contents) + len(chunk), f"a record of {name}")
        contents += chunk
    return bytes(contents)


def _damaged(name: str, count: int) -> DataLossError:
    advice = "copy or write the file again"
    if count == 1:
        advice = "check that it is a file of records, and whether it is compressed; or else " + advice
    return DataLossError("bad-file", f"record {count} of {name} is cut off or damaged", help=advice)
