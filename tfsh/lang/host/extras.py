"""The few built-ins that are tfsh's own: `clock`, `exists` and `assert_close`."""

from __future__ import annotations

import time
from typing import Any

import numpy as np

from tfsh.catalog import host_function
from tfsh.errors import FailedAssert
from tfsh.lang.host.arrays import Array, as_array, quietly
from tfsh.lang.host.text import to_str
from tfsh.runtime.context import current_context


@host_function("builtins.clock", example="start = clock(); assert clock() - start >= 0")
def clock() -> float:
    """Seconds since some fixed moment. Subtract two readings to time what lies between them."""
    return time.perf_counter()


@host_function("builtins.exists", example='exists("weights.npz")')
def exists(path: str) -> bool:
    """Whether there is a file or a folder at this path."""
    return current_context().files.exists(path)


@host_function("builtins.assert_close", example="assert_close(0.1 + 0.2, 0.3)")
def assert_close(got: Any, want: Any, tol: float = 1e-5) -> None:
    """Stop unless the shapes are equal and every value is within `tol * (1 + abs(want))` of the wanted one."""
    got, want = as_array(got, "assert_close"), as_array(want, "assert_close")
    if got.shape != want.shape:
        fault = f"the shapes differ, {list(got.shape)} and {list(want.shape)}"
        advice = "look for a missing or extra axis; `np.squeeze` and `reshape` change a shape"
    elif (close := _close(got, want, float(tol))).all():
        return
    else:
        first = [int(index) for index in np.argwhere(~close)[0]]
        fault = f"{close.size - close.sum()} of {close.size} differ, the first at {first}" if first else "they differ"
        advice = f"if a difference this large is fine, give a wider tolerance than tol={tol}"
    raise FailedAssert("assert-failed", f"got {to_str(got)}, but wanted {to_str(want)}: {fault}", help=advice)


def _close(got: Array, want: Array, tol: float) -> Array:
    if got.dtype.kind in "biuf" and want.dtype.kind in "biuf":
        return np.asarray(quietly(np.isclose, got, want, rtol=tol, atol=tol, equal_nan=True))
    return np.asarray(_as_bytes(got) == _as_bytes(want))


def _as_bytes(array: Array) -> Array:
    """A string tensor gives bytes, and a program writes the strings that it expects as text."""
    items = [item.encode() if isinstance(item, str) else item for item in array.ravel().tolist()]
    return np.array(items, dtype=object).reshape(array.shape)
