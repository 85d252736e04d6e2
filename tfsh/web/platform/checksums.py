"""CRC-32C, in place of the package google_crc32c, which has no build for WebAssembly."""

from __future__ import annotations

import functools

_POLYNOMIAL = 0x82F63B78


@functools.cache
def _table() -> list[int]:
    table = list(range(256))
    for _ in range(8):
        table = [each >> 1 ^ _POLYNOMIAL * (each & 1) for each in table]
    return table


def extend(so_far: int, data: bytes) -> int:
    table, state = _table(), so_far ^ 0xFFFFFFFF
    for byte in data:
        state = table[state & 0xFF ^ byte] ^ state >> 8
    return state ^ 0xFFFFFFFF
