"""Write into places of a new array: the one step that each array library spells in its own way."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.graph.opdef import Array, Namespace


def scatter_add(xp: Namespace, rows: int, indices: Array, updates: Array) -> Array:
    """An array of `rows` rows of zeros, with updates[i] added to row indices[i]. Repeated indices add up.

    `indices` is a vector whose values the caller has checked: the libraries differ on one out of range.
    """
    shape = (rows, *updates.shape[1:])
    limits.check_array(shape, updates.dtype.itemsize)
    sums = xp.zeros(shape, updates.dtype)
    return added_into(xp, sums, indices, updates)


def added_into(xp: Namespace, sums: Array, indices: Array, updates: Array) -> Array:
    """As `scatter_add`, into an array that nothing else holds. Where it can, it touches only those rows."""
    if hasattr(sums, "at"):  # JAX, whose arrays never change
        return sums.at[indices].add(updates)
    if xp is np:
        # NumPy has a quick loop for vectors alone, so number the elements in place of the rows.
        sums, width = np.ascontiguousarray(sums), math.prod(sums.shape[1:])
        places = indices.astype(np.intp)[:, None] * width + np.arange(width)
        np.add.at(sums.reshape(-1), places.reshape(-1), updates.reshape(-1))
        return sums
    # A GPU adds atomically, which it cannot do for the narrow integers. They wrap around the same in 32 bits.
    wide = np.int32 if updates.dtype.kind in "iub" and updates.dtype.itemsize < 4 else updates.dtype
    sums = sums.astype(wide, copy=False)
    xp.add.at(sums, indices, updates.astype(wide, copy=False))
    return sums.astype(updates.dtype, copy=False)


def written_into(blank: Array, index: tuple[Any, ...], part: Array) -> Array:
    """A new array that nothing else holds, with `part` put at an index of numbers and slices."""
    if hasattr(blank, "at"):
        return blank.at[index].set(part)
    blank[index] = part
    return blank
