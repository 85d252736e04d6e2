"""What can be computed from a sparse tensor without making it dense: a matrix product, and edit distances."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.arrays import arranging, fills, gathers, sparse
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_list, static_sizes
from tfsh.ops.core.scatter import scatter_add
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import with_rank
from tfsh.ops.math import reductions


def _product_shape(op: Operation) -> Shape:
    sparse.check_parts(*op.inputs[:3])
    a = static_sizes(op.inputs[2]).merge(Shape([None, None]))
    if a is None:
        raise TfshValueError("wrong-rank", "the sparse factor must be a matrix", help="give it two sizes")
    rows, inner = a.as_list()[:: -1 if op.attrs["adjoint_a"] else 1]
    other, columns = with_rank(op, op.inputs[3], 2)[:: -1 if op.attrs["adjoint_b"] else 1]
    if None not in (inner, other) and inner != other:
        message = f"cannot multiply the sparse {Shape([rows, inner]).text} by {Shape([other, columns]).text}"
        raise TfshValueError("matmul-sizes", message, help="the inner sizes must agree")
    return Shape([rows, columns])


def _product(xp: Namespace, at: Array, values: Array, sizes: Array, b: Array, *, op: Operation) -> Array:
    turn = -1 if op.attrs["adjoint_a"] else 1
    (rows, inner), (height, width) = sparse.checked_places(at, sizes)[::turn], sizes.tolist()[::turn]
    b = b.T if op.attrs["adjoint_b"] else b
    if width != len(b):
        message = f"cannot multiply the sparse {[height, width]} by {list(b.shape)}"
        raise InvalidArgumentError("matmul-sizes", message, help="the inner sizes must agree")
    return scatter_add(xp, height, rows, values[:, None] * b[inner])


def _to_values(op: Operation, dy: Tensor) -> Tensor:
    at, b = op.inputs[0], op.inputs[3]
    rows, inner = (at[:, 1], at[:, 0]) if op.attrs["adjoint_a"] else (at[:, 0], at[:, 1])
    b = arranging.transpose(b) if op.attrs["adjoint_b"] else b
    return reductions.reduce_sum(gathers.gather(dy, rows) * gathers.gather(b, inner), 1)


def _to_dense_factor(op: Operation, dy: Tensor) -> Tensor:
    slope = build(PRODUCT, *op.inputs[:3], dy, adjoint_a=not op.attrs["adjoint_a"])
    return arranging.transpose(slope) if op.attrs["adjoint_b"] else slope


PRODUCT: OpDef = OpDef(
    "SparseTensorDenseMatMul",
    "a_indices: Tindices, a_values: T, a_shape: int64, b: T -> product: T",
    {
        "T": type_attr(dtypes.NUMBERS),
        "Tindices": type_attr(dtypes.INDICES, dtypes.int64),
        "adjoint_a": Attr("bool", False),
        "adjoint_b": Attr("bool", False),
    },
    summary="Multiplies a sparse matrix by an ordinary one.",
    shape=_product_shape,
    kernel=_product,
    gradient=(None, _to_values, None, _to_dense_factor),
    host_only=True,
    example="x = SparseTensor([[0, 1], [1, 0]], [7.0, 8.0], [2, 2])\nrun sparse_tensor_dense_matmul(x, [[1.0], [2.0]])",
)


@function("sparse_tensor_dense_matmul", "sparse.sparse_dense_matmul", "sparse.matmul", example=PRODUCT.example)
def sparse_tensor_dense_matmul(
    sp_a: Any, b: Any, adjoint_a: bool = False, adjoint_b: bool = False, name: str | None = None
) -> Tensor:
    """`sp_a @ b` for a sparse matrix and an ordinary one. The work grows with the number of values, not of zeros."""
    a = sparse.as_sparse(sp_a, "sparse_tensor_dense_matmul")
    with name_scope(name, "SparseTensorDenseMatMul"):
        return build(PRODUCT, *a, convert(b, "b"), adjoint_a=adjoint_a, adjoint_b=adjoint_b)


def _distances_shape(op: Operation) -> Shape:
    sparse.check_parts(*op.inputs[:3])
    sparse.check_parts(*op.inputs[3:])
    guess, truth = static_list(op.inputs[2]), static_list(op.inputs[5])
    return UNKNOWN if guess is None or truth is None else Shape(map(max, guess[:-1], truth[:-1]))


def _sequences(indices: Array, values: Array, sizes: Array) -> dict[tuple[int, ...], list[Any]]:
    sparse.checked_places(indices[:, :-1], sizes)
    found: dict[tuple[int, ...], list[Any]] = {}
    for place, value in zip(indices[:, :-1].tolist(), values.tolist(), strict=True):
        found.setdefault(tuple(place), []).append(value)
    return found


def _edits(guess: list[Any], truth: list[Any]) -> int:
    """costs[j] is the fewest edits that turn as much of the guess as has been read into truth[:j]."""
    costs = list(range(len(truth) + 1))
    for item in guess:
        before, costs = costs, [costs[0] + 1]
        for j, wanted in enumerate(truth):
            costs.append(min(before[j] + (item != wanted), before[j + 1] + 1, costs[j] + 1))
    return costs[-1]


def _distances(xp: Namespace, *parts: Array, normalize: bool) -> Array:
    if not len(parts[2]) == len(parts[5]) >= 2:
        message = "edit_distance needs two sparse tensors of one rank, 2 or more"
        raise InvalidArgumentError("wrong-rank", message, help="the last axis goes along a sequence")
    sizes = np.maximum(parts[2], parts[5])[:-1]
    guesses, truths = _sequences(parts[0], parts[1], sizes), _sequences(parts[3], parts[4], sizes)
    result = np.zeros(fills.checked_sizes(sizes, np.float32(0)), np.float32)
    for place in guesses.keys() | truths.keys():
        truth = truths.get(place, [])
        edits = _edits(guesses.get(place, []), truth)
        result[place] = edits if not normalize else edits / len(truth) if truth else np.inf
    return result


EDIT_DISTANCE = OpDef(
    "EditDistance",
    "hypothesis_indices: int64, hypothesis_values: T, hypothesis_shape: int64, "
    "truth_indices: int64, truth_values: T, truth_shape: int64 -> output: float32",
    {"normalize": Attr("bool", True), "T": type_attr()},
    summary="Counts the insertions, deletions and replacements that turn each sequence into another.",
    shape=_distances_shape,
    kernel=_distances,
    gradient=NO_GRADIENT,
    host_only=True,
    example='at = [[0, 0], [0, 1], [0, 2]]\ncat = SparseTensor(at, ["c", "a", "t"], [1, 3])\n'
    'run edit_distance(cat, SparseTensor(at, ["c", "u", "t"], [1, 3]), normalize=false)',
)


@function("edit_distance", example=EDIT_DISTANCE.example)
def edit_distance(hypothesis: Any, truth: Any, normalize: bool = True, name: str | None = "edit_distance") -> Tensor:
    """The Levenshtein distance between the sequences along the last axis of two sparse tensors.

    With `normalize`, each distance is divided by the length of the true sequence.
    """
    parts = (*sparse.as_sparse(hypothesis, "edit_distance"), *sparse.as_sparse(truth, "edit_distance"))
    return build(EDIT_DISTANCE, *parts, normalize=normalize, name=name)
