"""What a tensor array is during a run: numbered places, each of which is written once."""

from __future__ import annotations

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, TfshError
from tfsh.graph.dtypes import DType
from tfsh.graph.opdef import Array
from tfsh.graph.shapes import Shape


def misuse(message: str, help: str) -> TfshError:
    return InvalidArgumentError("bad-tensor-array", message, help=help)


class Places:
    def __init__(self, size: int, dtype: DType, element_shape: Shape, grows: bool, clears: bool, alike: bool) -> None:
        if size < 0:
            raise misuse(f"a tensor array cannot have {size} places", "start from `size=0` with `dynamic_size=true`")
        self.size = size
        self.dtype = dtype
        self.element_shape = element_shape
        self.grows = grows  # a write past the end adds places
        self.clears = clears  # a read frees its place
        self.alike = alike  # all elements have one shape
        self.items: dict[int, Array] = {}
        self.shapes: dict[int, tuple[int, ...]] = {}  # of all that was ever written
        self.gradients: dict[str, GradientPlaces] = {}

    def write(self, index: int, value: Array) -> None:
        if self.grows and index >= self.size:
            self.size = index + 1
        if not 0 <= index < self.size:
            raise self._no_place(index)
        if index in self.shapes:
            message = f"place {index} of a tensor array is written twice"
            raise misuse(message, "each place takes one value, so write to a new one in each turn")
        if value.shape != self.element_shape.dims or value.dtype != self.dtype.numpy:
            self._admit(value)
        self.items[index], self.shapes[index] = value, value.shape

    def _admit(self, value: Array) -> None:
        shape = Shape(value.shape)
        if value.dtype != self.dtype.numpy or not shape.fits(self.element_shape):
            held = f"{self.dtype.short}{self.element_shape.text}"
            message = f"a tensor array holds {held}, and is given {value.dtype}{shape.text}"
            raise misuse(message, "for elements of different shapes, make it with `infer_shape=false`")
        if self.alike:
            self.element_shape = shape

    def read(self, index: int) -> Array:
        if index in self.items:
            return self.items.pop(index) if self.clears else self.items[index]
        if not 0 <= index < self.size:
            raise self._no_place(index)
        if index in self.shapes:
            message = f"place {index} of a tensor array is read twice, and the first read emptied it"
            raise misuse(message, "make the array with `clear_after_read=false`")
        return self.zeros(index)

    def zeros(self, index: int) -> Array:
        sizes = self.shapes.get(index, self.element_shape.sizes)
        if sizes is None:
            message = f"place {index} of a tensor array is read before it is written"
            raise misuse(message, "`write` gives a new array, so keep that: `items = items.write(i, x)`")
        limits.check_array(sizes, self.dtype.numpy.itemsize)
        return np.full(sizes, b"" if self.dtype.numpy.kind == "O" else 0, self.dtype.numpy)

    def _no_place(self, index: int) -> TfshError:
        message = f"a tensor array of size {self.size} has no place {index}"
        return misuse(message, "places count from 0; to let writes add more, make it with `dynamic_size=true`")

    def gradient(self, source: str) -> GradientPlaces:
        """Each call of `gradients` collects its own."""
        if source not in self.gradients:
            self.gradients[source] = GradientPlaces(self)
        return self.gradients[source]

    def __repr__(self) -> str:
        return "<tensor array>"


class GradientPlaces(Places):
    """The gradient of each place of another array. It adds up what is written, and has zeros where nothing was."""

    def __init__(self, forward: Places) -> None:
        super().__init__(forward.size, forward.dtype, forward.element_shape, grows=False, clears=False, alike=False)
        self.shapes = forward.shapes

    def write(self, index: int, value: Array) -> None:
        self.items[index] = self.items[index] + value if index in self.items else value

    def read(self, index: int) -> Array:
        return self.items[index] if index in self.items else self.zeros(index)
