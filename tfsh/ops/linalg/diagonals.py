"""Diagonals and bands of matrices, and the identity matrix."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import Array, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.graph.wording import shown
from tfsh.ops.arrays import arranging, fills, joins, ranges, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, first_tensor
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import with_rank, with_rank_at_least
from tfsh.ops.math import arithmetic, reductions

_NUMBERS = {"T": type_attr(dtypes.WIDE_NUMBERS)}
_ANY = {"T": type_attr()}
_MATRIX = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]
MATRIX_HELP = "a matrix is a list of rows, as in [[1.0, 2.0], [3.0, 4.0]]"


def diagonal_length(rows: int | None, columns: int | None) -> int | None:
    return None if rows is None or columns is None else min(rows, columns)


def _zero(xp: Namespace, like: Array) -> Array:
    return xp.full((), fills.nothing(like), like.dtype)


def _diagonal_matrices(xp: Namespace, diagonal: Array) -> Array:
    size = diagonal.shape[-1]
    limits.check_array((*diagonal.shape, size), diagonal.dtype.itemsize)
    return xp.where(xp.eye(size, dtype=bool), diagonal[..., None], _zero(xp, diagonal))


def _diag_shape(op: Operation) -> Shape:
    dims = with_rank_at_least(op, op.inputs[0], 1, "the diagonal is a list, as in `diag([1, 2, 3])`")
    return UNKNOWN if dims is None else Shape(dims + dims)


DIAG = OpDef(
    "Diag",
    "diagonal: T -> output: T",
    _NUMBERS,
    summary="Makes a matrix with the given diagonal, and zeros elsewhere.",
    shape=_diag_shape,
    kernel=lambda xp, diagonal: _diagonal_matrices(xp, diagonal.ravel()).reshape(diagonal.shape * 2),
    gradient=(lambda op, dy: build(DIAG_PART, dy),),
    example="run diag([1.0, 2.0, 3.0])",
)


@function("diag", "linalg.tensor_diag", example=DIAG.example)
def diag(diagonal: Any, name: str | None = None) -> Tensor:
    """A matrix with these numbers on its diagonal and zeros elsewhere. It always doubles the rank."""
    return build(DIAG, diagonal, name=name)


def _diag_part_shape(op: Operation) -> Shape:
    shape = op.inputs[0].shape
    if shape.dims is None:
        return UNKNOWN
    half = len(shape.dims) // 2
    merged = Shape(shape.dims[:half]).merge(Shape(shape.dims[half:])) if half else None
    if merged is None:
        message = f"a tensor of shape {shape.text} has no diagonal"
        raise TfshValueError("shape-mismatch", message, help="the two halves of its shape must be equal, as in [3, 3]")
    return merged


def _diag_part(xp: Namespace, x: Array) -> Array:
    half = x.shape[: x.ndim // 2]
    return xp.diagonal(x.reshape(math.prod(half), math.prod(half))).reshape(half).copy()


DIAG_PART: OpDef = OpDef(
    "DiagPart",
    "input: T -> diagonal: T",
    _NUMBERS,
    summary="Takes the diagonal of a tensor, which halves its rank.",
    shape=_diag_part_shape,
    kernel=_diag_part,
    gradient=(lambda op, dy: diag(dy),),
    example="x = const [1.0, 2.0]\nrun gradients(diag(x) * [[3.0, 4.0], [5.0, 6.0]], x)",
)


def _matrix_diag_shape(op: Operation) -> Shape:
    dims = with_rank_at_least(op, op.inputs[0], 1)
    return UNKNOWN if dims is None else Shape(dims + dims[-1:])


MATRIX_DIAG = OpDef(
    "MatrixDiag",
    "diagonal: T -> output: T",
    _ANY,
    summary="Makes a diagonal matrix of each row.",
    shape=_matrix_diag_shape,
    kernel=_diagonal_matrices,
    gradient=(lambda op, dy: build(MATRIX_DIAG_PART, dy),),
    sample=((_MATRIX,), {}),
)


def _matrix_diag_part_shape(op: Operation) -> Shape:
    dims = with_rank_at_least(op, op.inputs[0], 2, MATRIX_HELP)
    return UNKNOWN if dims is None else Shape((*dims[:-2], diagonal_length(*dims[-2:])))


def _onto_diagonal(op: Operation, dy: Tensor) -> Tensor:
    x = op.inputs[0]
    rows, columns = (x.shape.dims or (None, None))[-2:]
    if rows is not None and rows == columns:
        return build(MATRIX_DIAG, dy)
    return build(MATRIX_SET_DIAG, fills.zeros_like(x), dy)


MATRIX_DIAG_PART: OpDef = OpDef(
    "MatrixDiagPart",
    "input: T -> diagonal: T",
    _ANY,
    summary="Takes the diagonal of each matrix.",
    shape=_matrix_diag_part_shape,
    kernel=lambda xp, x: xp.diagonal(x, axis1=-2, axis2=-1).copy(),
    gradient=(_onto_diagonal,),
    example="run trace([[1.0, 2.0], [3.0, 4.0]])",
)


@function("trace", "linalg.trace", example="print run trace([[1.0, 2.0], [3.0, 4.0]])")
def trace(x: Any, name: str | None = None) -> Tensor:
    """The sum of a matrix's diagonal. Axes in front of the last two form a batch."""
    with name_scope(name, "Trace") as scope:
        return reductions.reduce_sum(build(MATRIX_DIAG_PART, convert(x, "x")), -1, name=scope)


