"""The `np.` functions on matrices: products, `np.linalg`, and fits and correlations."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh import limits
from tfsh.catalog import host_function
from tfsh.errors import TfshValueError
from tfsh.interrupts import stoppable
from tfsh.lang.host.arrays import (
    Array,
    as_array,
    as_axes,
    as_integer,
    check_product,
    quietly,
)
from tfsh.lang.host.integers import as_counts, dtype_of_total
from tfsh.lang.host.numpy.elements import offer
from tfsh.ops.core import pieces

_BY_SINGULAR_VALUES = ("linalg.svd", "linalg.pinv", "linalg.lstsq", "linalg.matrix_rank", "polyfit")


@host_function("np.matmul", example="np.matmul([[1, 2]], [[3], [4]])")
def matmul(a: Any, b: Any) -> Any:
    """The matrix product, as `a @ b`."""
    a, b = (as_array(value, "np.matmul", "tf.matmul(...)") for value in (a, b))
    check_product(a, b)
    return quietly(stoppable(pieces.product), a, b)


@host_function("np.dot", example="np.dot([1, 2], [3, 4])")
def dot(a: Any, b: Any) -> Any:
    """The dot product of two vectors, or the product of two matrices."""
    a, b = (as_array(value, "np.dot", "tf.matmul(...)") for value in (a, b))
    if b.ndim > 2:
        limits.check_array((*a.shape[:-1], *b.shape[:-2], b.shape[-1]), max(a.itemsize, b.itemsize))
    else:
        check_product(a, b)
    # Where NumPy has no BLAS, only `@` is quick.
    return quietly(stoppable(pieces.product if a.ndim == b.ndim == 2 else np.dot), a, b)


@host_function("np.outer", example="np.outer([1, 2], [10, 20])")
def outer(a: Any, b: Any) -> Array:
    """The matrix of each element of a times each element of b."""
    a, b = as_array(a, "np.outer"), as_array(b, "np.outer")
    limits.check_array([a.size, b.size], max(a.itemsize, b.itemsize))
    return quietly(np.outer, a, b)


@host_function("np.diag", example="np.diag([1, 2])")
def diag(v: Any, k: int = 0) -> Array:
    """A matrix's diagonal, or the matrix that has a vector as its diagonal."""
    v, k = as_array(v, "np.diag", "tf.diag(...)"), as_integer(k, "np.diag")
    limits.check_array([v.size + abs(k)] * 2 if v.ndim == 1 else [], v.itemsize)
    return np.diag(v, k).copy()


@host_function("np.trace", example="np.trace(np.eye(3))")
def trace(a: Any, offset: int = 0) -> Any:
    """The sum of a matrix's diagonal."""
    a = as_array(a, "np.trace", "tf.trace(...)")
    return np.trace(a, offset, dtype=dtype_of_total(a))


@host_function("np.linalg.norm", example="np.linalg.norm([3, 4])")
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    """The length of a vector, or of each vector along an axis. `ord=1` adds up the elements' sizes."""
    return _computed("linalg.norm", x, ord=ord, axis=as_axes(axis), keepdims=keepdims)


def _computed(name: str, *values: Any, **options: Any) -> Any:
    """The work can take minutes, and needs room for a few copies in float64."""
    arrays = [as_array(value, f"np.{name}") for value in values]
    limits.check_array([sum(array.size for array in arrays)], 24)
    is_spectral = options.get("ord") in (2, -2, "nuc") and arrays[0].ndim > 1 and not isinstance(options["axis"], int)
    if name in _BY_SINGULAR_VALUES or is_spectral:
        _check_finite(name, arrays)
    compute = functools.partial(operator.attrgetter(name)(np), **options)
    result = quietly(stoppable(compute), *arrays)
    parts = result if isinstance(result, tuple) else (result,)
    if any(np.iscomplexobj(part) and part.imag.any() for part in parts):
        message = f"np.{name} gives complex numbers here, and tfsh has none"
        raise TfshValueError("bad-argument", message, help="a symmetric matrix has real ones: see np.linalg.eigh")
    # From NumPy 2.5 on, eigenvalues have a complex dtype even if all are real.
    parts = tuple(part.real if np.iscomplexobj(part) else part for part in parts)
    return parts if isinstance(result, tuple) else parts[0]


def _check_finite(name: str, arrays: list[Array]) -> None:
    """LAPACK would complain on the terminal itself, and may never finish."""
    if not all(np.isfinite(array).all() for array in arrays):
        advice = "drop the rows that hold nan or inf, or scale very large numbers down"
        raise TfshValueError("bad-argument", f"np.{name} needs numbers that stay finite", help=advice)


def _of_one_matrix(name: str, help: str) -> Callable[..., Any]:
    def call(a: Any) -> Any:
        return as_counts(_computed(f"linalg.{name}", a))

    return offer(call, f"linalg.{name}", help, "[[2, 1], [1, 2]]")


