"""Where a kernel looks for the values that it must refuse."""

from __future__ import annotations

import weakref

import numpy as np

from tfsh.graph.opdef import Array, Namespace

_ORIGINALS: dict[int, Array] = {}  # by the copy's id, since CuPy's arrays take no attributes and have no hash


def note_original(copy: Array, original: Array) -> None:
    """For a GPU's copy of a NumPy array, neither of which will change."""
    _ORIGINALS[id(copy)] = original
    weakref.finalize(copy, _ORIGINALS.pop, id(copy))


def at_hand(xp: Namespace, value: Array) -> tuple[Namespace, Array]:
    """An input and its array library, for a check. If a GPU got it from the host, the original answers with no wait."""
    original = _ORIGINALS.get(id(value))
    return (xp, value) if original is None else (np, original)


def any_outside(xp: Namespace, indices: Array, stop: int) -> bool:
    """Whether one of an input's numbers is negative, or not below `stop`."""
    xp, indices = at_hand(xp, indices)
    if xp is np and indices.size:  # Of all NumPy's ways to find the extremes, this one starts the quickest.
        return bool(indices.item(indices.argmin()) < 0 or indices.item(indices.argmax()) >= stop)
    return bool(xp.any((indices < 0) | (indices >= stop)))
