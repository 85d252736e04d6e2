"""Put a border around a tensor: one value, or a mirror image of its edges."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import fills, indexing, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.folding import static_list
from tfsh.ops.core.packing import PACK
from tfsh.ops.core.scatter import scatter_add, written_into
from tfsh.ops.core.shape_rules import with_rank
from tfsh.ops.core.sizes import INDEX_TYPE, rank_with_one_each, total

_MODES = ("REFLECT", "SYMMETRIC")
_HOW_TO_WRITE = "give one [before, after] pair for each axis: [[1, 1]] for a vector, [[1, 1], [2, 2]] for a matrix"


def _padded(op: Operation, sign: int = 1) -> Shape:
    x, paddings = op.inputs[:2]
    length, width = with_rank(op, paddings, 2, _HOW_TO_WRITE)
    if width not in (None, 2):
        message = f"paddings come in pairs, and {paddings.label} has the shape {paddings.shape.text}"
        raise TfshValueError("bad-shape", message, help=_HOW_TO_WRITE).about(paddings, f"has {width} columns")
    rank, pairs = rank_with_one_each(op, x, paddings, length, "one pair"), static_list(paddings)
    if rank is None or pairs is None:
        return Shape.of_rank(rank)
    sizes = [total(size, sign * sum(pair)) for size, pair in zip(with_rank(op, x, rank), pairs, strict=True)]
    if any(min(*pair, size or 0) < 0 for pair, size in zip(pairs, sizes, strict=True)):
        message = f"{pairs} cannot be the borders of {x.label}, because a size cannot be negative"
        raise TfshValueError("bad-shape", message, help="pad only adds; to cut edges off, slice: `x[1:-1]`")
    return Shape(sizes)


def _pad_kernel(xp: Namespace, x: Array, paddings: Array, value: Array = None) -> Array:
    if value is not None and value.ndim:
        message = f"constant_values is one value, and this has the shape {list(value.shape)}"
        raise InvalidArgumentError("wrong-rank", message, help="leave out the square brackets")
    pairs = paddings.tolist()
    sizes = [size + sum(pair) for size, pair in zip(x.shape, pairs, strict=True)]
    limits.check_array(sizes, x.dtype.itemsize)
    if not pairs:
        return x
    # CuPy's own `pad` cannot take the border's value from the device.
    middle = tuple(slice(before, before + size) for size, (before, _) in zip(x.shape, pairs, strict=True))
    return written_into(xp.full(sizes, fills.nothing(x) if value is None else value, x.dtype), middle, x)


def _pad_gradient(op: Operation, dy: Tensor) -> Tensor:
    x, paddings = op.inputs[:2]
    pairs, dtype = static_list(paddings), paddings.dtype.base_dtype
    begin = indexing.subscript(paddings, (..., 0)) if pairs is None else np.array([a for a, _ in pairs], dtype.numpy)
    return indexing.slice_(dy, begin, shapes.shape(x, out_type=dtype))


PAD = OpDef(
    "Pad",
    "input: T, paddings: Tpaddings -> output: T",
    {"T": type_attr(), "Tpaddings": INDEX_TYPE},
    summary="Puts a border of zeros around its input.",
    shape=_padded,
    kernel=_pad_kernel,
    gradient=(_pad_gradient, None),
    host_inputs=("paddings",),
    example="run pad([[1.0, 2.0], [3.0, 4.0]], [[1, 0], [0, 2]])",
)

PAD_WITH_VALUE = OpDef(
    "PadV2",
    "input: T, paddings: Tpaddings, constant_values: T -> output: T",
    {"T": type_attr(), "Tpaddings": INDEX_TYPE},
    summary="Puts a border of one value around its input.",
    shape=_padded,
    kernel=_pad_kernel,
    gradient=(_pad_gradient, None, None),
    host_inputs=("paddings",),
    example="run pad([1.0, 2.0], [[1, 2]], constant_values=9.0)",
)


def _mirrored(size: int, pair: list[int], mode: str) -> np.ndarray[Any, Any]:
    """For each place on a padded axis, the place that it copies."""
    most = size - (mode == "REFLECT")
    if max(pair) > most:
        raise InvalidArgumentError(
            "bad-argument",
            f"an axis of size {size} is too short to mirror {max(pair)} elements in the mode {mode}",
            help="a border is at most as wide as the axis with SYMMETRIC, and one less with REFLECT",
        )
    return np.pad(np.arange(size), pair, "reflect" if mode == "REFLECT" else "symmetric")


def _mirror_kernel(xp: Namespace, x: Array, paddings: Array, *, mode: str) -> Array:
    for axis, pair in enumerate(paddings.tolist()):
        x = xp.take(x, xp.asarray(_mirrored(x.shape[axis], pair, mode)), axis=axis)
    return x


def _fold_kernel(xp: Namespace, dy: Array, paddings: Array, *, mode: str) -> Array:
    for axis, pair in enumerate(paddings.tolist()):
        size = dy.shape[axis] - sum(pair)
        sums = scatter_add(xp, size, xp.asarray(_mirrored(size, pair, mode)), xp.moveaxis(dy, axis, 0))
        dy = xp.moveaxis(sums, 0, axis)
    return dy


def _mirror_gradient(op: Operation, dy: Tensor) -> Tensor:
    twin = MIRROR_PAD_GRAD if op.op_def is MIRROR_PAD else MIRROR_PAD
    return build(twin, dy, op.inputs[1], mode=op.attrs["mode"])


MIRROR_PAD = OpDef(
    "MirrorPad",
    "input: T, paddings: Tpaddings -> output: T",
    {"T": type_attr(), "Tpaddings": INDEX_TYPE, "mode": Attr("string", allowed=_MODES)},
    summary="Puts a mirror image of its input's edges around it.",
    shape=_padded,
    kernel=_mirror_kernel,
    gradient=(_mirror_gradient, None),
    host_inputs=("paddings",),
    example='run pad([1.0, 2.0, 3.0], [[2, 1]], "REFLECT")',
)

MIRROR_PAD_GRAD = OpDef(
    "MirrorPadGrad",
    "input: T, paddings: Tpaddings -> output: T",
    MIRROR_PAD.attrs,
    summary="Folds a mirrored border back, adding each element to the one that it copied.",
    shape=lambda op: _padded(op, -1),
    kernel=_fold_kernel,
    gradient=(_mirror_gradient, None),
    host_inputs=("paddings",),
    example='x = const [1.0, 2.0, 3.0]\nrun gradients(pad(x, [[2, 1]], "REFLECT"), x)',
)


@function("pad", example=PAD.example)
def pad(
    tensor: Any, paddings: Any, mode: str = "CONSTANT", name: str | None = None, constant_values: Any = 0
) -> Tensor:
    """The tensor with a border. paddings[i] says how many elements go [before, after] it along axis i.

    The border holds `constant_values`, or mirrors the tensor: the mode "SYMMETRIC" repeats the
    outermost element, and "REFLECT" does not.
    """
    mode = str(mode).upper()
    if mode in _MODES:
        result = build(MIRROR_PAD, tensor, paddings, mode=mode, name=name)
    elif mode != "CONSTANT":
        advice = 'use "CONSTANT", "REFLECT" or "SYMMETRIC"; a value for the border goes in `constant_values=`'
        raise TfshValueError("bad-argument", f"pad has no mode {mode!r}", help=advice)
    elif isinstance(constant_values, Tensor | Variable) or not np.array_equal(constant_values, 0):
        result = build(PAD_WITH_VALUE, tensor, paddings, constant_values, name=name)
    else:
        result = build(PAD, tensor, paddings, name=name)
    _keep_known_sizes(result)
    return result


def _keep_known_sizes(result: Tensor) -> None:
    """Where only some of the pairs are constants, the sizes of their axes are still known."""
    x, paddings = result.op.inputs[:2]
    if paddings.op.kind is PACK and paddings.op.attrs["axis"] == 0 and x.shape.dims is not None:
        pairs = [static_list(pair) for pair in paddings.op.inputs]
        result.set_shape([pair and total(size, *pair) for size, pair in zip(x.shape.dims, pairs, strict=True)])
