"""Eigenvectors by the textbook's method: reflections leave three diagonals, and rotations then leave one.

An eigenvector's sign is arbitrary, and follows from the method. TensorFlow uses this one, so a small matrix, whose
vectors a book would print, gets the book's signs.
"""

from __future__ import annotations

import numpy as np

from tfsh.graph.opdef import Array

LARGEST = 12
_SWEEPS_FOR_EACH_ROW = 30


def eigen(lower: Array) -> tuple[Array, Array]:
    """The eigenvalues in order, and the vectors, of the symmetric matrix that has this lower triangle."""
    scale, tiny = abs(np.tril(lower)).max() or 1, np.finfo(lower.dtype)
    matrix, vectors = _three_diagonals((np.tril(lower) + np.tril(lower, -1).T) / scale)
    for _ in range(_SWEEPS_FOR_EACH_ROW * len(matrix)):
        sizes = abs(matrix.diagonal())
        is_joined = abs(matrix.diagonal(-1)) > np.maximum(2 * tiny.eps * (sizes[:-1] + sizes[1:]), tiny.tiny)
        if not is_joined.any():
            break
        first = last = int(np.flatnonzero(is_joined)[-1]) + 1
        while first and is_joined[first - 1]:
            first -= 1
        _sweep(matrix[first : last + 1, first : last + 1], vectors[:, first : last + 1])
    else:
        return np.linalg.eigh(lower)
    order = np.argsort(matrix.diagonal(), kind="stable")
    return matrix.diagonal()[order] * scale, vectors[:, order]


def _three_diagonals(matrix: Array) -> tuple[Array, Array]:
    identity = np.eye(len(matrix), dtype=matrix.dtype)
    vectors = identity.copy()
    for column in range(len(matrix) - 2):
        normal = matrix[:, column].copy()
        normal[: column + 1] = 0
        if np.square(normal[column + 2 :]).sum() > np.finfo(matrix.dtype).tiny:
            normal[column + 1] += np.linalg.norm(normal) * (1 if normal[column + 1] >= 0 else -1)
            mirror = identity - 2 * np.outer(normal, normal) / (normal @ normal)
            matrix, vectors = mirror @ matrix @ mirror, vectors @ mirror
    return _cleaned(matrix), vectors


def _cleaned(matrix: Array) -> Array:
    """Exactly symmetric, and without what rounding left off the three diagonals."""
    below = np.diag(matrix.diagonal(-1), -1)
    return np.diag(matrix.diagonal()) + below + below.T


def _sweep(block: Array, vectors: Array) -> None:
    """One QR step with Wilkinson's shift, in place. Each rotation pushes a stray element one row further down."""
    half, corner = (block[-2, -2] - block[-1, -1]) / 2, block[-1, -2]
    shift = block[-1, -1] - corner * (corner / (half + np.hypot(half, corner) * (1 if half >= 0 else -1)))
    x, z = block[0, 0] - shift, block[1, 0]
    for k in range(len(block) - 1):
        if k:
            x, z = block[k : k + 2, k - 1]
        if length := np.hypot(x, z):
            turn, pair = np.array([[x, -z], [z, x]]) / length, slice(k, k + 2)
            block[pair] = turn.T @ block[pair]
            block[:, pair], vectors[:, pair] = block[:, pair] @ turn, vectors[:, pair] @ turn
    block[...] = _cleaned(block)
