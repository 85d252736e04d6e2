"""Give images another size. Each new row, and then each new column, is a weighted sum of one or two old ones."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import shapes
from tfsh.ops.core.building import build, build_like
from tfsh.ops.core.folding import static_sizes
from tfsh.ops.core.scatter import scatter_add
from tfsh.ops.core.shape_rules import with_rank

_ATTRS = {"T": type_attr(dtypes.NUMBERS), "align_corners": Attr("bool", False)}
_BATCH = "it takes [batch, height, width, channels]; `tf.image.resize_images` takes one image too"
_TINY = "x = const [[[[1.0], [2.0]], [[3.0], [5.0]]]]\n"


def _resized_shape(op: Operation) -> Shape:
    batch, _, _, channels = with_rank(op, op.inputs[0], 4, _BATCH)
    size = static_sizes(op.inputs[1]).merge(Shape([None, None]))
    if size is None:
        message = "the new size of an image is two numbers"
        raise TfshValueError("bad-shape", message, help="give the height and the width, as in [28, 28]")
    return Shape([batch, *size.as_list(), channels])


def _sources(old: int, new: int, op: Operation) -> list[tuple[Array, Array]]:
    """Pairs of: the old line that each new line takes from, and its weight."""
    if min(old, new) < 1:
        message = f"an image cannot be resized from {old} lines to {new}"
        raise InvalidArgumentError("bad-shape", message, help="each height and width must be 1 or more")
    is_aligned = op.attrs["align_corners"]
    scale = (old - 1) / (new - 1) if is_aligned and new > 1 else old / new
    at = np.arange(new, dtype=np.float32) * np.float32(scale)
    before = np.minimum(np.floor(at + 0.5 if is_aligned and "Nearest" in op.type else at), old - 1)
    lines, beyond = before.astype(np.int32), (at - before).reshape(-1, 1, 1, 1)
    if "Nearest" in op.type:
        return [(lines, np.ones((), op.attrs["T"].numpy))]
    return [(lines, 1 - beyond), (np.minimum(lines + 1, old - 1), beyond)]


def _resize(xp: Namespace, images: Array, size: Array, *, op: Operation) -> Array:
    limits.check_array([len(images), *map(max, size.tolist(), images.shape[1:3]), images.shape[3]], 4)
    images = images.astype(op.outputs[0].dtype.numpy)
    for axis, new in enumerate(size.tolist(), 1):
        old = images.swapaxes(0, axis)
        parts = [old[xp.asarray(lines)] * xp.asarray(weight) for lines, weight in _sources(len(old), new, op)]
        images = sum(parts[1:], parts[0]).swapaxes(0, axis)
    return images


def _spread_back(xp: Namespace, dy: Array, size: Any, op: Operation) -> Array:
    for axis, old in enumerate(size, 1):
        new = dy.swapaxes(0, axis)
        sources = _sources(old, len(new), op)
        parts = [scatter_add(xp, old, xp.asarray(lines), new * xp.asarray(weight)) for lines, weight in sources]
        dy = sum(parts[1:], parts[0]).swapaxes(0, axis)
    return dy.astype(op.attrs["T"].numpy)


def _size_of_input(op: Operation) -> Tensor:
    return shapes.shape(op.inputs[0])[1:3]


BILINEAR: OpDef = OpDef(
    "ResizeBilinear",
    "images: T, size: int32 -> resized_images: float32",
    _ATTRS,
    summary="Resizes images by blending the four nearest pixels.",
    shape=_resized_shape,
    kernel=_resize,
    gradient=(
        lambda op, dy: build_like(op, BILINEAR_GRAD, dy, op.inputs[0]) if op.attrs["T"].is_floating else None,
        None,
    ),
    host_inputs=("size",),
    example=_TINY + "run squeeze(tf.image.resize_bilinear(x, [3, 4]))",
)
BILINEAR_GRAD: OpDef = OpDef(
    "ResizeBilinearGrad",
    "grads: float32, original_image: T -> output: T",
    {**_ATTRS, "T": type_attr(dtypes.FLOATS)},
    summary="The gradient of ResizeBilinear.",
    shape=lambda op: op.inputs[1].shape,
    kernel=lambda xp, dy, x, *, op: _spread_back(xp, dy, x.shape[1:3], op),
    gradient=(lambda op, dy: build_like(op, BILINEAR, dy, _size_of_input(op)), None),
    example=_TINY + "run gradients(tf.image.resize_bilinear(x, [3, 4]), x)",
)
NEAREST: OpDef = OpDef(
    "ResizeNearestNeighbor",
    "images: T, size: int32 -> resized_images: T",
    _ATTRS,
    summary="Resizes images by repeating or dropping pixels.",
    shape=_resized_shape,
    kernel=_resize,
    gradient=(lambda op, dy: build_like(op, NEAREST_GRAD, dy, _size_of_input(op)), None),
    host_inputs=("size",),
    example=_TINY + "run squeeze(tf.image.resize_nearest_neighbor(x, [3, 4]))",
)
NEAREST_GRAD: OpDef = OpDef(
    "ResizeNearestNeighborGrad",
    "grads: T, size: int32 -> output: T",
    _ATTRS,
    summary="The gradient of ResizeNearestNeighbor.",
    shape=_resized_shape,
    kernel=lambda xp, dy, size, *, op: _spread_back(xp, dy, size.tolist(), op),
    gradient=(lambda op, dy: build_like(op, NEAREST, dy, _size_of_input(op)), None),
    host_inputs=("size",),
    example=_TINY + "run gradients(tf.image.resize_nearest_neighbor(x, [3, 4]), x)",
)


@function("image.resize_bilinear", example=BILINEAR.example)
def resize_bilinear(images: Any, size: Any, align_corners: bool = False, name: str | None = None) -> Tensor:
    """A batch of images in the size [height, width], as f32, with the pixels blended."""
    return build(BILINEAR, images, size, align_corners=align_corners, name=name)


@function("image.resize_nearest_neighbor", example=NEAREST.example)
def resize_nearest_neighbor(images: Any, size: Any, align_corners: bool = False, name: str | None = None) -> Tensor:
    """A batch of images in the size [height, width], with pixels repeated or dropped."""
    return build(NEAREST, images, size, align_corners=align_corners, name=name)
