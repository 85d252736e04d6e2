"""The sorted table of keys and values that a checkpoint's `.index` file is. The format is LevelDB's.

    blocks of entries | an empty block | a block that says where the first blocks are | footer

A checksum follows each block. The footer has none, but must be just what the blocks imply, so no byte can change
unnoticed. A damaged table raises ValueError.
"""

from __future__ import annotations

import io
import os
from collections.abc import Iterator, Mapping
from typing import IO

from tfsh.formats.records import checksum

MAGIC = bytes.fromhex("57fb808b247547db")
_FOOTER_BYTES = 48
_PLAIN = b"\0"  # marks a block as not compressed
_RESTART = 16  # A key leaves out the start that it shares with the one before, but one in so many is written whole.


def varint(number: int) -> bytes:
    """Seven bits to a byte, lowest first. The top bit says that more follow."""
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def read_varint(stream: IO[bytes]) -> int:
    number = 0
    for shift in range(0, 64, 7):
        (byte,) = read_exactly(stream, 1)
        number |= (byte & 0x7F) << shift
        if byte < 0x80 and number < 2**63:
            return number
    raise ValueError("a number has no end")


def read_exactly(stream: IO[bytes], size: int) -> bytes:
    if len(data := stream.read(size)) < size:
        raise ValueError("it ends too soon")
    return data


def table_bytes(entries: Mapping[bytes, bytes]) -> bytes:
    file = bytearray()

    def add_block(pairs: Mapping[bytes, bytes]) -> bytes:
        block, start = _block(pairs), len(file)
        file.extend(block + _PLAIN + checksum(block + _PLAIN))
        return varint(start) + varint(len(block))

    place = add_block(entries)
    # A block is listed under any key that none of its own comes after. No UTF-8 text starts with the byte 255.
    bound = bytes(first + 1 for first in max(entries)[:1])
    places = add_block({}) + add_block({bound: place})
    return bytes(file) + _footer(places)


def _block(pairs: Mapping[bytes, bytes]) -> bytes:
    block, restarts, last = bytearray(), [0], b""
    for count, (key, value) in enumerate(sorted(pairs.items())):
        if count and not count % _RESTART:
            restarts.append(len(block))
            last = b""
        shared, last = len(os.path.commonprefix([last, key])), key  # noqa: RUF071 (these are no paths)
        block += varint(shared) + varint(len(key) - shared) + varint(len(value)) + key[shared:] + value
    return bytes(block) + b"".join(each.to_bytes(4, "little") for each in (*restarts, len(restarts)))


def _footer(places: bytes) -> bytes:
    return places.ljust(_FOOTER_BYTES - len(MAGIC), b"\0") + MAGIC


def read_table(data: bytes) -> dict[bytes, bytes]:
    footer = io.BytesIO(data[-_FOOTER_BYTES:])
    if not data.endswith(MAGIC):
        raise ValueError("it does not end as an index does")
    spare, listing = _place(footer), _place(footer)
    if footer.getvalue() != _footer(b"".join(map(varint, (*spare, *listing)))):
        raise ValueError("its footer has changed")
    places = [_place(io.BytesIO(value)) for _, value in _entries(data, *listing)]
    end = 0
    for start, size in (*places, spare, listing, (len(data) - _FOOTER_BYTES, 0)):
        if start != end:
            raise ValueError("its blocks do not follow one another")
        end += size + len(_PLAIN) + 4
    return {key: value for place in (*places, spare) for key, value in _entries(data, *place)}


def _place(stream: IO[bytes]) -> tuple[int, int]:
    return read_varint(stream), read_varint(stream)


def _entries(data: bytes, start: int, size: int) -> Iterator[tuple[bytes, bytes]]:
    end = start + size
    if checksum(data[start : end + 1]) != data[end + 1 : end + 5]:
        raise ValueError("a checksum does not match")
    if data[end : end + 1] != _PLAIN:
        raise NotImplementedError("is compressed")
    restarts = int.from_bytes(data[max(start, end - 4) : end], "little")
    if (length := size - 4 * (restarts + 1)) < 0:
        raise ValueError("a block is too short")
    block, key, room = io.BytesIO(data[start : start + length]), b"", _RESTART * size
    while block.tell() < length:
        shared, fresh, value_size = read_varint(block), read_varint(block), read_varint(block)
        room -= shared  # Or else a small file could spell out keys that fill the memory.
        if shared > len(key) or room < 0:
            raise ValueError("a key shares more than there is")
        key = key[:shared] + read_exactly(block, fresh)
        yield key, read_exactly(block, value_size)
