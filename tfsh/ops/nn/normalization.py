"""Batch normalization of images as one op, which the layers use for speed."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import fills, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.shape_rules import with_rank
from tfsh.ops.core.sources import constant
from tfsh.ops.math import arithmetic, unary
from tfsh.ops.math.reductions import reduce_mean, reduce_sum
from tfsh.ops.nn.window_rules import DATA_FORMAT, image_shape, image_sizes

_LEAST_EPSILON = 1.001e-5  # cuDNN's, to which TensorFlow holds every device
_BATCH_ATTRS = {
    "T": type_attr((dtypes.float32,)),
    "epsilon": Attr("float", float(np.float32(0.0001))),
    "data_format": DATA_FORMAT,
    "is_training": Attr("bool", True),
}
_IMAGES = "images = reshape([1.0, 2.0, 4.0, -1.0, 0.5, 3.0, 2.0, 7.0], [2, 1, 2, 2])\n"


def _one_for_each_channel(op: Operation, images: Tensor, vectors: tuple[Tensor, ...]) -> tuple[Shape, Shape]:
    *sizes, channels = image_sizes(op, images)
    for vector in vectors:
        (count,) = with_rank(op, vector, 1, "give a vector, with one number for each channel")
        if None not in (count, channels) and count != channels:
            message = f"{op.type} needs one number for each of {channels} channels, and {vector.label} has {count}"
            error = TfshValueError("shape-mismatch", message, help=f"give it the shape [{channels}]")
            raise error.about(images, f"is {images.shape.text}").about(vector, f"is {vector.shape.text}")
        channels = channels if count is None else count
    return image_shape(op, sizes[0], sizes[1], sizes[2], channels), Shape([channels])


def _batch_shapes(op: Operation) -> list[Shape]:
    images, vector = _one_for_each_channel(op, op.inputs[0], op.inputs[1 : 3 if op.attrs["is_training"] else 5])
    return [images, *[vector] * 4]


def _rows(x: Array, data_format: str) -> Array:
    """A row for each pixel and a column for each channel."""
    x = x if data_format == "NHWC" else x.transpose(0, 2, 3, 1)
    return x.reshape(x.shape[0] * x.shape[1] * x.shape[2], x.shape[3])


def _like(rows: Array, x: Array, data_format: str) -> Array:
    if data_format == "NHWC":
        return rows.reshape(x.shape)
    return rows.reshape(len(x), *x.shape[2:], x.shape[1]).transpose(0, 3, 1, 2)


def _normalize(
    xp: Namespace, x: Array, scale: Array, offset: Array, mean: Array, variance: Array, *, op: Operation
) -> Any:
    layout, is_training = op.attrs["data_format"], op.attrs["is_training"]
    rows = _rows(x, layout)
    mean = rows.sum(axis=0) / len(rows) if is_training else mean
    centred = rows - mean
    variance = (centred * centred).sum(axis=0) / len(rows) if is_training else variance
    y = centred * (scale / xp.sqrt(variance + op.attrs["epsilon"])) + offset
    # The variance that goes into a moving average is the unbiased estimate.
    unbiased = variance * (len(rows) / max(len(rows) - 1, 1)) if is_training else variance
    return _like(y, x, layout), mean, unbiased, mean, variance


def _batch_gradients(op: Operation, dy: Tensor | None, *of_moments: Tensor | None) -> list[Tensor | None]:
    """In plain ops, so that a student can read them."""
    dy = fills.zeros_like(op.inputs[0]) if dy is None else dy
    x, scale, _, mean, variance = op.inputs
    is_last = op.attrs["data_format"] == "NHWC"
    axes = [0, 1, 2] if is_last else [0, 2, 3]
    scale, mean, variance = (each if is_last else shapes.reshape(each, [-1, 1, 1]) for each in (scale, mean, variance))
    centred = x - (reduce_mean(x, axes, True) if op.attrs["is_training"] else mean)
    variance = reduce_mean(unary.square(centred), axes, True) if op.attrs["is_training"] else variance
    factor = unary.rsqrt(variance + op.attrs["epsilon"])
    normal = centred * factor
    along, free = dy * normal, dy
    if op.attrs["is_training"]:  # A change that moves the whole batch's mean or spread is undone.
        free = dy - reduce_mean(dy, axes, True) - normal * reduce_mean(along, axes, True)
    dx = free * (scale * factor)
    if op.attrs["is_training"] and any(each is not None for each in of_moments):
        dx += _through_moments(op, centred, of_moments)
    return [dx, reduce_sum(along, axes), reduce_sum(dy, axes), None, None]


def _through_moments(op: Operation, centred: Tensor, slopes: tuple[Tensor | None, ...]) -> Tensor:
    """For the rare loss that uses the mean or the variance that the node gives out."""
    channels = [-1] if op.attrs["data_format"] == "NHWC" else [-1, 1, 1]
    of_mean, of_unbiased, of_kept_mean, of_variance = (
        fills.zeros_like(centred) if each is None else shapes.reshape(each, channels) for each in slopes
    )
    count = casts.to_float(shapes.size(centred) // shapes.size(op.inputs[1]))
    of_squares = of_variance / count + of_unbiased / arithmetic.maximum(count - 1, 1)
    return (of_mean + of_kept_mean) / count + 2 * centred * of_squares


FUSED_BATCH_NORM = OpDef(
    "FusedBatchNorm",
    "x: T, scale: T, offset: T, mean: T, variance: T"
    " -> y: T, batch_mean: T, batch_variance: T, reserve_space_1: T, reserve_space_2: T",
    _BATCH_ATTRS,
    summary="Gives each channel of a batch of images a mean of 0 and a variance of 1, then scales and shifts it.",
    shape=_batch_shapes,
    kernel=_normalize,
    gradient=_batch_gradients,
    example=_IMAGES + "run fused_batch_norm(images, [1.0, 2.0], [0.0, 0.5])",
)


@function("nn.fused_batch_norm", example=FUSED_BATCH_NORM.example)
def fused_batch_norm(
    x: Any,
    scale: Any,
    offset: Any,
    mean: Any = None,
    variance: Any = None,
    epsilon: float = 0.001,
    data_format: str = "NHWC",
    is_training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """batch_normalization of images in one node. It gives the result, and each channel's mean and variance.

    While `is_training` it finds those two from the batch. Otherwise pass them.
    """
    x, scale, offset = convert(x, "input"), convert(scale, "scale"), convert(offset, "offset")
    if any((each is None) != bool(is_training) for each in (mean, variance)):
        message = "fused_batch_norm takes a `mean` and a `variance` when it is not training, and only then"
        raise TfshValueError("bad-argument", message, help="pass both with `is_training=false`, or leave all three out")
    mean, variance = (constant([]) if each is None else each for each in (mean, variance))
    attrs = {"epsilon": max(epsilon, _LEAST_EPSILON), "data_format": data_format, "is_training": is_training}
    y, mean, variance, _, _ = build(FUSED_BATCH_NORM, x, scale, offset, mean, variance, name=name, **attrs)
    return y, mean, variance


def _batch_gradient_shapes(op: Operation) -> list[Shape]:
    images, vector = _one_for_each_channel(op, op.inputs[1], op.inputs[2:3])
    return [images, vector, vector, Shape([0]), Shape([0])]


def _backward(xp: Namespace, dy: Array, x: Array, scale: Array, mean: Array, variance: Array, *, op: Operation) -> Any:
    layout = op.attrs["data_format"]
    rows, factor = _rows(dy, layout), 1 / xp.sqrt(variance + op.attrs["epsilon"])
    normal = (_rows(x, layout) - mean) * factor
    of_scale, of_offset = (rows * normal).sum(axis=0), rows.sum(axis=0)
    free = rows - (of_offset + normal * of_scale) / len(rows) if op.attrs["is_training"] else rows
    return _like(free * (scale * factor), x, layout), of_scale, of_offset, scale[:0], scale[:0]


FUSED_BATCH_NORM_GRAD = OpDef(
    "FusedBatchNormGrad",
    "y_backprop: T, x: T, scale: T, reserve_space_1: T, reserve_space_2: T"
    " -> x_backprop: T, scale_backprop: T, offset_backprop: T, reserve_space_3: T, reserve_space_4: T",
    _BATCH_ATTRS,
    summary="Carries a gradient back through FusedBatchNorm, in an imported graph.",
    shape=_batch_gradient_shapes,
    kernel=_backward,
    sample=(([[[[1.0], [0.0], [2.0]]]], [[[[0.0], [3.0], [6.0]]]], [2.0], [3.0], [6.0]), {}),
)
