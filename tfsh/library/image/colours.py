"""Change the values of pixels. Floats run from 0 to 1, and whole numbers from 0 to the largest of their dtype."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.dtypes import DType, as_dtype
from tfsh.graph.nodes import Tensor
from tfsh.library.contractions import tensordot
from tfsh.library.image.frames import checked, example
from tfsh.ops.arrays import arranging, fills, joins, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.image.contrast import ADJUST_CONTRAST
from tfsh.ops.math import arithmetic, reductions, unary
from tfsh.ops.nn.activations import relu
from tfsh.ops.random.distributions import random_uniform

_BRIGHTNESS_OF_RED_GREEN_BLUE = [0.2989, 0.5870, 0.1140]


def _white(dtype: DType) -> int:
    return int(np.iinfo(dtype.numpy).max)


def _saturated(x: Tensor, dtype: DType) -> Tensor:
    """Within what the dtype of whole numbers can hold."""
    own, wanted = (np.finfo if x.dtype.is_floating else np.iinfo)(x.dtype.numpy), np.iinfo(dtype.numpy)
    x = arithmetic.maximum(x, convert(wanted.min, "min", x.dtype)) if float(own.min) < wanted.min else x
    return arithmetic.minimum(x, convert(wanted.max, "max", x.dtype)) if float(own.max) > wanted.max else x


@function("image.convert_image_dtype", example="run tf.image.convert_image_dtype(const [0, 51, 255] u8, f32)")
def convert_image_dtype(image: Any, dtype: Any, saturate: bool = False, name: str | None = None) -> Tensor:
    """Cast and rescale, so that white stays white: 255 in u8 is 1.0 in f32. `saturate` clips what would not fit."""
    x, target = convert(image, "image"), as_dtype(dtype).base_dtype
    source = x.dtype.base_dtype
    if source is target:
        return identity(x, name)
    with name_scope(name, "convert_image") as scope:
        if target.is_floating:
            if source.is_floating:
                return casts.cast(x, target, scope)
            return arithmetic.multiply(casts.cast(x, target), 1 / _white(source), scope)
        if source.is_floating:
            x = arithmetic.multiply(x, _white(target) + 0.5)
        elif _white(source) > _white(target):
            x = arithmetic.div(x, (_white(source) + 1) // (_white(target) + 1))
        else:
            wider = casts.cast(_saturated(x, target) if saturate else x, target)
            return arithmetic.multiply(wider, (_white(target) + 1) // (_white(source) + 1), scope)
        return casts.cast(_saturated(x, target) if saturate else x, target, scope)


@function("image.rgb_to_grayscale", example="run tf.image.rgb_to_grayscale([[[1.0, 0.0, 0.0], [1.0, 1.0, 1.0]]])")
def rgb_to_grayscale(images: Any, name: str | None = None) -> Tensor:
    """One channel of brightness in place of red, green and blue."""
    with name_scope(name, "rgb_to_grayscale") as scope:
        x = convert(images, "images")
        grey = tensordot(convert_image_dtype(x, dtypes.float32), _BRIGHTNESS_OF_RED_GREEN_BLUE, [-1, -1])
        return convert_image_dtype(shapes.expand_dims(grey, -1), x.dtype, name=scope)


@function("image.grayscale_to_rgb", example=example("grayscale_to_rgb(x)"))
def grayscale_to_rgb(images: Any, name: str | None = None) -> Tensor:
    """Three equal channels in place of one."""
    with name_scope(name, "grayscale_to_rgb") as scope:
        x = convert(images, "images")
        once = fills.ones(shapes.expand_dims(shapes.rank(x) - 1, 0), dtypes.int32)
        result = arranging.tile(x, joins.concat([once, shapes.expand_dims(3, 0)], 0), scope)
        if x.shape.dims is not None:
            result.set_shape([*x.shape.dims[:-1], 3])
        return result


@function("image.per_image_standardization", example=example("per_image_standardization(x)"))
def per_image_standardization(image: Any) -> Tensor:
    """Each image shifted and scaled to the mean 0 and the standard deviation 1, as f32."""
    with name_scope("per_image_standardization") as scope:
        x = checked(image)
        count, x = reductions.reduce_prod(shapes.shape(x)[-3:]), casts.cast(x, dtypes.float32)
        mean = reductions.reduce_mean(x, [-1, -2, -3], True)
        variance = reductions.reduce_mean(unary.square(x), [-1, -2, -3], True) - unary.square(mean)
        # An image of one colour has no spread to divide by.
        spread = arithmetic.maximum(unary.sqrt(relu(variance)), unary.rsqrt(casts.cast(count, dtypes.float32)))
        return arithmetic.div(arithmetic.subtract(x, mean), spread, scope)


@function("image.adjust_brightness", example=example("adjust_brightness(x, 0.5)"))
def adjust_brightness(image: Any, delta: Any) -> Tensor:
    """Add `delta` to each pixel, where white is 1."""
    with name_scope("adjust_brightness") as scope:
        x = convert(image, "image")
        brighter = arithmetic.add(convert_image_dtype(x, dtypes.float32), casts.cast(delta, dtypes.float32), scope)
        return convert_image_dtype(brighter, x.dtype, True)


@function("image.adjust_contrast", example=ADJUST_CONTRAST.example)
def adjust_contrast(images: Any, contrast_factor: Any) -> Tensor:
    """Multiply each pixel's distance from the mean of its channel."""
    with name_scope("adjust_contrast") as scope:
        x = convert(images, "images")
        changed = build(ADJUST_CONTRAST, convert_image_dtype(x, dtypes.float32), contrast_factor, name=scope)
        return convert_image_dtype(changed, x.dtype, True)


@function("image.random_brightness", example=example("random_brightness(x, 0.5)"))
def random_brightness(image: Any, max_delta: float, seed: int | None = None) -> Tensor:
    """Make the image brighter or darker by up to `max_delta`, drawn anew in each run."""
    if max_delta < 0:
        raise TfshValueError("bad-argument", f"`max_delta` cannot be {max_delta}", help="use 0 or more")
    return adjust_brightness(image, random_uniform([], -max_delta, max_delta, seed=seed))


@function("image.random_contrast", example=example("random_contrast(x, 0.5, 1.5)"))
def random_contrast(image: Any, lower: float, upper: float, seed: int | None = None) -> Tensor:
    """Change the contrast by a factor between `lower` and `upper`, drawn anew in each run."""
    if not 0 <= lower < upper:
        message = f"cannot draw a contrast from {lower} to {upper}"
        raise TfshValueError("bad-argument", message, help="`lower` is 0 or more, and `upper` is above it")
    return adjust_contrast(image, random_uniform([], lower, upper, seed=seed))
