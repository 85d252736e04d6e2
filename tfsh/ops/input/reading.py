"""Going through a file a record at a time, so that a long one takes no more memory than a short one."""

from __future__ import annotations

import contextlib
import io
import os
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

from tfsh import limits
from tfsh.errors import DataLossError, InvalidArgumentError, LimitError, NotFoundError, TfshError, TfshFileNotFoundError
from tfsh.graph.later import later

# For each kind of compression, the `wbits` by which zlib knows it.
COMPRESSIONS = {"GZIP": 16 + zlib.MAX_WBITS, "ZLIB": zlib.MAX_WBITS}
LONGEST_LINE = 1 << 28
_CHUNK = 1 << 16


class _Inflating(io.RawIOBase):
    def __init__(self, file: BinaryIO, wbits: int) -> None:
        self._file = file
        self._wbits = wbits
        self._stream = zlib.decompressobj(wbits)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            stream = self._stream
            packed = (stream.unused_data if stream.eof else stream.unconsumed_tail) or self._file.read(_CHUNK)
            if stream.eof:
                if not packed:
                    return 0
                stream = self._stream = zlib.decompressobj(self._wbits)  # Packed files may be joined end to end.
            if data := stream.decompress(packed, len(buffer)):
                buffer[: len(data)] = data
                return len(data)
            if not packed and not stream.eof:
                raise zlib.error("it ends too soon")


def check_compression(compression: str) -> None:
    if compression and compression not in COMPRESSIONS:
        message = f"{compression!r:.40} is not a kind of compression"
        raise InvalidArgumentError("bad-argument", message, help='use "GZIP" or "ZLIB", or leave it out')


@contextlib.contextmanager
def opened(files: Any, name: bytes | str, compression: str = "") -> Iterator[BinaryIO]:
    """A file that the program may read, with the errors of a run for whatever goes wrong with it."""
    check_compression(compression)
    text = os.fsdecode(name)
    files.finish(text)
    try:
        with files.readable(text).open("rb") as file:
            yield io.BufferedReader(_Inflating(file, COMPRESSIONS[compression])) if compression else file
    except TfshFileNotFoundError as error:
        raise NotFoundError(error.name, error.message, help=error.help) from None
    except TfshError:
        raise
    except OSError as fault:
        message = f'cannot read "{text}": {(fault.strerror or str(fault)).lower()}'
        raise InvalidArgumentError("bad-file", message, help="give the name of an ordinary file") from None
    except zlib.error:
        message = f'"{text}" is not a whole {compression} file'
        raise DataLossError("bad-file", message, help="check `compression_type`, or copy the file again") from None


def whole(files: Any, name: bytes) -> bytes:
    with opened(files, name) as file:
        size = file.seek(0, os.SEEK_END)
        limits.check_allocation(size, f'the file "{os.fsdecode(name)}"')
        file.seek(0)
        return file.read(size)


def lines(files: Any, name: bytes, compression: str = "") -> Iterator[bytes]:
    with opened(files, name, compression) as file:
        while line := file.readline(LONGEST_LINE):
            if len(line) == LONGEST_LINE:
                message = f'"{os.fsdecode(name)}" has a line of {limits.in_units(LONGEST_LINE)} or more'
                raise LimitError("too-large", message, help="check that it is a text file")
            if line := line.replace(b"\r", b""):
                yield line.removesuffix(b"\n")


def fixed_records(
    files: Any, name: bytes, header: int, size: int, footer: int, compression: str = "", *, exact: bool
) -> Iterator[bytes]:
    """Records of one size, between a header and a footer. If `exact`, no bytes may be left over."""
    limits.check_allocation(max(header, size + footer), "one record")
    with opened(files, name, compression) as file:
        if exact and not compression:
            if (file.seek(0, os.SEEK_END) - header - footer) % size:
                raise _left_over(name, size)
            file.seek(0)
        file.read(header)
        ahead = file.read(footer)
        while len(data := ahead + file.read(size)) == size + footer:
            yield data[:size]
            ahead = data[size:]
        if exact and len(data) != footer:
            raise _left_over(name, size)


def _left_over(name: bytes, size: int) -> TfshError:
    message = f'"{os.fsdecode(name)}" does not hold a whole number of records of {size} bytes'
    return InvalidArgumentError("bad-file", message, help="check `record_bytes`, `header_bytes` and `footer_bytes`")


def tf_records(files: Any, name: bytes | str, compression: str = "") -> Iterator[bytes]:
    with opened(files, name, compression) as file:
        yield from later.read_records(file, os.fsdecode(name))
