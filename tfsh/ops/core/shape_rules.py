"""The shape rules and checks that many ops share."""

from __future__ import annotations

from itertools import zip_longest

from tfsh.errors import TfshError, TfshValueError
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.shapes import SCALAR, UNKNOWN, Shape, Size
from tfsh.ops.core.conversion import spelling

BROADCAST_HELP = "shapes line up from the right, and each pair of sizes must be equal or hold a 1"


def unchanged(op: Operation) -> Shape:
    """The shape of the first input."""
    return op.inputs[0].shape


def scalar(op: Operation) -> Shape:
    return SCALAR


def no_outputs(op: Operation) -> tuple[Shape, ...]:
    return ()


def broadcast(op: Operation) -> Shape:
    """Line the two shapes up from the right. Sizes must agree, except that a size of 1 is repeated."""
    x, y = op.inputs[0], op.inputs[1]
    left, right = x.shape.dims, y.shape.dims
    if left is None or right is None:
        return UNKNOWN
    if left == right or not right:
        return x.shape
    sizes: list[Size] = []
    for a, b in zip_longest(reversed(left), reversed(right), fillvalue=1):
        if a not in (None, 1) and b not in (None, 1, a):
            raise _cannot_broadcast(op, x, y, -1 - len(sizes))
        sizes.append(broadcast_size(a, b))
    return Shape(reversed(sizes))


def broadcast_size(a: Size, b: Size) -> Size:
    """The size that two sizes which agree give together. An unknown one may turn out to be 1."""
    return b if a == 1 or (a is None and b != 1) else a


def _cannot_broadcast(op: Operation, x: Tensor, y: Tensor, axis: int) -> TfshError:
    advice = BROADCAST_HELP
    for table, vector in ((x, y), (y, x)):
        if table.shape.ndims == 2 and vector.shape.as_list() == table.shape.as_list()[:1]:
            advice = f"to pair each row with one number, make a column: `{spelling(vector)}[:, none]`"
    if op.type == "Mul" and x.shape.ndims == y.shape.ndims == 2 and x.shape.as_list()[1] == y.shape.as_list()[0]:
        advice = f"`*` multiplies element by element; the matrix product is {spelling(x)} @ {spelling(y)}"
    error = TfshValueError(
        "broadcast-mismatch", f"{op.type} cannot pair the shapes {x.shape.text} and {y.shape.text}", help=advice
    )
    for tensor in (x, y):
        sizes = tensor.shape.as_list()
        error.about(tensor, f"is {tensor.shape.text}, with {sizes[axis]} on axis {len(sizes) + axis}")
    return error


def same_shape(op: Operation, *tensors: Tensor) -> Shape:
    """The one shape of these tensors, or of all the inputs, which do not broadcast."""
    first, *others = tensors or op.inputs
    shape = first.shape
    for other in others:
        merged = shape.merge(other.shape)
        if merged is None:
            error = TfshValueError(
                "shape-mismatch",
                f"{op.type} needs equal shapes, and got {shape.text} and {other.shape.text}",
                help=f"it does not broadcast; give {other.label} the shape {shape.text}",
            )
            raise error.about(first, f"is {first.shape.text}").about(other, f"is {other.shape.text}")
        shape = merged
    return shape


def with_rank(op: Operation, tensor: Tensor, rank: int, help: str = "") -> tuple[Size, ...]:
    """The sizes of an input that must have this many axes."""
    dims = tensor.shape.dims
    if dims is not None and len(dims) != rank:
        raise _wrong_rank(op, tensor, str(rank), help)
    return (None,) * rank if dims is None else dims


def vector_from_vectors(op: Operation) -> Shape:
    """A length that only a run can tell, where each input must have rank 1."""
    for tensor in op.inputs:
        with_rank(op, tensor, 1)
    return Shape([None])


def with_rank_at_least(op: Operation, tensor: Tensor, rank: int, help: str = "") -> tuple[Size, ...] | None:
    dims = tensor.shape.dims
    if dims is not None and len(dims) < rank:
        raise _wrong_rank(op, tensor, f"{rank} or more", help)
    return dims


def _wrong_rank(op: Operation, tensor: Tensor, wanted: str, help: str) -> TfshError:
    return TfshValueError(
        "wrong-rank",
        f"{op.type} needs a tensor of rank {wanted} here, and {tensor.label} has the shape {tensor.shape.text}",
        help=help or f"the rank is the number of axes; `reshape({spelling(tensor)}, [...])` changes it",
    ).about(tensor, f"has rank {tensor.shape.ndims}")


def checked_axis(axis: int, rank: int, tensor: Tensor) -> int:
    """An axis counted from the front, of the `rank` that there are to choose from."""
    if not -rank <= axis < rank:
        raise TfshValueError(
            "bad-axis",
            f"axis {axis} is out of range for {tensor.label}, whose shape is {tensor.shape.text}",
            help=f"use an axis from 0 to {rank - 1}, or -1 for the last" if rank else "a scalar has no axis to name",
        ).about(tensor, f"has rank {tensor.shape.ndims}")
    return axis % rank
