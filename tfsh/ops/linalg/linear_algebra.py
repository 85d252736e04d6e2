"""Inverses, determinants and linear systems. Axes in front of the last two form a batch."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.arrays import shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.shape_rules import with_rank_at_least
from tfsh.ops.linalg import diagonals
from tfsh.ops.math import matrices

FLOAT_T = {"T": type_attr((dtypes.float32, dtypes.float64))}
_ADJOINT = {"adjoint": Attr("bool", False)}
_SMALL_MATRIX = 16  # rows
_VAST = 1e9
_EXAMPLE_MATRIX = "[[4.0, 2.0], [2.0, 3.0]]"


def square_shape(op: Operation) -> Shape:
    matrix = op.inputs[0]
    dims = with_rank_at_least(op, matrix, 2, diagonals.MATRIX_HELP)
    if dims is None:
        return UNKNOWN
    rows, columns = dims[-2:]
    if rows != columns and None not in (rows, columns):
        name = spelling(matrix)
        raise TfshValueError(
            "shape-mismatch",
            f"{op.type} needs a square matrix, and {matrix.label} has the shape {matrix.shape.text}",
            help=f"for least squares, work with `transpose({name}) @ {name}`, which is square",
        ).about(matrix, f"has {rows} rows and {columns} columns")
    return Shape(dims[:-2] + (columns if rows is None else rows,) * 2)


def _flipped(matrix: Array, adjoint: bool) -> Array:
    return matrix.swapaxes(-1, -2) if adjoint else matrix


def _meets_zero_pivot(matrix: Array) -> bool:
    """Gaussian elimination in the matrix's own dtype, which is TensorFlow's test."""
    while matrix.size:
        rows = matrix[np.argsort(-np.abs(matrix[:, 0]), kind="stable")]
        if not rows[0, 0]:
            return True
        matrix = rows[1:, 1:] - np.outer(rows[1:, 0] / rows[0, 0], rows[0, 1:])
    return False


def _unless_singular(op: Operation, solve: Callable[..., Array], matrix: Array, *rhs: Array) -> Array:
    try:
        result = solve(matrix, *rhs)
        # Whether NumPy's rounding leaves an exact 0 differs between machines. If it does not, the result is vast.
        is_doubtful = (size := matrix.shape[-1]) <= _SMALL_MATRIX and np.abs(result).max(initial=0) > _VAST
        if is_doubtful and any(map(_meets_zero_pivot, matrix.reshape(-1, size, size))):
            raise np.linalg.LinAlgError
        return result
    except np.linalg.LinAlgError:
        raise InvalidArgumentError(
            "singular-matrix",
            f"the matrix {op.inputs[0].label} has no inverse: one of its rows is a combination of the others",
            help="look for a repeated or all-zero column, or add a little to the diagonal: `m + 1e-4 * eye(n)`",
        ).about(op.inputs[0], "is singular") from None


def _inverse_gradient(op: Operation, dy: Tensor) -> Tensor:
    """For y = 1 / x, dx = -yᵀ dy yᵀ."""
    y = op.outputs[0]
    if op.attrs["adjoint"]:
        return -matrices.matmul(y, matrices.matmul(dy, y, transpose_a=True))
    return -matrices.matmul(y, matrices.matmul(dy, y, transpose_b=True), transpose_a=True)


MATRIX_INVERSE = OpDef(
    "MatrixInverse",
    "input: T -> output: T",
    {**_ADJOINT, **FLOAT_T},
    summary="Inverts a square matrix.",
    shape=square_shape,
    kernel=lambda xp, x, *, adjoint, op: _unless_singular(op, xp.linalg.inv, _flipped(x, adjoint)),
    gradient=(_inverse_gradient,),
    example=f"run matrix_inverse({_EXAMPLE_MATRIX})",
    host_only=True,  # Other array libraries do not report a singular matrix.
    slow_when_large=True,
)


@function("matrix_inverse", "linalg.inv", example=MATRIX_INVERSE.example)
def matrix_inverse(input: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    """The matrix whose product with `input` is the identity. To solve equations, matrix_solve is more exact."""
    return build(MATRIX_INVERSE, input, adjoint=adjoint, name=name)


def _determinant_gradient(op: Operation, dy: Tensor) -> Tensor:
    scale = dy * op.outputs[0]
    if scale.shape.ndims != 0:
        scale = shapes.expand_dims(shapes.expand_dims(scale, -1), -1)
    return scale * matrix_inverse(op.inputs[0], adjoint=True)


def _determinant_shape(op: Operation) -> Shape:
    dims = square_shape(op).dims
    return UNKNOWN if dims is None else Shape(dims[:-2])


MATRIX_DETERMINANT = OpDef(
    "MatrixDeterminant",
    "input: T -> output: T",
    FLOAT_T,
    summary="Gives the determinant of a square matrix.",
    shape=_determinant_shape,
    kernel=lambda xp, x: xp.linalg.det(x),
    gradient=(_determinant_gradient,),
    example=f"run matrix_determinant({_EXAMPLE_MATRIX})",
    host_only=True,
    slow_when_large=True,
)


@function("matrix_determinant", "linalg.det", example=MATRIX_DETERMINANT.example)
def matrix_determinant(input: Any, name: str | None = None) -> Tensor:
    """The factor by which a square matrix scales volumes. It is 0 if the matrix has no inverse."""
    return build(MATRIX_DETERMINANT, input, name=name)


def _solution_shape(op: Operation) -> Shape:
    matrix, rhs = op.inputs
    size = (square_shape(op).dims or (None,))[-1]
    dims = with_rank_at_least(op, rhs, 2, f"the right side is a matrix too; make a column: `{spelling(rhs)}[:, none]`")
    rows, columns = (dims or (None, None))[-2:]
    if rows != size and None not in (rows, size):
        message = f"{size} equations cannot have a right side of shape {rhs.shape.text}"
        error = TfshValueError("shape-mismatch", message, help=f"give {rhs.label} one row for each equation")
        raise error.about(matrix, f"has {size} rows").about(rhs, f"has {rows}")
    stack = matrices.stack_sizes(op, matrix, rhs)
    return UNKNOWN if stack is None else Shape((*stack, rows if size is None else size, columns))


def _solve_gradient(op: Operation, dx: Tensor) -> list[Tensor]:
    """For m x = b, db solves mᵀ db = dx, and dm = -db xᵀ."""
    attrs = {key: op.attrs[key] for key in op.op_def.attrs} | {"adjoint": not op.attrs["adjoint"]}
    db, x = build(op.op_def, op.inputs[0], dx, name=None, **attrs), op.outputs[0]
    left, right = (x, db) if op.attrs["adjoint"] else (db, x)
    dm = -matrices.matmul(left, right, transpose_b=True)
    return [diagonals.triangle(dm, attrs["lower"]) if "lower" in attrs else dm, db]


def _solve(xp: Namespace, matrix: Array, rhs: Array, *, adjoint: bool, op: Operation) -> Array:
    if "lower" in op.attrs:
        matrix = xp.tril(matrix) if op.attrs["lower"] else xp.triu(matrix)
    return _unless_singular(op, xp.linalg.solve, _flipped(matrix, adjoint), rhs) if rhs.size else rhs


MATRIX_SOLVE = OpDef(
    "MatrixSolve",
    "matrix: T, rhs: T -> output: T",
    {**_ADJOINT, **FLOAT_T},
    summary="Finds the x for which matrix @ x = rhs.",
    shape=_solution_shape,
    kernel=_solve,
    gradient=_solve_gradient,
    example=f"run matrix_solve({_EXAMPLE_MATRIX}, [[8.0], [8.0]])",
    host_only=True,
    slow_when_large=True,
)

MATRIX_TRIANGULAR_SOLVE = OpDef(
    "MatrixTriangularSolve",
    MATRIX_SOLVE.signature,
    {"lower": Attr("bool", True), **_ADJOINT, **FLOAT_T},
    summary="Finds the x for which matrix @ x = rhs, reading only one triangle of the matrix.",
    shape=_solution_shape,
    kernel=_solve,
    gradient=_solve_gradient,
    sample=(([[4.0, 0.0], [2.0, 3.0]], [[8.0], [7.0]]), {}),
    host_only=True,
    slow_when_large=True,
)


@function("matrix_solve", "linalg.solve", example=MATRIX_SOLVE.example)
def matrix_solve(matrix: Any, rhs: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    """Solve linear equations: the x for which `matrix @ x` is `rhs`. Each column of `rhs` is one problem."""
    return build(MATRIX_SOLVE, matrix, rhs, adjoint=adjoint, name=name)
