"""Whether an array from a file kept its values when it was given another dtype."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfsh.errors import Diagnostic, TfshValueError, warning


def check_conversion(before: NDArray[Any], after: NDArray[Any], name: str, warn: Callable[[Diagnostic], None]) -> None:
    """A float may round a number. Any other change is an error: 2.5 or 300 as a uint8, 1e60 as a float32."""
    kind = after.dtype.kind
    if kind == "O" or before.dtype == after.dtype:
        return
    with np.errstate(all="ignore"):
        if kind in "SU":
            lost = after != before.astype(kind)
        elif kind == "f":
            lost = np.isinf(after) & np.isfinite(before.astype(float, copy=False))
        elif before.dtype.kind in "SU":
            # NumPy refuses text that is no integer of the dtype, but takes any text for true.
            lost = (kind == "b") & ~np.isin(before.astype(str), ["1", "true", "True"])
        else:
            # Comparing as floats misses a large integer's last digits, and converting back misses its sign.
            lost = (after != before) | (after.astype(before.dtype) != before)
            if before.dtype.kind == "f" and kind != "b":
                lost |= before >= np.float64(np.iinfo(after.dtype).max + 1)
        if lost.any():
            raise TfshValueError(
                "dtype-mismatch",
                f"{name} holds {_first(before, lost)}, which does not fit {after.dtype}",
                help="leave out `dtype=`; to cut the values on purpose, convert the result with astype",
            )
        if kind == "f" and before.dtype.kind in "iu" and (rounded := after.astype(before.dtype) != before).any():
            message = f"{name}: {after.dtype} rounds {_first(before, rounded)}"
            warn(warning("rounded-integer", message, help="to keep every digit, leave out `dtype=`"))


def _first(array: NDArray[Any], where: NDArray[Any]) -> str:
    index = [int(at) for at in np.argwhere(where)[0]]
    return repr(array[tuple(index)].item())[:40] + (f" at {index}" if index else "")