inv = _of_one_matrix("inv", "The inverse of a square matrix.")
pinv = _of_one_matrix("pinv", "The pseudo-inverse, which any matrix has.")
det = _of_one_matrix("det", "The determinant of a square matrix.")
slogdet = _of_one_matrix("slogdet", "The determinant's sign, and the logarithm of its size.")
matrix_rank = _of_one_matrix("matrix_rank", "How many of a matrix's rows are independent.")
cholesky = _of_one_matrix("cholesky", "The lower triangle L for which `L @ L.T` is the matrix.")
qr = _of_one_matrix("qr", "Q, with orthonormal columns, and the upper triangle R, whose product is the matrix.")
eig = _of_one_matrix("eig", "The eigenvalues, and the eigenvectors as columns.")
eigvals = _of_one_matrix("eigvals", "The eigenvalues of a square matrix.")
eigh = _of_one_matrix("eigh", "The eigenvalues of a symmetric matrix, rising, and its eigenvectors as columns.")
eigvalsh = _of_one_matrix("eigvalsh", "The eigenvalues of a symmetric matrix, rising.")


@host_function("np.linalg.svd", example="u, s, vt = np.linalg.svd([[3, 0], [0, 4]]); s")
def svd(a: Any, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    """U, the singular values and V transposed. With `full_matrices=false`, U is no larger than the matrix."""
    a = as_array(a, "np.linalg.svd")
    if full_matrices and compute_uv:
        limits.check_array([*a.shape[:-2], *[max(a.shape[-2:], default=0)] * 2], 16)
    return _computed("linalg.svd", a, full_matrices=full_matrices, compute_uv=compute_uv)


@host_function("np.linalg.solve", example="np.linalg.solve([[2, 0], [0, 4]], [2, 2])")
def solve(a: Any, b: Any) -> Array:
    """The x for which `a @ x` is b."""
    a, b = (as_array(value, "np.linalg.solve", "matrix_solve(...)") for value in (a, b))
    check_product(a, b)
    return _computed("linalg.solve", a, b)


@host_function("np.linalg.lstsq", example="np.linalg.lstsq([[1], [2]], [2, 4])[0]")
def lstsq(a: Any, b: Any, rcond: float | None = None) -> Any:
    """The x that brings `a @ x` nearest to b; then the squared error, the rank of a, and its singular values."""
    a, b = (as_array(value, "np.linalg.lstsq") for value in (a, b))
    limits.check_array([*a.shape[1:], *b.shape[1:]], 16)
    return _computed("linalg.lstsq", a, b, rcond=rcond)


def _variables(user: str, x: Any, y: Any, rowvar: bool) -> list[Array]:
    arrays = [as_array(value, user) for value in ([x] if y is None else [x, y])]
    count = sum(array.shape[0 if rowvar else 1] if array.ndim > 1 else 1 for array in arrays)
    limits.check_array([count, count], 8)
    return arrays


@host_function("np.cov", example="np.cov([1, 2, 3], [2, 4, 7])")
def cov(m: Any, y: Any = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None) -> Array:
    """The covariance of each pair of rows, or with `rowvar=false` of columns."""
    return _computed("cov", *_variables("np.cov", m, y, rowvar), rowvar=rowvar, bias=bias, ddof=ddof)


@host_function("np.corrcoef", example="np.corrcoef([1, 2, 3], [2, 4, 7])")
def corrcoef(x: Any, y: Any = None, rowvar: bool = True) -> Any:
    """The correlation, from -1 to 1, of each pair of rows, or with `rowvar=false` of columns."""
    return _computed("corrcoef", *_variables("np.corrcoef", x, y, rowvar), rowvar=rowvar)


@host_function("np.polyfit", example="np.polyfit([0, 1, 2], [1, 3, 5], 1)")
def polyfit(x: Any, y: Any, deg: int) -> Array:
    """The coefficients, highest power first, of the polynomial of this degree that fits the points best."""
    x, y, deg = as_array(x, "np.polyfit"), as_array(y, "np.polyfit"), as_integer(deg, "np.polyfit")
    limits.check_array([x.size + math.prod(y.shape[1:]), deg], 24)
    _check_finite("polyfit", [quietly(np.power, x, 2.0 * deg)])
    if deg and not x.any():
        raise TfshValueError("bad-argument", "np.polyfit was given no x but 0", help="give points with different x")
    return _computed("polyfit", x, y, deg=deg)


@host_function("np.polyval", example="np.polyval([2, 1], [0, 1, 2])")
def polyval(p: Any, x: Any) -> Any:
    """The value at each x of the polynomial with these coefficients, highest power first."""
    return quietly(np.polyval, as_array(p, "np.polyval").ravel(), as_array(x, "np.polyval"))