def _set_diag_shape(op: Operation) -> Shape:
    x, diagonal = op.inputs
    if not diagonal.shape.fits(_matrix_diag_part_shape(op)):
        message = f"{diagonal.shape.text} is not the shape of the diagonal of {x.shape.text}"
        raise TfshValueError("shape-mismatch", message, help="give one number for each place on the diagonal")
    return x.shape


def _set_diag(xp: Namespace, x: Array, diagonal: Array) -> Array:
    rows, columns = x.shape[-2:]
    along = diagonal[..., :, None] if rows <= columns else diagonal[..., None, :]
    return xp.where(xp.eye(rows, columns, dtype=bool), along, x)


MATRIX_SET_DIAG: OpDef = OpDef(
    "MatrixSetDiag",
    "input: T, diagonal: T -> output: T",
    _ANY,
    summary="Replaces the diagonal of each matrix.",
    shape=_set_diag_shape,
    kernel=_set_diag,
    gradient=(
        lambda op, dy: build(MATRIX_SET_DIAG, dy, fills.zeros_like(op.inputs[1])),
        lambda op, dy: build(MATRIX_DIAG_PART, dy),
    ),
    sample=((_MATRIX, [7.0, 8.0]), {}),
)


def _band_shape(op: Operation) -> Shape:
    with_rank_at_least(op, op.inputs[0], 2, MATRIX_HELP)
    for count in op.inputs[1:]:
        with_rank(op, count, 0)
    return op.inputs[0].shape


def _band(xp: Namespace, x: Array, num_lower: Array, num_upper: Array) -> Array:
    rows, columns = x.shape[-2:]
    if num_lower > rows or num_upper > columns:
        message = f"a matrix of {rows} by {columns} has no band {num_lower} below and {num_upper} above its diagonal"
        raise InvalidArgumentError("bad-argument", message, help="-1 keeps a whole triangle")
    above = xp.arange(columns) - xp.arange(rows)[:, None]
    lowest, highest = (-rows if num_lower < 0 else -int(num_lower)), (columns if num_upper < 0 else int(num_upper))
    return xp.where((above >= lowest) & (above <= highest), x, _zero(xp, x))


MATRIX_BAND_PART: OpDef = OpDef(
    "MatrixBandPart",
    "input: T, num_lower: Tindex, num_upper: Tindex -> band: T",
    {**_ANY, "Tindex": type_attr(dtypes.INDICES, dtypes.int64)},
    summary="Keeps a band around the diagonal of each matrix, and sets the rest to zero.",
    shape=_band_shape,
    kernel=_band,
    gradient=(lambda op, dy: build(MATRIX_BAND_PART, dy, *op.inputs[1:]), None, None),
    sample=((_MATRIX, 0, 1), {}),
    host_inputs=("num_lower", "num_upper"),
)


def triangle(x: Tensor, lower: bool) -> Tensor:
    """The diagonal and everything below it, or above it."""
    return build(MATRIX_BAND_PART, x, *((-1, 0) if lower else (0, -1)))


