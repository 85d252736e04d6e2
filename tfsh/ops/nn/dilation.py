"""How imported graphs dilate a convolution: they deal an image's pixels out to several smaller images, and back."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from tfsh.errors import TfshValueError
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Namespace, OpDef, type_attr
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.ops.core.building import build
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.shape_rules import with_rank
from tfsh.ops.core.sizes import INDEX_TYPE


def _moved_shape(op: Operation, batch: Callable[[int, int], float], side: Callable[[int, int, int], float]) -> Shape:
    """`batch(size, blocks)` and `side(size, block, margin)` give the new sizes, which must come out whole."""
    x, dims = op.inputs[0], op.inputs[0].shape.dims
    with_rank(op, op.inputs[1], 1)
    with_rank(op, op.inputs[2], 2)
    block, margins = static_value(op.inputs[1]), static_value(op.inputs[2])
    if dims is None or block is None:
        return UNKNOWN if dims is None else Shape.of_rank(len(dims))
    misfit = TfshValueError(
        "shape-mismatch",
        f"{op.type} cannot use blocks of {block.tolist()} on the shape {x.shape.text}",
        help="feed images of the size that the graph was built for",
    ).about(x, f"is {x.shape.text}")
    bad_margins = margins is not None and (margins.shape != (len(block), 2) or (margins < 0).any())
    if len(dims) <= len(block) or (block < 1).any() or bad_margins:
        raise misfit
    sizes = [None if dims[0] is None else batch(dims[0], int(block.prod()))]
    for axis, size in enumerate(dims[1 : 1 + len(block)]):
        sizes.append(
            None if size is None or margins is None else side(size, int(block[axis]), int(margins[axis].sum()))
        )
    if any(size is not None and (size < 0 or size % 1) for size in sizes):
        raise misfit
    return Shape([*(None if size is None else int(size) for size in sizes), *dims[len(sizes) :]])


def _order(count: int, rank: int) -> list[int]:
    """From [batch, rows, row in block, columns, column in block, ...] to the places in the block first."""
    return [*range(2, 2 * count + 1, 2), 0, *range(1, 2 * count, 2), *range(2 * count + 1, rank + count)]


def _space_to_batch(xp: Namespace, x: Array, block_shape: Array, paddings: Array) -> Array:
    block, rest = block_shape.tolist(), x.shape[1 + len(block_shape) :]
    x = xp.pad(x, [(0, 0), *paddings.tolist(), *[(0, 0)] * len(rest)])
    counts = [size // each for size, each in zip(x.shape[1:], block, strict=False)]
    split = x.reshape(len(x), *(size for pair in zip(counts, block, strict=True) for size in pair), *rest)
    return split.transpose(_order(len(block), x.ndim)).reshape(len(x) * math.prod(block), *counts, *rest)


def _batch_to_space(xp: Namespace, x: Array, block_shape: Array, crops: Array) -> Array:
    block, rest = block_shape.tolist(), x.shape[1 + len(block_shape) :]
    batch, order = len(x) // math.prod(block), _order(len(block), x.ndim)
    sizes = [count * each for count, each in zip(x.shape[1:], block, strict=False)]
    split = x.reshape(*block, batch, *x.shape[1:]).transpose([order.index(axis) for axis in range(len(order))])
    kept = (slice(before, size - after) for size, (before, after) in zip(sizes, crops.tolist(), strict=True))
    return split.reshape(batch, *sizes, *rest)[(slice(None), *kept)]


SPACE_TO_BATCH: OpDef = OpDef(
    "SpaceToBatchND",
    "input: T, block_shape: Tblock_shape, paddings: Tpaddings -> output: T",
    {"T": type_attr(), "Tblock_shape": INDEX_TYPE, "Tpaddings": INDEX_TYPE},
    summary="Pads images, then makes a smaller image for each place within a block of pixels.",
    shape=lambda op: _moved_shape(op, operator.mul, lambda size, block, padding: (size + padding) / block),
    kernel=_space_to_batch,
    gradient=(lambda op, dy: build(BATCH_TO_SPACE, dy, *op.inputs[1:]), None, None),
    sample=(([[1.0, 2.0, 3.0]], [2], [[0, 1]]), {}),
    host_inputs=("block_shape", "paddings"),
)

BATCH_TO_SPACE: OpDef = OpDef(
    "BatchToSpaceND",
    "input: T, block_shape: Tblock_shape, crops: Tcrops -> output: T",
    {"T": type_attr(), "Tblock_shape": INDEX_TYPE, "Tcrops": INDEX_TYPE},
    summary="Weaves several small images into one, then crops it.",
    shape=lambda op: _moved_shape(op, operator.truediv, lambda size, block, crop: size * block - crop),
    kernel=_batch_to_space,
    gradient=(lambda op, dy: build(SPACE_TO_BATCH, dy, *op.inputs[1:]), None, None),
    sample=(([[1.0, 3.0], [2.0, 0.0]], [2], [[0, 1]]), {}),
    host_inputs=("block_shape", "crops"),
)
