"""A quicker way to convolve with NumPy, where copying every window would take as long as multiplying it.

Windows that lie one below the other share most of their pixels. So for each column of windows we copy one strip,
as wide as the filter and as tall as the image. Each window is a stretch of its strip, and a view of overlapping
stretches is a matrix that costs no memory. With a 5x5 filter, that is about a quarter of the copying.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterator, Sequence

import numpy as np

from tfsh.graph.alignment import aligned_empty
from tfsh.graph.opdef import Array, Namespace
from tfsh.ops.core import cores
from tfsh.ops.core.tiles import SMALL_PRODUCT, has_small_products
from tfsh.ops.nn.windows import RowNumbers, Sweep, Windows, parts_of

_LARGEST_FILTER = 1 << 16  # elements. It is read again for each row of windows, so it must stay in the cache.
_FEWEST_ACROSS = 6  # windows
_FEWEST_ROWS = 64  # of a product for which the filter is rearranged
_LEAST_WORK = 1 << 15  # elements in all the windows
_ELEMENTS_AT_ONCE = 1 << 19
_NARROW, _LONG = 16, 128  # filters, and the elements of each


def suits(xp: Namespace, windows: Windows, batch: int, filter: tuple[int, ...], dtype: np.dtype[Array]) -> bool:
    down, across = windows.down, windows.across
    return (
        xp is np
        and dtype.char in "fd"
        and down.gap == 1
        and down.cells >= max(3, 2 * down.stride)  # Otherwise the windows share too little.
        and across.count >= _FEWEST_ACROSS
        and (has_small_products() or batch * across.count >= _FEWEST_ROWS)
        and 0 < math.prod(filter) <= _LARGEST_FILTER
        and batch * down.count * across.count * math.prod(filter[:3]) >= _LEAST_WORK
    )


def saves_copying(filter: tuple[int, ...]) -> bool:
    """If OpenBLAS copies the windows anyway, strips pay only for a tall filter with little work for each window."""
    return has_small_products() or (filter[0] > 3 and filter[3] <= 2 * _NARROW)


def convolve(windows: Windows, images: Array, filter: Array) -> Array:
    result = aligned_empty((len(images), *windows.counts, filter.shape[3]), images.dtype)
    _convolve_into(result, windows, windows.down, windows.across, images, filter)
    return result


def _convolve_into(result: Array, owner: Windows, down: Sweep, across: Sweep, images: Array, filter: Array) -> None:
    """One product for each row of windows."""
    table, filters = _table(owner, down, across, upright=True), filter.shape[3]
    is_small = has_small_products() and across.count * filter.size <= SMALL_PRODUCT
    weights = _laid_out(filter.reshape(-1, filters), by_columns=filters <= _NARROW and filter[..., 0].size >= _LONG)

    def fill(part: slice) -> None:
        strips = table.take(np, images[part])
        image, strip, row = strips.strides[:3]
        shape = (down.count, len(strips), across.count, len(weights))
        rows = np.ndarray(shape, strips.dtype, strips, strides=(row * down.stride, image, strip, strips.itemsize))
        target = result[part].swapaxes(0, 1)
        if is_small:
            np.matmul(rows, weights, out=target)
        else:  # The same row of every image goes into one product, so that the filter is rearranged less often.
            target[...] = np.matmul(rows.reshape(down.count, -1, len(weights)), weights).reshape(target.shape)

    cores.for_each(fill, _parts(table, images, result[0].size, result.size * len(weights)))


def filter_gradient(windows: Windows, images: Array, dy: Array) -> Array:
    """One product for each image and each row of the filter. The windows must move down by one pixel."""
    table = _table(windows, windows.down, windows.across, upright=False)
    height, width = windows.down.cells, windows.across.cells * images.shape[3]
    dy = np.ascontiguousarray(dy).reshape(len(dy), 1, -1, dy.shape[3])

    def share(part: slice) -> Array:
        strips = table.take(np, images[part])
        image, row, strip = strips.strides[:3]
        shape = (len(strips), height, width, dy.shape[2])
        columns = np.ndarray(shape, strips.dtype, strips, strides=(image, row, strips.itemsize, strip))
        return np.matmul(columns, dy[part]).sum(axis=0)

    parts = _parts(table, images, dy[0].size + height * width * dy.shape[3], dy.size * height * width)
    return functools.reduce(operator.add, cores.for_each(share, parts))


def can_reverse(windows: Windows, filter: Array) -> bool:
    """`input_gradient` copies `dy` and not the images. It multiplies the filter by padding, which makes nan of inf."""
    axes, (channels, filters) = (windows.down, windows.across), filter.shape[2:]
    return (
        filters * windows.down.stride * windows.across.stride <= 4 * channels
        and all(axis.gap == 1 and axis.stride <= min(2, axis.cells, axis.size) for axis in axes)
        and windows.pixels <= 3 * math.prod(axis.count * axis.stride for axis in axes)
        and bool(np.isfinite(filter).all())
    )


def input_gradient(windows: Windows, filter: Array, dy: Array) -> Array:
    """A convolution of `dy` with the filter turned round.

    With a stride of 2, even pixels and odd ones meet different cells of the filter. So each such set of pixels has
    a smaller convolution of its own.
    """
    result = aligned_empty((len(dy), *windows.sizes, filter.shape[2]), dy.dtype)
    for rows, cells_down, down in _turned_round(windows.down):
        for columns, cells_across, across in _turned_round(windows.across):
            turned = filter[cells_down, cells_across][::-1, ::-1].swapaxes(2, 3)
            _convolve_into(result[:, rows, columns], windows, down, across, dy, turned)
    return result


def _turned_round(axis: Sweep) -> Iterator[tuple[slice, slice, Sweep]]:
    """For each set of pixels along an axis: which they are, the cells that meet them, and their windows over `dy`."""
    for pixel in range(axis.stride):
        last_window, cell = divmod(pixel - axis.first, axis.stride)
        cells, pixels = (len(range(start, end, axis.stride)) for start, end in ((cell, axis.cells), (pixel, axis.size)))
        over_dy = Sweep(axis.count, cells, stride=1, gap=1, count=pixels, first=last_window - cells + 1)
        yield slice(pixel, None, axis.stride), slice(cell, None, axis.stride), over_dy


def _table(owner: Windows, down: Sweep, across: Sweep, upright: bool) -> RowNumbers:
    """The strips' pixels: [strips, height, width] if upright, and else [height, strips, width]."""
    if (down, across, upright) not in owner.other_tables:
        rows = down.first + np.arange((down.count - 1) * down.stride + down.cells)[:, None]
        rows, columns = (rows, across.positions[:, None]) if upright else (rows[:, None], across.positions)
        owner.other_tables[down, across, upright] = RowNumbers.of_pixels(down, rows, across, columns)
    return owner.other_tables[down, across, upright]


def _parts(table: RowNumbers, images: Array, more: int, multiplications: int) -> Sequence[slice]:
    """Parts of the batch that stay in the cache, with their strips and `more` elements for each image."""
    return parts_of(len(images), table.numbers.size * images.shape[3] + more, _ELEMENTS_AT_ONCE, multiplications)


def _laid_out(matrix: Array, by_columns: bool) -> Array:
    """A few long columns fill a processor's vector registers better than many short rows."""
    source = matrix.T if by_columns else matrix
    copy = aligned_empty(source.shape, source.dtype, least=0)
    copy[...] = source
    return copy.T if by_columns else copy
