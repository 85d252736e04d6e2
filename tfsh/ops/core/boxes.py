"""Scalars that hold a string, or a Python object as a handle."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray


def boxed(value: object) -> NDArray[Any]:
    """``box[()]`` gives the value back."""
    box = np.empty((), object)
    box[()] = value
    return box
