"""StridedSlice, the op behind ``x[1:, ::2]``: how its inputs and masks spell an index, and what that index picks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape, Size
from tfsh.ops.arrays import fills, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.folding import static_list, static_sizes
from tfsh.ops.core.scatter import written_into
from tfsh.ops.core.shape_rules import same_shape, with_rank

# Bit i of a mask tells about part i of the index.
MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")
SLICE_ATTRS = {"T": type_attr(), "Index": type_attr(dtypes.INDICES), **dict.fromkeys(MASKS, Attr("int", 0))}
# Stands for a bound that only a run can tell.
_LATER: Any = "later"


def _index(op: Operation, begin: Sequence[int], end: Sequence[int], strides: Sequence[int]) -> tuple[Any, ...]:
    """The index as Python writes it. It always holds an ellipsis, so that indexing always gives an array."""
    begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask = [op.attrs[mask] for mask in MASKS]
    parts: list[Any] = []
    for place, (start, stop, step) in enumerate(zip(begin, end, strides, strict=True)):
        bit = 1 << place
        if bit & ellipsis_mask:
            parts.append(...)
        elif bit & new_axis_mask:
            parts.append(None)
        elif bit & shrink_axis_mask:
            parts.append(start)
        else:
            parts.append(slice(None if bit & begin_mask else start, None if bit & end_mask else stop, step))
    return tuple(parts) if ... in parts else (*parts, ...)


def sliced_shape(op: Operation, x: Tensor, shape: Shape) -> Shape:
    """The shape that the node's index picks from a tensor of this shape."""
    bounds = op.inputs[1:4]
    for each in bounds:
        with_rank(op, each, 1, "an index is one number or a slice; `gather(x, indices)` picks several entries")
    same_shape(op, *bounds)
    begin, end, strides = map(static_list, bounds)
    if strides is None or shape.dims is None:
        return UNKNOWN
    if begin is None or end is None:
        begin = end = [_LATER] * len(strides)
    sizes: list[Size] = []
    axis = 0
    for part in _for_each_axis(_index(op, begin, end, strides), x, shape):
        if part is None:
            sizes.append(1)
            continue
        if isinstance(part, slice):
            sizes.append(_length(part, shape.dims[axis]))
        else:
            _check_position(part, axis, x, shape)
        axis += 1
    return Shape(sizes)


def _for_each_axis(index: tuple[Any, ...], x: Tensor, shape: Shape) -> tuple[Any, ...]:
    """The index with its ellipsis written out as ``:, :``."""
    if index.count(...) > 1:
        message = "an index can hold only one `...`"
        raise TfshValueError("bad-argument", message, help="write `:` for each other axis that stays whole")
    named = len(index) - 1 - index.count(None)
    if named > len(shape):
        raise TfshValueError(
            "wrong-rank",
            f"this index names {named} ax{'i' if named == 1 else 'e'}s, and {x.label} has the shape {shape.text}",
            help="an index has one part for each axis, even in a list; `gather(x, [0, 2])` picks several rows",
        ).about(x, f"has rank {len(shape)}")
    place = index.index(...)
    return (*index[:place], *[slice(None, None, 1)] * (len(shape) - named), *index[place + 1 :])


def _length(part: slice, size: Size) -> Size:
    if part.step == 0:
        raise TfshValueError("bad-argument", "a slice's step cannot be 0", help="leave it out to take every element")
    if size is None or _LATER in (part.start, part.stop):
        return None
    return len(range(size)[part])


def _check_position(position: Any, axis: int, x: Tensor, shape: Shape) -> None:
    size = shape.as_list()[axis]
    if size is not None and position is not _LATER and not -size <= position < size:
        raise TfshValueError(
            "index-out-of-range",
            f"the index {position} is out of range for axis {axis} of {x.label}, whose shape is {shape.text}",
            help=f"counting starts at 0, so the last index is {size - 1}, or -1" if size else "that axis is empty",
        ).about(x, f"has the size {size} on axis {axis}")


def index_reader(op: Operation) -> Callable[[Array, Array, Array], tuple[Any, ...]]:
    """`_index` for a run. The bounds are seldom other than last time, so it remembers them."""
    last: list[Any] = [None, ()]

    def read(begin: Array, end: Array, strides: Array) -> tuple[Any, ...]:
        bounds = begin.tolist(), end.tolist(), strides.tolist()
        if bounds != last[0]:
            last[:] = bounds, _index(op, *bounds)
        return last[1]

    return read


def _bind_slice(xp: Namespace, op: Operation) -> Callable[..., Array]:
    read = index_reader(op)
    return lambda x, begin, end, strides: x[read(begin, end, strides)]


def masks_of(op: Operation) -> dict[str, Any]:
    return {mask: op.attrs[mask] for mask in MASKS}


def _slice_gradient(op: Operation, dy: Tensor) -> Tensor:
    sizes = shapes.shape(op.inputs[0], out_type=op.attrs["Index"])
    return build(STRIDED_SLICE_GRAD, sizes, *op.inputs[1:], dy, **masks_of(op))


STRIDED_SLICE = OpDef(
    "StridedSlice",
    "input: T, begin: Index, end: Index, strides: Index -> output: T",
    SLICE_ATTRS,
    summary="Picks a part of a tensor. Indexing with square brackets builds it.",
    shape=lambda op: sliced_shape(op, op.inputs[0], op.inputs[0].shape),
    bind=_bind_slice,
    gradient=(_slice_gradient, None, None, None),
    host_inputs=("begin", "end", "strides"),
    example="m = const [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]\nrun m[1, ::-1]",
)


def _unsliced(op: Operation) -> Shape:
    shape, dy = static_sizes(op.inputs[0]), op.inputs[4]
    part = sliced_shape(op, op.inputs[0], shape)
    if not part.fits(dy.shape):
        message = f"the slice has the shape {part.text}, and its gradient {dy.shape.text}"
        raise TfshValueError("shape-mismatch", message, help="a gradient has the shape of its tensor")
    return shape


def _bind_unslice(xp: Namespace, op: Operation) -> Callable[..., Array]:
    read = index_reader(op)
    return lambda shape, begin, end, strides, dy: written_into(
        xp.zeros(fills.checked_sizes(shape, dy), dy.dtype), read(begin, end, strides), dy
    )


STRIDED_SLICE_GRAD = OpDef(
    "StridedSliceGrad",
    "shape: Index, begin: Index, end: Index, strides: Index, dy: T -> output: T",
    SLICE_ATTRS,
    summary="Puts the gradient of a slice where the slice came from, with zeros elsewhere.",
    shape=_unsliced,
    bind=_bind_unslice,
    gradient=(*[None] * 4, lambda op, dy: build(STRIDED_SLICE, dy, *op.inputs[1:4], **masks_of(op))),
    host_inputs=("shape", "begin", "end", "strides"),
    example="x = const [1.0, 2.0, 3.0]\nrun gradients(x[1:], x)",
)
