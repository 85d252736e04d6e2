"""How a check fails, and how it compares and words values."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.display.brief import brief_value
from tfsh.errors import FailedAssert, TfshError
from tfsh.graph.dtypes import DType
from tfsh.graph.shapes import Dimension, Shape
from tfsh.lang.host.kinds import describe
from tfsh.lang.host.text import to_repr
from tfsh.lang.machine import NODES

_WIDTH = 60


def unmet(message: str) -> TfshError:
    """The failure of a check. Like that of an `assert`, no `try` catches it."""
    return FailedAssert("assert-failed", message, help="`hint` gives a hint")


def same(got: Any, want: Any, tol: float) -> bool:
    """Equal in shape and close in value. Lists, tuples, arrays and shapes are alike, as are text and bytes."""
    got, want = _plain(got), _plain(want)
    if _is_numeric(got) and _is_numeric(want):
        got, want = np.asarray(got, float), np.asarray(want, float)
        return got.shape == want.shape and bool(np.allclose(got, want, tol, tol, equal_nan=True))
    if isinstance(got, np.ndarray) or isinstance(want, np.ndarray):
        got, want = (each.tolist() if isinstance(each, np.ndarray) else each for each in (got, want))
        return same(got, want, tol)
    if isinstance(want, list | tuple):
        alike = isinstance(got, list | tuple) and len(got) == len(want)
        return alike and all(same(one, other, tol) for one, other in zip(got, want, strict=True))
    if isinstance(want, dict):
        return isinstance(got, dict) and got.keys() == want.keys() and all(same(got[k], want[k], tol) for k in want)
    return not isinstance(got, list | tuple) and bool(got == want)


def _plain(value: Any) -> Any:
    if isinstance(value, Shape):
        return value.dims
    if isinstance(value, Dimension):
        return value.value
    if isinstance(value, DType):
        return value.base_dtype
    if isinstance(value, range):
        return list(value)
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _is_numeric(value: object) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biuf"
    return isinstance(value, int | float)


def in_brief(value: Any) -> str:
    """A value for a message. Unlike an error, a failed check quotes the elements of an array."""
    if isinstance(value, NODES):
        return value.label
    if isinstance(value, np.ndarray | np.generic):
        return f"`{brief_value(np.asarray(value), _WIDTH)}`"
    text = " ".join(to_repr(value).split())
    return f"`{text}`" if len(text) <= _WIDTH else describe(value)
