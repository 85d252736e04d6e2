"""The matrix product, of two matrices or of two stacks of them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tfsh.errors import Replace, TfshError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape, Size
from tfsh.ops.core import pieces
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import broadcast_size
from tfsh.ops.math import unbroadcast

_OFF = Attr("bool", False)


def _transposed(op: Operation) -> tuple[bool, bool]:
    """Whether the node flips each of its factors first."""
    attrs = op.attrs
    return (attrs["adj_x"], attrs["adj_y"]) if "adj_x" in attrs else (attrs["transpose_a"], attrs["transpose_b"])


def _last_two(tensor: Tensor, transposed: bool) -> tuple[Size, Size]:
    rows, columns = (tensor.shape.dims or (None, None))[-2:]
    return (columns, rows) if transposed else (rows, columns)


def _product_sizes(op: Operation) -> tuple[Size, Size]:
    a, b = op.inputs
    flip_a, flip_b = _transposed(op)
    (rows, inner_a), (inner_b, columns) = _last_two(a, flip_a), _last_two(b, flip_b)
    if inner_a != inner_b and inner_a is not None and inner_b is not None:
        raise _inner_sizes_differ(a, b, flip_a, flip_b)
    return rows, columns


def _inner_sizes_differ(a: Tensor, b: Tensor, flip_a: bool, flip_b: bool) -> TfshError:
    (rows, inner_a), (inner_b, columns) = _last_two(a, flip_a), _last_two(b, flip_b)
    needed = (columns, inner_a) if flip_b else (inner_a, columns)
    advice = f"the inner sizes must agree, so give {b.label} the shape {Shape((*b.shape.as_list()[:-2], *needed)).text}"
    if a.shape.ndims == b.shape.ndims == 2 and not (flip_a or flip_b):
        if columns == inner_a:
            advice += f", or write `{spelling(a)} @ transpose({spelling(b)})`"
        elif columns == rows and rows is not None:
            advice += f", or swap the two: `{spelling(b)} @ {spelling(a)}`"
    left, right = (f"{x.shape.text}{' transposed' * flip}" for x, flip in ((a, flip_a), (b, flip_b)))
    error = TfshValueError("matmul-sizes", f"cannot multiply {left} by {right}", help=advice)
    if b.shape.ndims == 2 and columns == inner_a and not flip_b and a is not b:
        error.suggest(Replace(b, "transpose({})"))
    error.about(a, f"has {inner_a} {'row' if flip_a else 'column'}{'s' * (inner_a != 1)}")
    return error.about(b, f"has {inner_b} {'column' if flip_b else 'row'}{'s' * (inner_b != 1)}")


def _check_factors(op: Operation, most_axes: int | None) -> None:
    for tensor, (kind, index) in zip(op.inputs, (("row", "none, :"), ("column", ":, none")), strict=True):
        rank = tensor.shape.ndims
        if rank is None or 2 <= rank <= (most_axes or rank):
            continue
        name = spelling(tensor)
        if rank == 0:
            advice = "to scale by a number, use `*`"
        elif rank == 1:
            advice = f"a vector is not a matrix; make it a {kind}: `{name}[{index}]`"
        else:
            advice = f"make one row of each example first: `layers.flatten({name})`; or use `tensordot(a, b, 1)`"
        message = f"a matrix product needs two matrices, and {tensor.label} has the shape {tensor.shape.text}"
        error = TfshValueError("wrong-rank", message, help=advice).about(tensor, f"has rank {rank}, not 2")
        raise error.suggest(Replace(tensor, f"{{}}[{index}]")) if rank == 1 else error


def _matmul_shape(op: Operation) -> Shape:
    _check_factors(op, most_axes=2)
    return Shape(_product_sizes(op))


def stack_sizes(op: Operation, a: Tensor, b: Tensor) -> tuple[Size, ...] | None:
    """The sizes in front of the last two, which two stacks of matrices must share."""
    left, right = (Shape(None if x.shape.dims is None else x.shape.dims[:-2]) for x in (a, b))
    merged = left.merge(right)
    if merged is None:
        error = TfshValueError(
            "shape-mismatch",
            f"{op.type} pairs matrices one to one, and {a.shape.text} and {b.shape.text} are stacked differently",
            help="all sizes but the last two must be equal, for they do not broadcast; tile one side to match",
        )
        raise error.about(a, f"is {a.shape.text}").about(b, f"is {b.shape.text}")
    return merged.dims


def _batch_shape(op: Operation) -> Shape:
    _check_factors(op, most_axes=None)
    sizes, stack = _product_sizes(op), stack_sizes(op, *op.inputs)
    return UNKNOWN if stack is None else Shape(stack + sizes)


def _broadcast_batch_shape(op: Operation) -> Shape:
    _check_factors(op, most_axes=None)
    sizes = _product_sizes(op)
    left, right = (tensor.shape.dims for tensor in op.inputs)
    if left is None or right is None:
        return UNKNOWN
    rank = max(len(left), len(right))
    pairs = list(zip(*((1,) * (rank - len(dims)) + dims[:-2] for dims in (left, right)), strict=True))
    if any(len({a, b} - {1, None}) > 1 for a, b in pairs):
        stack_sizes(op, *op.inputs)  # It raises the error for stacks that differ.
    return Shape([*(broadcast_size(a, b) for a, b in pairs), *sizes])


def _bind_product(xp: Namespace, op: Operation) -> Callable[[Array, Array], Array]:
    flip_a, flip_b = _transposed(op)
    multiply = pieces.product if xp is np else operator.matmul
    if not (flip_a or flip_b):
        return multiply
    return lambda a, b: multiply(a.swapaxes(-1, -2) if flip_a else a, b.swapaxes(-1, -2) if flip_b else b)


def _like(op: Operation, a: Tensor, b: Tensor, flip_a: bool, flip_b: bool) -> Tensor:
    """A product of the same kind as `op`."""
    if "adj_x" in op.attrs:
        return build(op.op_def, a, b, adj_x=flip_a, adj_y=flip_b)
    return build(MAT_MUL, a, b, transpose_a=flip_a, transpose_b=flip_b)


def _left_gradient(op: Operation, dy: Tensor) -> Tensor:
    """For y = a b, da = dy bᵀ."""
    b, (flip_a, flip_b) = op.inputs[1], _transposed(op)
    return _like(op, b, dy, flip_b, True) if flip_a else _like(op, dy, b, False, not flip_b)


def _right_gradient(op: Operation, dy: Tensor) -> Tensor:
    """For y = a b, db = aᵀ dy."""
    a, (flip_a, flip_b) = op.inputs[0], _transposed(op)
    return _like(op, dy, a, True, flip_a) if flip_b else _like(op, a, dy, not flip_a, False)


def _formulas(attrs: Mapping[str, Any]) -> tuple[str, str]:
    flip_a, flip_b = attrs["transpose_a"], attrs["transpose_b"]
    a, b = "a" if flip_a else "a.T", "b" if flip_b else "b.T"
    left = f"{'b.T' if flip_b else 'b'} @ grad.T" if flip_a else f"grad @ {b}"
    return left, f"grad.T @ {'a.T' if flip_a else 'a'}" if flip_b else f"{a} @ grad"


MAT_MUL = OpDef(
    "MatMul",
    "a: T, b: T -> product: T",
    {"transpose_a": _OFF, "transpose_b": _OFF, "T": type_attr(dtypes.WIDE_NUMBERS)},
    summary="Multiplies two matrices: each row of the first with each column of the second.",
    shape=_matmul_shape,
    bind=_bind_product,
    gradient=(_left_gradient, _right_gradient),
    derivative=_formulas,
    example="run matmul([[1.0, 2.0], [3.0, 4.0]], [[5.0], [6.0]])",
    matrix_product=True,
)

SPARSE_MAT_MUL = OpDef(
    "SparseMatMul",
    "a: Ta, b: Tb -> product: float32",
    {
        **dict.fromkeys(("transpose_a", "transpose_b", "a_is_sparse", "b_is_sparse"), _OFF),
        **dict.fromkeys(("Ta", "Tb"), type_attr((dtypes.float32,), dtypes.float32)),
    },
    summary="Multiplies two matrices, with a hint that one holds mostly zeros.",
    shape=_matmul_shape,
    bind=_bind_product,
    gradient=(_left_gradient, _right_gradient),
    example="run matmul([[0.0, 2.0], [0.0, 0.0]], [[5.0], [6.0]], a_is_sparse=true)",
    matrix_product=True,
)

BATCH_MAT_MUL = OpDef(
    "BatchMatMul",
    "x: T, y: T -> output: T",
    {"T": type_attr(dtypes.WIDE_NUMBERS), "adj_x": _OFF, "adj_y": _OFF},
    summary="Multiplies two stacks of matrices, pair by pair.",
    shape=_batch_shape,
    bind=_bind_product,
    gradient=(_left_gradient, _right_gradient),
    example="run matmul([[[1.0, 2.0]], [[3.0, 4.0]]], [[[5.0], [6.0]], [[7.0], [8.0]]])",
    matrix_product=True,
)

BATCH_MAT_MUL_V2 = OpDef(
    "BatchMatMulV2",
    BATCH_MAT_MUL.signature,
    BATCH_MAT_MUL.attrs,
    summary="Multiplies two stacks of matrices, broadcasting the stacks.",
    shape=_broadcast_batch_shape,
    bind=_bind_product,
    gradient=(
        lambda op, dy: unbroadcast.unbroadcast(_left_gradient(op, dy), op.inputs[0]),
        lambda op, dy: unbroadcast.unbroadcast(_right_gradient(op, dy), op.inputs[1]),
    ),
    sample=(([[[1.0, 2.0]], [[3.0, 4.0]]], [[5.0], [6.0]]), {}),
    matrix_product=True,
)


@function("matmul", "linalg.matmul", example=MAT_MUL.example)
def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The matrix product `a @ b`: [n, k] times [k, m] gives [n, m]. Axes in front of those form a batch."""
    with name_scope(name, "MatMul") as scope:
        if (transpose_a and adjoint_a) or (transpose_b and adjoint_b):
            message = "a factor cannot be both transposed and adjoint"
            raise TfshValueError("bad-argument", message, help="for real numbers they are the same; keep one")
        a, b = convert(a, "a"), convert(b, "b")
        flip_a, flip_b = transpose_a or adjoint_a, transpose_b or adjoint_b
        if all(not x.shape.dims or len(x.shape.dims) > 2 for x in (a, b)):
            return build(BATCH_MAT_MUL, a, b, adj_x=bool(flip_a), adj_y=bool(flip_b), name=scope)
        flips = {"transpose_a": flip_a, "transpose_b": flip_b}
        if (a_is_sparse or b_is_sparse) and a.dtype.base_dtype is b.dtype.base_dtype is dtypes.float32:
            return build(SPARSE_MAT_MUL, a, b, **flips, a_is_sparse=a_is_sparse, b_is_sparse=b_is_sparse, name=scope)
        return build(MAT_MUL, a, b, **flips, name=scope)
