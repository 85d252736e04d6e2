"""Turns what a program hands to `plot` or `image` into an array of numbers, or says why it is none."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import TfshError, TfshTypeError, TfshValueError
from tfsh.lang.host.arrays import Array
from tfsh.lang.host.kinds import SYMBOLIC, describe, needs_a_value
from tfsh.lang.host.sequences import check_length
from tfsh.runtime.fetches import flatten


def as_numbers(value: Any, command: str) -> Array:
    """A float64 copy with at least one element."""
    for leaf in flatten(value):
        if isinstance(leaf, SYMBOLIC):
            raise needs_a_value(leaf, f"`{command}`")
        if isinstance(leaf, range):
            check_length(leaf)
    try:
        array = np.asarray(value)
    except ValueError:
        raise wrong(f"`{command}` needs rows of one length", "make every row as long as the first") from None
    if array.dtype.kind not in "biuf":
        held = " that holds other things" if array.ndim else ""
        raise TfshTypeError(
            "bad-argument",
            f"`{command}` shows numbers, and this is {describe(value)}{held}",
            help=f"give it a list or an array of numbers; `help {command}` has an example",
        )
    if not array.size:
        raise wrong(f"`{command}` was given no numbers", "fill the list first, as in `losses.append(l)`")
    return array.astype(np.float64)


def wrong(message: str, advice: str) -> TfshError:
    return TfshValueError("bad-argument", message, help=advice)
