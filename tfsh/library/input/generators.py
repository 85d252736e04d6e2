"""What stands behind `Dataset.from_generator`: the program's own code, called while the graph runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshError, UnknownError
from tfsh.graph import dtypes
from tfsh.graph.opdef import Array
from tfsh.graph.shapes import Shape
from tfsh.graph.wording import shown
from tfsh.library.input.elements import ElementLayout, leaves_like
from tfsh.ops.core.boxes import boxed
from tfsh.ops.core.literals import to_strings
from tfsh.ops.input import streams
from tfsh.ops.input.handles import Element, Host, Stream
from tfsh.ops.input.recipes import Recipe


class Generator:
    """A function from one unused element and the values of `args` to a dataset, for a FlatMapDataset node."""

    name = "from_generator"

    def __init__(self, generator: Callable[..., Any], layout: ElementLayout) -> None:
        self._generator = generator
        self._layout = layout

    def bind(self, session: Host) -> Callable[..., Element]:
        return lambda _, *args: [boxed(Recipe(lambda fuse: streams.unbroken(self._elements(args))))]

    def _items(self, args: Element) -> Iterator[Any]:
        try:
            yield from self._generator(*[each.copy() if each.ndim else each[()] for each in args])
        except TfshError:
            raise
        except Exception as fault:
            kind = InvalidArgumentError if isinstance(fault, TypeError | ValueError) else UnknownError
            message = f"the generator of this dataset failed with {type(fault).__name__}: {fault}"
            raise kind("host-error", message, help="try it by itself, in a `for` loop") from fault

    def _elements(self, args: Element) -> Stream:
        layout = self._layout
        types = layout.types
        for item in self._items(args):
            try:
                values = list(map(_as_array, leaves_like(layout.nested, item), types))
            except (TypeError, ValueError, OverflowError):
                values = []
            if not values or not all(map(Shape.fits, layout.shapes, (Shape(each.shape) for each in values))):
                message = f"the generator gave {shown(item)}, and the dataset holds {layout.text}"
                raise InvalidArgumentError(
                    "structure-mismatch", message, help="check `output_types` and `output_shapes`"
                )
            yield values

    def __repr__(self) -> str:
        return "<generator>"


def _as_array(value: Any, dtype: dtypes.DType) -> Array:
    """A copy, since a generator may fill the same array again and again."""
    array = np.array(value, dtype.numpy)
    if dtype is not dtypes.string:
        return array if array.ndim else array[()]
    if (strings := to_strings(array)) is None:
        raise TypeError
    return strings
