"""The arguments of a dataset's transformations as tensors, with TensorFlow's nodes and names."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.shapes import SCALAR, UNKNOWN, Shape, as_shape
from tfsh.graph.wording import shown
from tfsh.library.input.elements import ElementLayout, leaves_like
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_sizes
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.math import logic
from tfsh.ops.random.seeds import SEED_LIMIT, seed_attrs


def whole(value: Any, name: str, dtype: DType = dtypes.int64) -> Tensor:
    """A count or a size."""
    is_node = isinstance(value, Tensor | Variable)
    if not (value.shape.fits(SCALAR) if is_node else hasattr(value, "__index__") and not np.ndim(value)):
        message = f"`{name}` is one whole number, not {shown(value)}"
        raise TfshTypeError("bad-argument", message, help="divide with //, or convert it with `int(...)`")
    return convert(value, name, dtype)


def seeds(seed: Any) -> tuple[Tensor, Tensor]:
    """Two zeros ask for a new order each time, so a seed of 0 becomes another."""
    is_node = isinstance(seed, Tensor | Variable)
    first, second = seed_attrs(1 if is_node else seed).values()
    if not (first or second):
        return whole(0, "seed"), whole(0, "seed2")
    one = whole(first, "seed")
    with name_scope("seed2") as scope:
        other = convert(seed if is_node else second, dtype=dtypes.int64)
        are_zero = logic.logical_and(logic.equal(one, 0), logic.equal(other, 0))
        return one, logic.where(are_zero, convert(SEED_LIMIT, dtype=dtypes.int64), other, name=scope)


def padded_shapes(layout: ElementLayout, given: Any) -> tuple[list[Tensor], list[Shape]]:
    """For each component its sizes, with -1 for the longest, and the static shape that results."""
    tensors, shapes = [], []
    for own, wanted in zip(layout.shapes, leaves_like(layout.nested, given), strict=True):
        if isinstance(wanted, Tensor):
            tensor, shape = convert(wanted, dtype=dtypes.int64), static_sizes(wanted)
        else:
            if isinstance(wanted, list | tuple):
                wanted = [None if size == -1 else size for size in wanted]
            shape = as_shape(wanted)
            tensor = convert(np.array([-1 if size is None else size for size in shape.as_list()], np.int64))
        pairs = zip(own.dims or (), shape.dims or (), strict=False)
        is_too_long = any(most is not None and (size or 0) > most for size, most in pairs)
        if is_too_long or not own.fits(Shape.of_rank(shape.ndims)):
            message = f"elements of the shape {own.text} cannot be padded to {shape.text}"
            advice = "give a size or `none` for each axis of one element: `[none]` for a vector, and `[]` for a number"
            raise TfshValueError("shape-mismatch", message, help=advice)
        tensors.append(tensor)
        shapes.append(shape)
    return tensors, shapes


def padding_values(layout: ElementLayout, given: Any) -> list[Tensor]:
    zeros = ["" if dtype is dtypes.string else dtype.numpy.type(0) for dtype in layout.types]
    values = zeros if given is None else leaves_like(layout.nested, given)
    tensors = [convert(value, "padding_value", dtype) for value, dtype in zip(values, layout.types, strict=True)]
    for tensor in tensors:
        if not tensor.shape.fits(SCALAR):
            message = f"a padding value is one value, and {tensor.label} is {tensor.type_text}"
            raise TfshValueError("wrong-rank", message, help="leave out the square brackets")
    return tensors


def common_shape(first: Shape, second: Shape) -> Shape:
    """What holds for both."""
    if first.dims is None or second.dims is None or first.ndims != second.ndims:
        return UNKNOWN
    return Shape(a if a == b else None for a, b in zip(first.dims, second.dims, strict=True))
