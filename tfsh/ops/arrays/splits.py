"""Cut one tensor into several, which undoes a join."""

from __future__ import annotations

import functools
from itertools import accumulate, pairwise
from typing import Any

from tfsh.errors import InvalidArgumentError, TfshError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape, Size
from tfsh.ops.arrays import joins
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.packing import UNPACK, pieces
from tfsh.ops.core.shape_rules import checked_axis, with_rank_at_least
from tfsh.ops.core.sizes import replaced, static_number


@function("unstack", example=UNPACK.example)
def unstack(value: Any, num: int | None = None, axis: int = 0, name: str | None = "unstack") -> list[Tensor]:
    """A list with one tensor for each entry along `axis`: a matrix gives its rows. It undoes `stack`."""
    if num is None:
        value = convert(value)
        dims = value.shape.dims
        num = None if dims is None else dims[checked_axis(axis, len(dims), value)]
        if num is None:
            raise TfshValueError(
                "needs-a-value",
                f"the number of pieces must be known now, and axis {axis} of {value.shape.text} has no known size",
                help=f"say how many, as in `unstack({spelling(value)}, num=3)`, or choose another axis",
            ).about(value, f"is {value.type_text}")
    return build(UNPACK, value, num=num, axis=axis, name=name)


def _split_axis(op: Operation, x: Tensor, axis_input: Tensor) -> int | None:
    axis, rank = static_number(op, axis_input, "the axis"), x.shape.ndims
    return None if axis is None or rank is None else checked_axis(axis, rank, x)


def _split_evenly(op: Operation) -> list[Shape]:
    (axis_input, x), count = op.inputs, op.attrs["num_split"]
    axis, dims = _split_axis(op, x, axis_input), x.shape.dims
    if axis is None or dims is None:
        return pieces(Shape.of_rank(x.shape.ndims), count)
    size = dims[axis]
    if size is not None and size % count:
        raise TfshValueError(
            "shape-mismatch",
            f"cannot split axis {axis} of {x.shape.text} into {count} equal parts",
            help=f"use a number that divides {size}, or list the sizes, as in [{size // 2}, {size - size // 2}]",
        ).about(x, f"has the size {size} on axis {axis}")
    return pieces(Shape(replaced(dims, axis, size and size // count)), count)


def _split_by_sizes(op: Operation) -> list[Shape]:
    (x, sizes_input, axis_input), count = op.inputs, op.attrs["num_split"]
    axis, sizes = _split_axis(op, x, axis_input), static_value(sizes_input)
    dims = with_rank_at_least(op, x, 1, "a scalar cannot be split")
    if axis is None or dims is None:
        return pieces(Shape.of_rank(x.shape.ndims), count)
    if sizes is None:
        return pieces(Shape(replaced(dims, axis, None)), count)
    if sizes.size != count:
        message = f"{sizes.size} sizes cannot describe {count} pieces"
        raise TfshValueError("bad-argument", message, help="leave out `num`").about(sizes_input, "lists the sizes")
    return [Shape(replaced(dims, axis, size)) for size in _piece_sizes(x, axis, sizes.ravel().tolist())]


def _piece_sizes(x: Tensor, axis: int, sizes: list[int]) -> list[Size]:
    whole = x.shape.as_list()[axis]
    stated = sum(size for size in sizes if size != -1)
    wrong_sum = whole is not None and (stated > whole if -1 in sizes else stated != whole)
    if wrong_sum or sizes.count(-1) > 1 or min(sizes) < -1:
        raise TfshValueError(
            "shape-mismatch",
            f"cannot split axis {axis} of {x.shape.text} into pieces of the sizes {sizes}",
            help="list the pieces' sizes, not the places to cut: they add up to the whole, and one -1 takes the rest",
        ).about(x, f"is {x.shape.text}")
    rest = None if whole is None else whole - stated
    return [rest if size == -1 else size for size in sizes]


@functools.lru_cache(256)
def _cuts(whole: int, sizes: tuple[int, ...], axis: int) -> list[tuple[slice, ...]]:
    """The index of each piece. A recurrent cell asks for the same ones in every turn."""
    ends = accumulate((whole - sum(sizes) - 1 if size == -1 else size for size in sizes), initial=0)
    return [(*[slice(None)] * axis, slice(*pair)) for pair in pairwise(ends)]


def _split_kernel(xp: Namespace, axis: Array, x: Array, *, num_split: int) -> list[Array]:
    along = int(axis) % x.ndim
    whole = x.shape[along]
    return [x[cut] for cut in _cuts(whole, (whole // num_split,) * num_split, along)]


def _split_by_sizes_kernel(xp: Namespace, x: Array, sizes: Array, axis: Array) -> list[Array]:
    if sizes.ndim != 1:
        message = f"the sizes of the pieces are a list, and these have the shape {list(sizes.shape)}"
        raise InvalidArgumentError("wrong-rank", message, help="use one pair of square brackets, as in [2, 3]")
    along = int(axis) % x.ndim
    return [x[cut] for cut in _cuts(x.shape[along], tuple(sizes.tolist()), along)]


def _split_gradient(op: Operation, *dy: Tensor) -> Tensor:
    return joins.concat(list(dy), op.inputs[0 if op.kind is SPLIT else 2])


SPLIT = OpDef(
    "Split",
    "split_dim: int32, value: T -> output: num_split * T",
    {"num_split": Attr("int", minimum=1), "T": type_attr()},
    summary="Cuts a tensor into equal parts along one axis.",
    shape=_split_evenly,
    kernel=_split_kernel,
    gradient=(None, _split_gradient),
    host_inputs=("split_dim",),
    example="left, right = split([[1.0, 2.0, 3.0, 4.0]], 2, axis=1)\nrun left, right",
)

SPLIT_V = OpDef(
    "SplitV",
    "value: T, size_splits: Tlen, split_dim: int32 -> output: num_split * T",
    {"num_split": Attr("int", minimum=1), "T": type_attr(), "Tlen": type_attr(dtypes.INDICES, dtypes.int64)},
    summary="Cuts a tensor into parts of given sizes along one axis.",
    shape=_split_by_sizes,
    kernel=_split_by_sizes_kernel,
    gradient=(_split_gradient, None, None),
    host_inputs=("size_splits", "split_dim"),
    example="run split([1.0, 2.0, 3.0, 4.0, 5.0], [2, 3])",
)


@function("split", example=SPLIT.example)
def split(
    value: Any, num_or_size_splits: Any, axis: Any = 0, num: int | None = None, name: str | None = "split"
) -> list[Tensor]:
    """A list of pieces along `axis`: this many equal ones, or one for each size listed. It undoes `concat`."""
    sizes = convert(num_or_size_splits)
    if sizes.shape.ndims == 0 and sizes.dtype.is_integer:
        try:
            return build(SPLIT, axis, value, num_split=num_or_size_splits, name=name)
        except TfshError as error:
            if isinstance(value, int):  # the order of the arguments before TensorFlow 1.0
                error.help = f"the tensor comes first and the axis last: `split(x, {num_or_size_splits}, {value})`"
            raise
    if num is None:
        num = sizes.shape.dims[0] if sizes.shape.dims else None
    if num is None:
        raise TfshValueError(
            "needs-a-value",
            f"the number of pieces must be known now, and {sizes.label} does not tell it",
            help="pass a whole number or a list of sizes, or say how many with `num=`",
        ).about(sizes, f"is {sizes.type_text}")
    return build(SPLIT_V, value, sizes, axis, num_split=num, name=name)
