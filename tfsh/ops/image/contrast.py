"""Move the pixels of each channel toward its mean, or away from it."""

from __future__ import annotations

from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Namespace, OpDef
from tfsh.graph.shapes import Shape
from tfsh.ops.core.shape_rules import with_rank, with_rank_at_least


def _shape(op: Operation) -> Shape:
    with_rank_at_least(op, op.inputs[0], 3, "an image is [height, width, channels]")
    with_rank(op, op.inputs[1], 0, "the factor is one number")
    return op.inputs[0].shape


def _contrast(xp: Namespace, images: Array, factor: Array) -> Array:
    if not images.size:
        return images
    mean = images.mean(axis=(-3, -2), keepdims=True)
    return (images - mean) * factor + mean


ADJUST_CONTRAST = OpDef(
    "AdjustContrastv2",
    "images: float32, contrast_factor: float32 -> output: float32",
    {},
    summary="Multiplies each pixel's distance from the mean of its channel.",
    shape=_shape,
    kernel=_contrast,
    example="run tf.image.adjust_contrast([[[0.2], [0.6]]], 2.0)",
)
