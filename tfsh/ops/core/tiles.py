"""A middling matrix product as many small ones.

OpenBLAS rearranges both factors before it multiplies, which takes a fifth of a layer's product. With AVX-512 it
multiplies small matrices where they lie, so there the result is worked out a tile at a time, all in one call to NumPy.
"""

from __future__ import annotations

import functools

import numpy as np

from tfsh.graph.opdef import Array

SMALL_PRODUCT = 1_000_000  # multiplications, by OpenBLAS's own rule
_LARGEST_FACTOR = 1 << 20  # bytes. The second one is read again for each row of tiles, so it must stay in the cache.
_WIDTHS = (256, 128, 64)  # bytes. OpenBLAS takes up to four registers across.
_FEWEST_ROWS = 16


@functools.cache
def has_small_products() -> bool:
    features = np.show_config(mode="dicts").get("SIMD Extensions", {})
    return not {"X86_V4", "AVX512_SKX"}.isdisjoint([*features.get("baseline", ()), *features.get("found", ())])


def multiply_into(result: Array, a: Array, b: Array) -> Array:
    """`a @ b`, for two matrices."""
    (rows, inner), columns = a.shape, b.shape[1]
    tile = _tile(rows, inner, columns, b.dtype) if b.strides[1] == b.itemsize else None
    if tile is None:
        return np.matmul(a, b, result)
    height, width = tile
    bands, strips = a.reshape(-1, height, inner), b.reshape(inner, -1, 1, width).transpose(1, 2, 0, 3)
    np.matmul(bands, strips, result.reshape(-1, height, len(strips), width).transpose(2, 0, 1, 3))
    return result


@functools.lru_cache(1024)
def _tile(rows: int, inner: int, columns: int, dtype: np.dtype[Array]) -> tuple[int, int] | None:
    """Its height and width. None where tiles would gain nothing."""
    size = dtype.itemsize
    if dtype.char not in "fd" or rows * inner * columns <= SMALL_PRODUCT or inner * columns * size > _LARGEST_FACTOR:
        return None
    for width in (each // size for each in _WIDTHS if columns * size % each == 0 and has_small_products()):
        for height in range(min(rows, SMALL_PRODUCT // (inner * width)), _FEWEST_ROWS - 1, -1):
            if rows % height == 0:
                return height, width
    return None
