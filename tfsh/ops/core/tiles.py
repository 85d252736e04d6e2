"""A middling matrix product as many small ones.

OpenBLAS rearranges both factors before it multiplies, which takes a fifth of a layer's product. With AVX-512 it
multiplies small matrices where they lie, so there the result is worked out a tile at a time, all in one call to NumPy.
"""

from __future__ import annotations

import functools

import numpy as np

from tfsh.graph.opdef import Array

# OpenBLAS's own rules for what is small: the multiplications and, where the second factor is transposed, the results.
SMALL_PRODUCT, _SMALL_RESULT = 1_000_000, 1200
_LARGEST_FACTOR = 1 << 20  # bytes. It is read again for each row of tiles, so it must stay in the cache.
_REGISTER = 64  # bytes
_FEWEST_ROWS = 16
_LONG_SUM = 128  # terms


@functools.cache
def has_small_products() -> bool:
    features = np.show_config(mode="dicts").get("SIMD Extensions", {})
    return not {"X86_V4", "AVX512_SKX"}.isdisjoint([*features.get("baseline", ()), *features.get("found", ())])


def multiply_into(result: Array, a: Array, b: Array) -> Array:
    """`a @ b`, for two matrices."""
    (rows, inner), columns, size = a.shape, b.shape[1], b.itemsize
    is_transposed = b.strides[1] != size
    suits = not is_transposed or a.strides[1] == b.strides[0] == size
    tile = _tile(rows, inner, columns, b.dtype, is_transposed) if suits else None
    if tile is None:
        return np.matmul(a, b, result)
    height, width = tile
    bands, strips = a.reshape(-1, height, inner), b.reshape(inner, -1, 1, width).transpose(1, 2, 0, 3)
    np.matmul(bands, strips, result.reshape(-1, height, len(strips), width).transpose(2, 0, 1, 3))
    return result


@functools.lru_cache(1024)
def _tile(rows: int, inner: int, columns: int, dtype: np.dtype[Array], is_transposed: bool) -> tuple[int, int] | None:
    """Its height and width. None where tiles would gain nothing."""
    if dtype.char not in "fd" or inner * columns * dtype.itemsize > _LARGEST_FACTOR:
        return None
    if rows * inner * columns <= SMALL_PRODUCT or not has_small_products():
        return None
    cells, lanes = SMALL_PRODUCT // inner, _REGISTER // dtype.itemsize
    widths = [4 * lanes, 2 * lanes, lanes]  # OpenBLAS fills up to four registers from a row of the second factor,
    if is_transposed:  # or else works down four of its columns, which pays if they are long.
        cells, widths = min(cells, _SMALL_RESULT), [*range(32, 7, -4)] if inner >= max(_LONG_SUM, rows) else []
    for width in widths:
        for height in range(min(rows, cells // width), _FEWEST_ROWS - 1, -1):
            if rows % height == columns % width == 0:
                return height, width
    return None
