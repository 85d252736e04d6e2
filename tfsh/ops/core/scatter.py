"""Write into places of a new array: the one step that each array library spells in its own way."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.graph.opdef import Array, Namespace

_WORTH_SORTING = 8192  # elements
_WIDE_ROW = 64


def scatter_add(xp: Namespace, rows: int, indices: Array, updates: Array) -> Array:
    """An array of `rows` rows of zeros, with updates[i] added to row indices[i]. Repeated indices add up.

    `indices` is a vector whose values the caller has checked: the libraries differ on one out of range.
    """
    shape = (rows, *updates.shape[1:])
    limits.check_array(shape, updates.dtype.itemsize)
    sums = xp.zeros(shape, updates.dtype)
    return added_into(xp, sums, indices, updates)


def added_into(xp: Namespace, sums: Array, indices: Array, updates: Array, negated: bool = False) -> Array:
    """As `scatter_add`, into an array that nothing else holds. Where it can, it touches only those rows."""
    is_wide = xp is np and updates.size >= max(_WORTH_SORTING, len(indices) * _WIDE_ROW)
    if is_wide and sums.flags.c_contiguous and _by_rows(np.subtract if negated else np.add, sums, indices, updates):
        return sums
    updates = -updates if negated else updates
    if hasattr(sums, "at"):  # JAX, whose arrays never change
        return sums.at[indices].add(updates)
    if xp is np:
        sums = np.ascontiguousarray(sums)
        _add_by_elements(sums, indices, updates)
        return sums
    # A GPU adds atomically, which it cannot do for the narrow integers. They wrap around the same in 32 bits.
    wide = np.int32 if updates.dtype.kind in "iub" and updates.dtype.itemsize < 4 else updates.dtype
    sums = sums.astype(wide, copy=False)
    xp.add.at(sums, indices, updates.astype(wide, copy=False))
    return sums.astype(updates.dtype, copy=False)


def _add_by_elements(sums: Array, indices: Array, updates: Array) -> None:
    # `add.at` has a quick loop for vectors alone, so number the elements in place of the rows.
    width = math.prod(sums.shape[1:])
    places = indices.astype(np.intp)[:, None] * width + np.arange(width)
    np.add.at(sums.reshape(-1), places.reshape(-1), updates.reshape(-1))


def _by_rows(combine: np.ufunc, sums: Array, indices: Array, updates: Array) -> bool:
    """The same sums in the same order, and three times as fast. It declines if many indices are repeated.

    Each index gets a copy of its row, a repeated one goes on from the copy before it, and the last copy is stored.
    `sums` changes in one call, so Ctrl-C never leaves it half updated.
    """
    count = len(indices)
    order = (indices * np.int64(count) + np.arange(count)).argsort()  # NumPy's own stable sort takes longer.
    ascending = indices.take(order)
    (repeats,) = (ascending[1:] == ascending[:-1]).nonzero()
    if len(repeats) > count // 4:
        return False
    rows = sums.take(indices, 0, None, "clip")
    combine(rows, updates, rows)
    for place in repeats.tolist():
        earlier, later = order[place], order[place + 1]
        combine(rows[earlier], updates[later], rows[later])
    sums[indices] = rows
    return True


def written_into(blank: Array, index: tuple[Any, ...], part: Array) -> Array:
    """A new array that nothing else holds, with `part` put at an index of numbers and slices."""
    if hasattr(blank, "at"):
        return blank.at[index].set(part)
    blank[index] = part
    return blank
