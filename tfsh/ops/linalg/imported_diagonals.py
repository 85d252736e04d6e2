"""The diagonal ops that TensorFlow 2 builds for `eye`, `trace` and their gradients, which imported graphs hold."""

from __future__ import annotations

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, UnimplementedError
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN
from tfsh.ops.core.shape_rules import unchanged

# `align` says how to pack several diagonals of different lengths, so it changes nothing for one.
_ATTRS = {"T": type_attr(), "align": Attr("string", "RIGHT_LEFT")}
_MATRIX = [[1.0, 2.0], [3.0, 4.0]]


def _diagonal(xp: Namespace, matrices: Array, k: Array, padding: Array = None) -> Array:
    if np.any(k):
        advice = "cut the other diagonals out with gather_nd"
        raise UnimplementedError("not-supported", f"tfsh works on the main diagonal only, not on k={k}", help=advice)
    if np.ndim(matrices) < 2:
        message = f"a tensor of the shape {list(np.shape(matrices))} has no diagonal"
        raise InvalidArgumentError("wrong-rank", message, help="give it a matrix, or a batch of them")
    return np.diagonal(matrices, axis1=-2, axis2=-1).copy()


def _with_diagonal(xp: Namespace, matrices: Array, diagonal: Array, k: Array) -> Array:
    wanted = _diagonal(xp, matrices, k).shape
    if np.shape(diagonal) != wanted:
        message = f"the diagonal has the shape {list(np.shape(diagonal))}, and the matrix needs {list(wanted)}"
        raise InvalidArgumentError("shape-mismatch", message, help="give one number for each place on the diagonal")
    result, places = np.array(matrices), np.arange(wanted[-1])
    result[..., places, places] = diagonal
    return result


def _from_diagonal(xp: Namespace, diagonal: Array, k: Array, rows: Array, columns: Array, padding: Array) -> Array:
    if np.ndim(rows) or np.ndim(columns):
        message = "num_rows and num_cols are one number each"
        raise InvalidArgumentError("wrong-rank", message, help="leave out the square brackets")
    *batch, length = np.shape(diagonal) or (0,)
    shape = (*batch, max(int(rows), length), max(int(columns), length))
    limits.check_array(shape, diagonal.dtype.itemsize)
    return _with_diagonal(xp, np.full(shape, padding, diagonal.dtype), diagonal, k)


MATRIX_DIAG_PART_V3 = OpDef(
    "MatrixDiagPartV3",
    "input: T, k: int32, padding_value: T -> diagonal: T",
    _ATTRS,
    summary="Takes the diagonal of each matrix.",
    shape=lambda op: UNKNOWN,
    kernel=_diagonal,
    host_only=True,
    sample=([_MATRIX, 0, 0.0], {}),
)
MATRIX_SET_DIAG_V3 = OpDef(
    "MatrixSetDiagV3",
    "input: T, diagonal: T, k: int32 -> output: T",
    _ATTRS,
    summary="Replaces the diagonal of each matrix.",
    shape=unchanged,
    kernel=_with_diagonal,
    host_only=True,
    sample=([_MATRIX, [7.0, 8.0], 0], {}),
)
MATRIX_DIAG_V3 = OpDef(
    "MatrixDiagV3",
    "diagonal: T, k: int32, num_rows: int32, num_cols: int32, padding_value: T -> output: T",
    _ATTRS,
    summary="Makes a diagonal matrix of each row.",
    shape=lambda op: UNKNOWN,
    kernel=_from_diagonal,
    host_only=True,
    sample=([[1.0, 2.0], 0, -1, 3, 0.0], {}),
)
