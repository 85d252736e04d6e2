"""Take a part of a tensor: with square brackets, or with `slice`."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import HERE, InvalidArgumentError, Replace, TfshError, TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import builds, function
from tfsh.graph.mentions import written
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import Array, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Dimension, Shape, Size
from tfsh.graph.structures import as_list
from tfsh.graph.wording import shown
from tfsh.ops.arrays import joins, padding, shapes, strided
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.folding import static_list, static_sizes
from tfsh.ops.core.packing import PACK
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import same_shape, with_rank
from tfsh.ops.core.sizes import rank_with_one_each
from tfsh.ops.core.sources import constant
from tfsh.ops.math import operators


@builds
def subscript(tensor: Tensor | Variable, key: Any) -> Tensor:
    """``tensor[key]``. The key holds numbers, scalar tensors, slices of either, `none` and the ellipsis."""
    x = convert(tensor)
    _refuse_pairs(x, key)
    masks = dict.fromkeys(strided.MASKS, 0)
    parts = []
    for place, part in enumerate(as_list(key)):
        bounds, marked = _encoded(x, part)
        parts.append(bounds)
        for mask in marked:
            masks[mask] |= 1 << place
    with name_scope("strided_slice") as scope:
        if not parts:
            begin = end = strides = constant([], dtypes.int32)
        else:
            begin, end, strides = [joins.stack(list(column)) for column in zip(*parts, strict=True)]
        if dtypes.int64 in (begin.dtype, end.dtype, strides.dtype):
            begin, end, strides = [casts.cast(each, dtypes.int64) for each in (begin, end, strides)]
        return build(strided.STRIDED_SLICE, x, begin, end, strides, name=scope, **masks)


def _refuse_pairs(x: Tensor, key: Any) -> None:
    """NumPy reads ``table[rows, columns]`` as one element for each pair."""
    if not isinstance(key, tuple) or len(key) < 2 or not all(map(_is_several_indices, key)):
        return
    names = [spelling(each) if isinstance(each, Tensor | Variable) else written(each) for each in key]
    code = f"gather_nd({spelling(x)}, stack([{', '.join(name or '...' for name in names)}], 1))"
    message = "a tensor takes no lists of indices, as a NumPy array does"
    error = TfshTypeError("bad-argument", message, help=f"to pick one element for each pair, write `{code}`")
    if all(name.isidentifier() for name in (spelling(x), *names)):
        error.suggest(Replace(HERE, code))
    raise error


def _is_several_indices(part: Any) -> bool:
    if isinstance(part, Tensor | Variable):
        return part.dtype.is_integer and part.shape.ndims == 1
    return isinstance(part, list | range) or (isinstance(part, np.ndarray) and part.ndim == 1)


def _encoded(x: Tensor, part: Any) -> tuple[tuple[Any, Any, Any], list[str]]:
    """One part of a key as its begin, end and stride, and the masks that mark it."""
    if part is None or part is ...:
        return (0, 0, 1), ["new_axis_mask" if part is None else "ellipsis_mask"]
    if isinstance(part, slice):
        written = zip((part.start, part.stop, part.step), (0, 0, 1), strict=True)
        begin, end, stride = (default if bound is None else _checked(x, bound) for bound, default in written)
        open_ends = {"begin_mask": part.start, "end_mask": part.stop}
        return (begin, end, stride), [mask for mask, bound in open_ends.items() if bound is None]
    position = _checked(x, part)
    return (position, position + 1, 1), ["shrink_axis_mask"]


def _checked(x: Tensor, index: Any) -> Any:
    if isinstance(index, int | np.integer | Dimension):
        return index
    if isinstance(index, Tensor | Variable):
        if index.dtype.base_dtype in dtypes.INDICES and not index.shape.ndims:
            return index
        kind, rank, given = index.dtype.numpy.kind, index.shape.ndims, f"{index.label}, which is {index.type_text}"
        raise _bad_index(x, kind, rank, given, spelling(index)).about(index, f"is {index.type_text}")
    if isinstance(index, np.ndarray):
        if index.dtype.kind == "i" and index.ndim == 0:
            return index
        raise _bad_index(x, index.dtype.kind, index.ndim, "an array", "indices")
    if isinstance(index, list | tuple | range):
        raise _bad_index(x, "i", 1, "a list", "indices")
    raise _bad_index(x, "f", 0, shown(index), "")


def _bad_index(x: Tensor, kind: str, rank: int | None, given: str, index: str) -> TfshError:
    if kind == "b":
        advice = f"to keep the elements where a mask is true, write `gather_nd({spelling(x)}, where({index}))`"
    elif rank:
        advice = f"to pick several rows, write `gather({spelling(x)}, {index})`"
    else:
        advice = f"write `cast({index}, i32)`" if index else "use a whole number: `/` gives a float, and `//` does not"
    message = f"a tensor's index is a whole number, a slice or `none`, not {given}"
    return TfshTypeError("bad-argument", message, help=advice)


def _slice_shape(op: Operation) -> Shape:
    x, begin, size = op.inputs
    for each in (begin, size):
        with_rank(op, each, 1, "`begin` and `size` are lists, with one number for each axis")
    (count,) = same_shape(op, begin, size).dims or (None,)
    rank = rank_with_one_each(op, x, begin, count, "a start and a size")
    starts, lengths = static_sizes(begin), static_list(size)
    if rank is None:
        return UNKNOWN
    if lengths is None:
        return static_sizes(size).merge(Shape.of_rank(rank)) or UNKNOWN
    axes = zip(with_rank(op, x, rank), starts.dims or [None] * rank, lengths, strict=True)
    return Shape(_slice_length(x, *each) for each in axes)


def _slice_length(x: Tensor, whole: Size, start: Size, length: int) -> Size:
    if length == -1:
        if whole is None or start is None:
            return None
        if start <= whole:
            return whole - start
    if length < 0:
        raise TfshValueError(
            "index-out-of-range",
            f"a slice of {x.label}, whose shape is {x.shape.text}, cannot start at {start} and have the size {length}",
            help="start inside the tensor, and give a size of 0 or more, or -1 for all the rest",
        ).about(x, f"is {x.shape.text}")
    return length


def _slice_kernel(xp: Namespace, x: Array, begin: Array, size: Array) -> Array:
    index = []
    for axis, (start, length, whole) in enumerate(zip(begin.tolist(), size.tolist(), x.shape, strict=True)):
        stop = whole if length == -1 else start + length
        if not 0 <= start <= stop <= whole:
            raise InvalidArgumentError(
                "index-out-of-range",
                f"a slice from {start} of the size {length} does not fit axis {axis} of the shape {list(x.shape)}",
                help="`size` counts elements and is no end; -1 takes all the rest",
            )
        index.append(slice(start, stop))
    return x[(*index, ...)]


def _slice_gradient(op: Operation, dy: Tensor) -> Tensor:
    """Pad the gradient with zeros, back to the shape of the whole."""
    x, begin, dtype = op.inputs[0], op.inputs[1], op.attrs["Index"]
    starts, whole, part = static_list(begin), x.shape.sizes, op.outputs[0].shape.sizes
    if starts is not None and whole is not None and part is not None:
        pairs = [(start, size - start - length) for start, size, length in zip(starts, whole, part, strict=True)]
        return padding.pad(dy, np.array(pairs, np.int32).reshape(-1, 2))
    left_out = operators.binary("-", *(shapes.shape(each, out_type=dtype) for each in (x, dy)))
    return padding.pad(dy, build(PACK, [begin, left_out - begin], axis=1))


SLICE = OpDef(
    "Slice",
    "input: T, begin: Index, size: Index -> output: T",
    {"T": type_attr(), "Index": type_attr(dtypes.INDICES)},
    summary="Takes a block of a given size out of a tensor.",
    shape=_slice_shape,
    kernel=_slice_kernel,
    gradient=(_slice_gradient, None, None),
    host_inputs=("begin", "size"),
    example="run slice([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], [0, 1], [-1, 2])",
)


@function("slice", example=SLICE.example)
def slice_(input_: Any, begin: Any, size: Any, name: str | None = None) -> Tensor:
    """The block that starts at begin[i] on axis i and has size[i] elements there. A size of -1 takes the rest."""
    return build(SLICE, input_, begin, size, name=name)
