"""The value that a Const node holds."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.graph.dtypes import DType


class Literal:
    """A dtype, sizes, and the elements that the program listed.

    As in a TensorProto, the last listed element fills the rest, so ``const 0 f32[1000, 1000]``
    stores one number until a run needs the array.
    """

    __slots__ = ("_array", "dtype", "listed", "sizes")

    def __init__(self, dtype: DType, sizes: tuple[int, ...], listed: np.ndarray[Any, Any]) -> None:
        """`listed` must be the literal's own array, in any shape. Strings are `bytes` in an object array."""
        listed.setflags(write=False)
        self.dtype = dtype
        self.sizes = sizes
        self.listed = listed
        self._array = listed if listed.shape == sizes else None

    @property
    def array(self) -> np.ndarray[Any, Any]:
        """The whole value. It is read-only."""
        if self._array is None:
            self._array = self._filled().reshape(self.sizes)
            self._array.setflags(write=False)
        return self._array

    def _filled(self) -> np.ndarray[Any, Any]:
        listed, count = self.listed.ravel(), math.prod(self.sizes)
        if listed.size == count:
            return listed
        limits.check_array(self.sizes, self.dtype.numpy.itemsize)
        filled = np.empty(count, self.dtype.numpy)
        filled[: listed.size] = listed
        nothing = b"" if self.dtype.numpy.kind == "O" else 0
        filled[listed.size :] = listed[-1:] if listed.size else nothing
        return filled
