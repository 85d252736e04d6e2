"""Notices where a nan or an inf begins, on a machine that keeps no floating-point flags, as WebAssembly keeps none.

Elsewhere NumPy reads those flags for nothing. Here each result is looked at, and NumPy's listener is told the same.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfsh.graph.cell import Cell
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array

_INVALID_VALUE = ("invalid value", 8)  # as NumPy names that flag


@functools.cache
def has_flags() -> bool:
    heard = []
    with np.errstate(all="call", call=lambda *flag: heard.append(flag)):
        np.log(np.zeros(1))
    return bool(heard)


def watched(op: Operation, kernel: Callable[..., Any]) -> Callable[..., Any]:
    is_float = [tensor.dtype.is_floating for tensor in op.outputs]
    if has_flags() or not (is_float and is_float[0] and any(tensor.dtype.is_floating for tensor in op.inputs)):
        return kernel
    has_one_output = op.op_def.has_one_output

    def watching(*inputs: Any) -> Any:
        result = kernel(*inputs)
        first = result if has_one_output else result[0]
        if not _is_surely_finite(value := first.value if type(first) is Cell else first):
            _tell_if_new(value, [each.value if type(each) is Cell else each for each in inputs if each is not first])
        return result

    return watching


def _is_surely_finite(value: Array) -> bool:
    """The sum of squares is the quickest look there is. It also overflows for numbers that are only very large."""
    if not value.ndim:
        return math.isfinite(value)
    flat = value.ravel("K")
    return math.isfinite(flat @ flat)


def _tell_if_new(result: Array, inputs: Sequence[Array]) -> None:
    """A nan that came in is no fault of this node, and nor is an inf that stayed one."""
    floats = [each for each in inputs if getattr(each, "dtype", np.dtype(int)).kind == "f"]
    if np.isfinite(result).all() or any(np.isnan(each).any() for each in floats):
        return
    is_new = np.isnan(result).any() or not any(np.isinf(each).any() for each in floats)
    if is_new and np.geterr()["invalid"] == "call" and callable(listener := np.geterrcall()):
        listener(*_INVALID_VALUE)
