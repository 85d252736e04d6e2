"""Skip arithmetic on sizes while the sizes stay the same.

With a `?` in a shape, about a third of a gradient's nodes only work out sizes, and batch after batch
they give the same answers. Nothing changes a value in place, so the last answer can be given again.
"""

from __future__ import annotations

import operator
from typing import Any

from tfsh.graph.opdef import Array
from tfsh.runtime.devices import Kernel

_MOST_ELEMENTS_KEPT = 4096


def while_shape_repeats(measure: Kernel) -> Kernel:
    """For Shape, Size and Rank: the same shape gives the very same array."""
    last: tuple[Any, Any] = (None, None)

    def kernel(value: Array) -> Array:
        nonlocal last
        if value.shape != last[0]:
            last = value.shape, measure(value)
        return last[1]

    return kernel


def while_inputs_repeat(compute: Kernel) -> Kernel:
    """For a pure node whose inputs are constants or come from the above."""
    last: tuple[Any, Any] = ((None,), None)

    def kernel(*inputs: Array) -> Any:
        nonlocal last
        if all(map(operator.is_, inputs, last[0])):
            return last[1]
        result = compute(*inputs)
        values = (*inputs, *(result if isinstance(result, list | tuple) else [result]))
        if all(value.size <= _MOST_ELEMENTS_KEPT for value in values):
            last = inputs, result
        return result

    return kernel
