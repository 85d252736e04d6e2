"""Matrices as products of simpler ones. Axes in front of the last two form a batch."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshLookupError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.arrays import fills, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.shape_rules import with_rank_at_least
from tfsh.ops.linalg import diagonals, linear_algebra
from tfsh.ops.math import arithmetic, imported_arithmetic, matrices, unary


def _cholesky(xp: Namespace, x: Array, *, op: Operation) -> Array:
    try:
        return xp.linalg.cholesky(x)
    except np.linalg.LinAlgError:
        raise InvalidArgumentError(
            "singular-matrix",
            f"cholesky needs a positive definite matrix, such as a covariance, and {op.inputs[0].label} is not one",
            help="if only rounding spoilt it, add a little to the diagonal: `m + 1e-4 * eye(n)`",
        ).about(op.inputs[0], "is not positive definite") from None


def _cholesky_gradient(op: Operation, dy: Tensor) -> Tensor:
    """The gradient for a symmetric input: y⁻ᵀ s y⁻¹, where s mirrors the lower triangle of yᵀ dy / 2."""
    y = op.outputs[0]
    inverse = linear_algebra.matrix_inverse(y)
    middle = diagonals.triangle(matrices.matmul(y, dy, transpose_a=True), lower=True)
    half_diagonal = build(diagonals.MATRIX_DIAG_PART, middle) * 0.5
    half = matrices.matmul(build(diagonals.MATRIX_SET_DIAG, middle, half_diagonal), inverse)
    lower, upper = (matrices.matmul(a, b, transpose_a=True) for a, b in ((inverse, half), (half, inverse)))
    return (lower + upper) * 0.5


CHOLESKY = OpDef(
    "Cholesky",
    "input: T -> output: T",
    linear_algebra.FLOAT_T,
    summary="Finds the lower triangular L for which L @ transpose(L) is the input.",
    shape=lambda op: linear_algebra.square_shape(op),
    kernel=_cholesky,
    gradient=(_cholesky_gradient,),
    example="run cholesky([[4.0, 2.0], [2.0, 3.0]])",
    host_only=True,
    slow_when_large=True,
)


@function("cholesky", "linalg.cholesky", example=CHOLESKY.example)
def cholesky(input: Any, name: str | None = None) -> Tensor:
    """A square root of a symmetric, positive definite matrix: the lower triangular L with L @ transpose(L) = input."""
    return build(CHOLESKY, input, name=name)


def _svd_shape(op: Operation) -> tuple[Shape, Shape, Shape]:
    dims = with_rank_at_least(op, op.inputs[0], 2, diagonals.MATRIX_HELP)
    *stack, rows, columns = dims or (None, None)
    count = diagonals.diagonal_length(rows, columns)
    full = op.attrs["full_matrices"]
    ends = ([count], [rows, rows if full else count], [columns, columns if full else count])
    s, u, v = (UNKNOWN if dims is None else Shape(stack + end) for end in ends)
    return (s, u, v) if op.attrs["compute_uv"] else (s, Shape([0]), Shape([0]))


def _svd(xp: Namespace, x: Array, *, compute_uv: bool, full_matrices: bool) -> tuple[Array, Array, Array]:
    finite = xp.isfinite(x).all(axis=(-2, -1))[..., None]
    u, s, v = xp.linalg.svd(xp.where(finite[..., None], x, 0), full_matrices=full_matrices)
    s, nothing = xp.where(finite, s, np.nan), xp.zeros(0, x.dtype)
    return (s, u, v.swapaxes(-1, -2)) if compute_uv else (s, nothing, nothing)


def _svd_gradient(op: Operation, ds: Tensor | None, du: Tensor | None, dv: Tensor | None) -> Tensor:
    """For x = u diag(s) vᵀ, each output that was used adds a term."""
    if not op.attrs["compute_uv"]:
        ds, du, dv = fills.zeros_like(op.outputs[0]) if ds is None else ds, None, None
    if op.attrs["full_matrices"] and (du is not None or dv is not None):
        message = "no gradient passes through the singular vectors of an Svd with full_matrices"
        raise TfshLookupError("no-gradient", message, help="build it with `full_matrices=false`")
    s, u, v = op.outputs if op.attrs["compute_uv"] and not op.attrs["full_matrices"] else build(SVD, op.inputs[0])
    pairs = []
    if ds is not None:
        pairs.append((u * shapes.expand_dims(ds, -2), v))
    if du is not None:
        pairs.append((_through_vectors(s, u, du), v))
    if dv is not None:
        pairs.append((u, _through_vectors(s, v, dv)))
    return arithmetic.add_n([matrices.matmul(left, right, transpose_b=True) for left, right in pairs])


def _through_vectors(s: Tensor, u: Tensor, du: Tensor) -> Tensor:
    """The singular vectors can turn among themselves, and can leave the space that they span."""
    across, down = shapes.expand_dims(s, -2), shapes.expand_dims(s, -1)
    within = matrices.matmul(u, du, transpose_a=True)
    turn = arithmetic.subtract(within, matrices.matmul(du, u, transpose_a=True))
    gaps = arithmetic.subtract(unary.square(across), unary.square(down))
    turning = matrices.matmul(u, arithmetic.multiply(build(imported_arithmetic.DIV_NO_NAN, turn, gaps), across))
    leaving = arithmetic.realdiv(arithmetic.subtract(du, matrices.matmul(u, within)), across)
    return arithmetic.add(turning, leaving)


SVD = OpDef(
    "Svd",
    "input: T -> s: T, u: T, v: T",
    {"compute_uv": Attr("bool", True), "full_matrices": Attr("bool", False), **linear_algebra.FLOAT_T},
    summary="Splits a matrix into two rotations and the stretches between them, its singular values.",
    shape=_svd_shape,
    kernel=_svd,
    gradient=(_svd_gradient,),
    example="run norm([[1.0, 2.0], [3.0, 4.0]], 2, axis=[0, 1])",
    host_only=True,
    slow_when_large=True,
)


@function("svd", "linalg.svd", example="s, u, v = svd([[3.0, 0.0], [4.0, 5.0]])\nrun s")
def svd(tensor: Any, full_matrices: bool = False, compute_uv: bool = True, name: str | None = None) -> Any:
    """The singular values s, largest first, and the u and v for which the matrix is `u @ diag(s) @ transpose(v)`."""
    s, u, v = build(SVD, tensor, compute_uv=compute_uv, full_matrices=full_matrices, name=name)
    return (s, u, v) if compute_uv else s