@function("eye", "linalg.eye", example="run eye(3)")
def eye(
    num_rows: Any,
    num_columns: Any = None,
    batch_shape: Any = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """The identity matrix: ones on the diagonal and zeros elsewhere. `batch_shape` asks for many copies of it."""
    columns = num_rows if num_columns is None else num_columns
    for size in (num_rows, columns):
        if not isinstance(size, int | np.integer | Tensor | Variable):
            message = f"the sizes of eye are whole numbers, not {shown(size)}"
            raise TfshTypeError(
                "bad-argument", message, help="write `eye(3)`; for a static size, `eye(x.shape[0].value)`"
            )
        if isinstance(size, int | np.integer) and size < 0:
            raise TfshValueError("bad-shape", f"{size} cannot be a size", help="a size is a whole number, 0 or more")
    if not isinstance(batch_shape, list | tuple | np.ndarray | Shape | Tensor | Variable | None):
        message = f"`batch_shape` is a list of sizes, not {shown(batch_shape)}"
        raise TfshTypeError("bad-argument", message, help="write `eye(3, batch_shape=[2])`")
    dtype = dtypes.as_dtype(dtype).base_dtype
    with name_scope(name, "eye"):
        batch = [] if batch_shape is None else batch_shape
        if first_tensor([num_rows, columns, batch]) is not None:
            height, width = (casts.cast(size, dtypes.int32) for size in (num_rows, columns))
            shortest = height if num_columns is None else arithmetic.minimum(height, width)
        else:
            height, width, shortest = num_rows, columns, min(num_rows, columns)
        ones = fills.ones(_after_batch(batch, [shortest]), dtype)
        if num_columns is None or (isinstance(height, int) and height == width):
            return build(MATRIX_DIAG, ones)
        return build(MATRIX_SET_DIAG, fills.zeros(_after_batch(batch, [height, width]), dtype), ones)


def _after_batch(batch: Any, sizes: list[Any]) -> Any:
    return joins.concat([batch, sizes], 0) if isinstance(batch, Tensor | Variable) else [*batch, *sizes]


@function("diag_part", "linalg.tensor_diag_part", example="run diag_part([[1, 2], [3, 4]])")
def diag_part(input: Any, name: str | None = None) -> Tensor:
    """The diagonal of a square matrix: the reverse of `diag`."""
    return build(DIAG_PART, input, name=name)


@function("matrix_diag", "linalg.diag", example="run matrix_diag([[1, 2], [3, 4]])")
def matrix_diag(diagonal: Any, name: str | None = None) -> Tensor:
    """A diagonal matrix for each row."""
    return build(MATRIX_DIAG, diagonal, name=name)


@function("matrix_diag_part", "linalg.diag_part", example="run matrix_diag_part([[1, 2, 3], [4, 5, 6]])")
def matrix_diag_part(input: Any, name: str | None = None) -> Tensor:
    """The diagonal of each matrix. Axes in front of the last two form a batch."""
    return build(MATRIX_DIAG_PART, input, name=name)


@function("matrix_band_part", "linalg.band_part", example="run matrix_band_part(ones([3, 3]), -1, 0)")
def matrix_band_part(input: Any, num_lower: Any, num_upper: Any, name: str | None = None) -> Tensor:
    """Keep the diagonal with this many lines below and above it, and put zeros elsewhere. -1 keeps a whole triangle."""
    return build(MATRIX_BAND_PART, input, num_lower, num_upper, name=name)


@function("matrix_transpose", "linalg.transpose", example="run matrix_transpose([[[1, 2], [3, 4]]])")
def matrix_transpose(a: Any, name: str | None = "matrix_transpose", conjugate: bool = False) -> Tensor:
    """Swap the last two axes, so that each matrix of a batch is transposed."""
    with name_scope(name, "matrix_transpose"):
        a = convert(a, "a")
        if (rank := a.shape.ndims) is None:
            count = shapes.rank(a)
            return arranging.transpose(a, joins.concat([ranges.range_(0, count - 2), [count - 1, count - 2]], 0))
        if rank < 2:
            message = f"matrix_transpose needs a matrix, and {a.label} has the shape {a.shape.text}"
            raise TfshValueError("wrong-rank", message, help=MATRIX_HELP).about(a, f"has rank {rank}")
        return arranging.transpose(a, [*range(rank - 2), rank - 1, rank - 2])
