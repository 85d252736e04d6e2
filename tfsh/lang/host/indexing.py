"""`a[i]` and `a[i] = value` on host values."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import TfshIndexError, TfshKeyError, TfshTypeError
from tfsh.lang.host.arrays import as_array, broadcast_shape
from tfsh.lang.host.integers import check_positions
from tfsh.lang.host.kinds import SYMBOLIC, describe, needs_a_value
from tfsh.lang.host.sequences import SEQUENCES, collect
from tfsh.lang.host.text import to_repr


def get_item(container: Any, key: Any) -> Any:
    if isinstance(container, dict):
        limits.check_nesting(key)
        if key not in container:
            keys = ", ".join(to_repr(known) for known in list(container)[:8]) + (", ..." if len(container) > 8 else "")
            advice = f"its keys are {keys}" if container else "it is empty; `d.get(key, default)` never fails"
            raise TfshKeyError("no-such-key", f"this dict has no key {to_repr(key)}", help=advice)
        return container[key]
    if not hasattr(container, "__getitem__"):
        raise TfshTypeError(
            "host-error",
            f"{describe(container)} cannot be indexed",
            help="call a function with round brackets" if callable(container) else "index a list, a dict or an array",
        )
    if isinstance(key, str) and isinstance(container, np.ndarray):
        advice = f"pick a column by its number, as in a[:, 0], or as you load it: load(FILE, columns={to_repr(key)})"
        raise TfshIndexError("bad-index", f"an array's columns have no names, such as {to_repr(key)}", help=advice)
    if type(key) is not int and isinstance(container, (*SEQUENCES, range, np.ndarray)):
        key = _checked_index(container, key)
    try:
        return container[key]
    except IndexError as error:
        raise _out_of_range(container, key, error) from None


def set_item(container: Any, key: Any, value: Any) -> None:
    if isinstance(container, dict):
        limits.check_nesting(key)
        container[key] = value
        return
    if not isinstance(container, list | np.ndarray):
        raise TfshTypeError(
            "host-error",
            f"{describe(container)} cannot be changed in place",
            help="only a list, a dict or an array can; `list(x)` makes a list that you can change",
        )
    key = _checked_index(container, key)
    if isinstance(container, np.ndarray):
        value = as_array(value, "an array")
        if container.dtype == object and value.dtype.kind not in "OSU":
            raise TfshTypeError("dtype-mismatch", "this array holds strings", help="convert first: `str(x)`")
        value = value.reshape(()) if value.size == 1 else value
    elif isinstance(key, slice):
        value = collect(value, "assignment to a slice")
    try:
        with np.errstate(all="ignore"):
            container[key] = value
    except IndexError as error:
        raise _out_of_range(container, key, error) from None


def _checked_index(container: Any, key: Any) -> Any:
    parts = key if isinstance(key, tuple) else (key,)
    for part in parts:
        for index in (part.start, part.stop, part.step) if isinstance(part, slice) else (part,):
            if isinstance(index, SYMBOLIC):
                raise needs_a_value(index, f"an index into {describe(container)}", "gather(values, index)")
    if not isinstance(container, np.ndarray):
        return key
    parts = tuple(as_array(part, "an index") if isinstance(part, list | range) and part else part for part in parts)
    picks = [part for part in parts if isinstance(part, np.ndarray) and part.dtype != bool]
    for pick in picks:
        check_positions(pick)
    if picks:
        kept = container.shape[len(parts) :]
        picked = broadcast_shape(*(pick.shape for pick in picks))
        limits.check_array((*picked, *kept), container.itemsize)
    return parts


def _out_of_range(container: Any, key: Any, error: IndexError) -> IndexError:
    if not isinstance(container, (*SEQUENCES, range)) or not isinstance(key, int | np.integer):
        return error
    length = len(container)
    return TfshIndexError(
        "index-out-of-range",
        f"{describe(container)} of length {length} has no index {key}",
        help=f"its indices are 0 to {length - 1}, and -1 is the last" if length else "it is empty",
    )
