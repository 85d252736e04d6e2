"""Perpendicular directions: eigenvectors, the QR factorization, and the cross product."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshLookupError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.arrays import fills, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.shape_rules import same_shape, with_rank_at_least
from tfsh.ops.linalg import diagonals, eigenvectors, linear_algebra
from tfsh.ops.math import arithmetic
from tfsh.ops.math.imported_arithmetic import DIV_NO_NAN
from tfsh.ops.math.matrices import matmul


def _eigen_shape(op: Operation) -> tuple[Shape, Shape]:
    square = linear_algebra.square_shape(op)
    return UNKNOWN if square.dims is None else Shape(square.dims[:-1]), square if op.attrs["compute_v"] else Shape([0])


def _eigen(xp: Namespace, x: Array, *, compute_v: bool, op: Operation) -> tuple[Array, Array]:
    if not np.isfinite(np.tril(x)).all():
        message = f"{op.inputs[0].label} holds nan or inf, so it has no eigenvalues"
        raise InvalidArgumentError("not-finite", message, help="`trace` shows where that begins")
    is_small = x.ndim == 2 and 0 < len(x) <= eigenvectors.LARGEST
    values, vectors = eigenvectors.eigen(x) if is_small else np.linalg.eigh(x)
    return values, vectors if compute_v else np.zeros(0, x.dtype)


def _eigen_gradient(op: Operation, de: Tensor | None, dv: Tensor | None) -> Tensor:
    """For x = v diag(e) vᵀ. Only the lower triangle is read, so it gets the gradient of the upper one too."""
    e, v = op.outputs if op.attrs["compute_v"] else build(EIGEN, op.inputs[0])
    middle = build(diagonals.MATRIX_DIAG, fills.zeros_like(e) if de is None else de)
    if dv is not None and op.attrs["compute_v"]:
        gaps = arithmetic.subtract(shapes.expand_dims(e, -2), shapes.expand_dims(e, -1))
        middle = arithmetic.add(middle, build(DIV_NO_NAN, matmul(v, dv, transpose_a=True), gaps))
    whole = matmul(matmul(v, middle), v, transpose_b=True)
    lower = diagonals.triangle(arithmetic.add(whole, diagonals.matrix_transpose(whole)), lower=True)
    return build(diagonals.MATRIX_SET_DIAG, lower, build(diagonals.MATRIX_DIAG_PART, whole))


EIGEN: OpDef = OpDef(
    "SelfAdjointEigV2",
    "input: T -> e: T, v: T",
    {"compute_v": Attr("bool", True), **linear_algebra.FLOAT_T},
    summary="Finds the eigenvalues and eigenvectors of a symmetric matrix.",
    shape=_eigen_shape,
    kernel=_eigen,
    gradient=(_eigen_gradient,),
    host_only=True,
    example="run self_adjoint_eig([[2.0, 1.0], [1.0, 3.0]])",
)


@function("self_adjoint_eig", "linalg.eigh", example=EIGEN.example)
def self_adjoint_eig(tensor: Any, name: str | None = None) -> tuple[Tensor, Tensor]:
    """The eigenvalues of a symmetric matrix, smallest first, and its eigenvectors as columns, each with either sign."""
    values, vectors = build(EIGEN, tensor, name=name)
    return values, vectors


@function("self_adjoint_eigvals", "linalg.eigvalsh", example="run self_adjoint_eigvals([[2.0, 1.0], [1.0, 2.0]])")
def self_adjoint_eigvals(tensor: Any, name: str | None = None) -> Tensor:
    """The eigenvalues of a symmetric matrix, smallest first."""
    return build(EIGEN, tensor, compute_v=False, name=name)[0]


def _qr_shape(op: Operation) -> tuple[Shape, Shape]:
    dims = with_rank_at_least(op, op.inputs[0], 2, diagonals.MATRIX_HELP)
    if dims is None:
        return UNKNOWN, UNKNOWN
    *stack, rows, columns = dims
    inner = rows if op.attrs["full_matrices"] else diagonals.diagonal_length(rows, columns)
    return Shape([*stack, rows, inner]), Shape([*stack, inner, columns])


def _qr_gradient(op: Operation, dq: Tensor | None, dr: Tensor | None) -> Tensor:
    """(dq + q s) r⁻ᵀ, where s mirrors the lower triangle of r drᵀ - dqᵀ q."""
    q, r = op.outputs
    rows, columns = (r.shape.dims or (None, None))[-2:]
    if op.attrs["full_matrices"] or (rows is not None and columns not in (None, rows)):
        message = "a gradient passes through qr only if r is square"
        raise TfshLookupError("no-gradient", message, help="use at least as many rows as columns, and no full_matrices")
    dq, dr = (fills.zeros_like(y) if dy is None else dy for y, dy in ((q, dq), (r, dr)))
    both = arithmetic.subtract(matmul(r, dr, transpose_b=True), matmul(dq, q, transpose_a=True))
    lower = diagonals.triangle(both, lower=True)
    mirrored = arithmetic.add(lower, diagonals.matrix_transpose(lower))
    s = build(diagonals.MATRIX_SET_DIAG, mirrored, build(diagonals.MATRIX_DIAG_PART, both))
    return matmul(arithmetic.add(dq, matmul(q, s)), linear_algebra.matrix_inverse(r), transpose_b=True)


QR = OpDef(
    "Qr",
    "input: T -> q: T, r: T",
    {"full_matrices": Attr("bool", False), **linear_algebra.FLOAT_T},
    summary="Splits a matrix into perpendicular columns and an upper triangle.",
    shape=_qr_shape,
    kernel=lambda xp, x, *, full_matrices: tuple(xp.linalg.qr(x, "complete" if full_matrices else "reduced")),
    gradient=(_qr_gradient,),
    host_only=True,
    example="run qr([[3.0, 1.0], [4.0, 2.0], [1.0, 5.0]])",
)


@function("qr", "linalg.qr", example=QR.example)
def qr(input: Any, full_matrices: bool = False, name: str | None = None) -> tuple[Tensor, Tensor]:
    """The q and r whose product is the matrix: q has perpendicular columns of length 1, and r is an upper triangle."""
    q, r = build(QR, input, full_matrices=full_matrices, name=name)
    return q, r


def _cross_shape(op: Operation) -> Shape:
    shape = same_shape(op)
    if shape.dims is not None and shape.dims[-1:] not in ((3,), (None,)):
        message = f"the cross product is for vectors of 3 elements, and these have the shape {shape.text}"
        raise TfshValueError("bad-shape", message, help="for vectors in a plane, add a 0 to each")
    return shape


CROSS: OpDef = OpDef(
    "Cross",
    "a: T, b: T -> product: T",
    {"T": type_attr(dtypes.NUMBERS)},
    summary="The cross product of each pair of vectors.",
    shape=_cross_shape,
    kernel=lambda xp, a, b: xp.roll(a * xp.roll(b, -1, -1) - xp.roll(a, -1, -1) * b, -1, -1),
    gradient=(lambda op, dy: cross(op.inputs[1], dy), lambda op, dy: cross(dy, op.inputs[0])),
    example="run cross([1.0, 0.0, 0.0], [0.0, 1.0, 0.0])",
)


@function("cross", "linalg.cross", example=CROSS.example)
def cross(a: Any, b: Any, name: str | None = None) -> Tensor:
    """The vector that is perpendicular to two vectors of 3 elements, and as long as the area between them."""
    return build(CROSS, a, b, name=name)
