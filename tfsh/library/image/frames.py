"""Flip, crop, pad and resize an image, [height, width, channels], or a batch of them."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.catalog import Constant
from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.graph.wording import shown
from tfsh.library.assertions import after, assert_, assert_positive
from tfsh.library.control_flow import cond
from tfsh.ops.arrays import arranging, indexing, joins, padding, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.folding import static_sizes
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.image import resizing
from tfsh.ops.math import arithmetic, reductions, unary
from tfsh.ops.random.distributions import random_uniform

BILINEAR = Constant("image.ResizeMethod.BILINEAR", 0)
NEAREST_NEIGHBOR = Constant("image.ResizeMethod.NEAREST_NEIGHBOR", 1)


def example(call: str) -> str:
    return f"x = reshape(tf.range(12.0), [3, 4, 1])\nrun squeeze(tf.image.{call})"


def as_image(value: Any, name: str = "image") -> Tensor:
    """One of unknown rank is taken for a single image."""
    x = convert(value, name)
    if x.shape.ndims is None:
        x.set_shape([None] * 3)
    if x.shape.ndims not in (3, 4) or 0 in x.shape.as_list():
        message = f"an image is [height, width, channels], and {x.label} has the shape {x.shape.text}"
        advice = f"a grey image has one channel, which `expand_dims({spelling(x)}, -1)` adds; a batch goes in front"
        raise TfshValueError("wrong-rank", message, help=advice).about(x, f"is {x.shape.text}")
    return x


def checked(value: Any) -> Tensor:
    x = as_image(value)
    return after([] if x.shape.sizes else [assert_positive(shapes.shape(x), ["the image is empty"])], x)


def _axis(x: Tensor, of_one_image: int) -> int:
    return of_one_image + len(x.shape) - 3


def _flips(word: str, axis: int, way: str) -> tuple[Any, Any]:
    def flip(image: Any) -> Tensor:
        with name_scope(word):
            x = checked(image)
            return arranging.reverse(x, [_axis(x, axis)])

    def maybe_flip(image: Any, seed: int | None = None) -> Tensor:
        with name_scope(f"random_{word}") as scope:
            x = checked(image)
            if x.shape.ndims == 3:
                is_flipped = random_uniform([], 0, 1.0, seed=seed) < 0.5
                return cond(is_flipped, lambda: arranging.reverse(x, [axis]), lambda: x, name=scope)
            count = shapes.shape(x)[0]
            draws = random_uniform([count], 0, 1.0, seed=seed)
            flips = casts.cast(unary.round_(shapes.reshape(draws, [count, 1, 1, 1])), x.dtype)
            return flips * arranging.reverse(x, [axis + 1]) + (1 - flips) * x

    flip.__doc__, maybe_flip.__doc__ = f"The image mirrored {way}.", f"Each image, mirrored {way} in half of the runs."
    flip.__name__, maybe_flip.__name__ = word, f"random_{word}"
    first, second = (
        function(f"image.{each.__name__}", example=example(f"{each.__name__}(x)"))(each) for each in (flip, maybe_flip)
    )
    return first, second


flip_left_right, random_flip_left_right = _flips("flip_left_right", 1, "from left to right")
flip_up_down, random_flip_up_down = _flips("flip_up_down", 0, "from top to bottom")


@function("image.transpose_image", "image.transpose", example=example("transpose_image(x)"))
def transpose_image(image: Any) -> Tensor:
    """The image with its rows as columns."""
    with name_scope("transpose"):
        x = checked(image)
        return arranging.transpose(x, [1, 0, 2] if x.shape.ndims == 3 else [0, 2, 1, 3])


@function("random_crop", "image.random_crop", example=example("random_crop(x, [2, 2, 1])"))
def random_crop(value: Any, size: Any, seed: int | None = None, name: str | None = None) -> Tensor:
    """A block of this size, one number for each axis, from a place that is drawn anew in each run."""
    with name_scope(name, "random_crop") as scope:
        x, size = convert(value, "value"), convert(size, "size", dtypes.int32)
        whole = shapes.shape(x)
        whole = after([assert_(reductions.reduce_all(whole >= size), ["the crop is too large:", whole, size])], whole)
        places = whole - size + 1
        draws = random_uniform(shapes.shape(whole), maxval=np.iinfo(np.int32).max, dtype=dtypes.int32, seed=seed)
        return indexing.slice_(x, draws % places, size, scope)


def _height_and_width(x: Tensor) -> list[Any]:
    """Numbers where they are known, and nodes for the others."""
    known = x.shape.as_list()
    return [shapes.shape(x)[axis] if known[axis] is None else known[axis] for axis in (-3, -2)]


def _as_batch(x: Tensor) -> Tensor:
    return shapes.expand_dims(x, 0) if x.shape.ndims == 3 else x


def _finished(result: Tensor, like: Tensor, *size: Any) -> Tensor:
    """State the size of the result, and take away a batch that `like` does not have."""
    known = [int(each) if isinstance(each, int | np.integer) else None for each in size]
    result.set_shape([*result.shape.as_list()[:-3], *known, like.shape.as_list()[-1]])
    return result if result.shape.ndims == like.shape.ndims else shapes.squeeze(result, [0])


def _check_margins(*margins: Any) -> None:
    """Those that only a run knows are refused by Slice and Pad."""
    if any(isinstance(each, int | np.integer) and each < 0 for each in margins):
        advice = "the offsets count from 0 at the top left, and the smaller picture must lie within the larger"
        raise TfshValueError("bad-shape", "the box does not fit the image", help=advice)


@function("image.crop_to_bounding_box", example=example("crop_to_bounding_box(x, 1, 1, 2, 2)"))
def crop_to_bounding_box(
    image: Any, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """The box of the target size whose top left corner is at the offsets."""
    with name_scope("crop_to_bounding_box"):
        x = as_image(image)
        batch = checked(_as_batch(x))
        (height, width), top, left = _height_and_width(batch), offset_height, offset_width
        _check_margins(top, left, target_height - 1, target_width - 1)
        _check_margins(height - top - target_height, width - left - target_width)
        box = indexing.slice_(batch, joins.stack([0, top, left, 0]), joins.stack([-1, target_height, target_width, -1]))
        return _finished(box, x, target_height, target_width)


@function("image.pad_to_bounding_box", example=example("pad_to_bounding_box(x, 1, 0, 4, 5)"))
def pad_to_bounding_box(
    image: Any, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """The image on a black ground of the target size, with its top left corner at the offsets."""
    with name_scope("pad_to_bounding_box"):
        x = as_image(image)
        batch = checked(_as_batch(x))
        (height, width), top, left = _height_and_width(batch), offset_height, offset_width
        margins = [top, target_height - top - height, left, target_width - left - width]
        _check_margins(*margins)
        padded = padding.pad(batch, shapes.reshape(joins.stack([0, 0, *margins, 0, 0]), [4, 2]))
        return _finished(padded, x, target_height, target_width)


def _above_zero(size: Any) -> Any:
    return max(size, 0) if isinstance(size, int | np.integer) else arithmetic.maximum(size, 0)


@function("image.resize_image_with_crop_or_pad", example=example("resize_image_with_crop_or_pad(x, 5, 2)"))
def resize_image_with_crop_or_pad(image: Any, target_height: Any, target_width: Any) -> Tensor:
    """The middle of the image in the target size: cut off where it is too large, and black where it is too small."""
    with name_scope("resize_image_with_crop_or_pad"):
        x, target = as_image(image), (target_height, target_width)
        batch = checked(_as_batch(x))
        extra = [size - wanted for size, wanted in zip(_height_and_width(batch), target, strict=True)]
        kept = [wanted - _above_zero(-more) for wanted, more in zip(target, extra, strict=True)]
        middle = crop_to_bounding_box(batch, *(_above_zero(more // 2) for more in extra), *kept)
        top, left = (_above_zero(-more // 2) for more in extra)
        padded = pad_to_bounding_box(middle, top, left, *target)
        return _finished(after([], padded), x, *target)


@function("image.central_crop", example=example("central_crop(x, 0.5)"))
def central_crop(image: Any, central_fraction: float) -> Tensor:
    """The middle of the image: this fraction of its height and of its width."""
    if not 0 < central_fraction <= 1:
        message = f"cannot keep the fraction {central_fraction} of an image"
        raise TfshValueError("bad-argument", message, help="use more than 0, and at most 1")
    with name_scope("central_crop"):
        if central_fraction == 1:
            return convert(image, "image")
        x = checked(image)
        sizes, front = _height_and_width(x), _axis(x, 0)
        exact = [size if isinstance(size, int) else casts.to_double(size) for size in sizes]
        margins = [(size - size * central_fraction) / 2 for size in exact]
        margins = [int(each) if isinstance(each, float) else casts.to_int32(each) for each in margins]
        kept = [size - margin * 2 for size, margin in zip(sizes, margins, strict=True)]
        middle = indexing.slice_(x, joins.stack([*[0] * front, *margins, 0]), joins.stack([*[-1] * front, *kept, -1]))
        return _finished(middle, x, *kept)


@function("image.resize_images", "image.resize", example=example("resize_images(x, [2, 2])"))
def resize_images(images: Any, size: Any, method: int = 0, align_corners: bool = False) -> Tensor:
    """An image, or a batch of them, stretched to [height, width].

    Pixels are blended, into f32, unless `method` is tf.image.ResizeMethod.NEAREST_NEIGHBOR.
    """
    if method not in (BILINEAR.value, NEAREST_NEIGHBOR.value):
        advice = "use tf.image.ResizeMethod.BILINEAR or tf.image.ResizeMethod.NEAREST_NEIGHBOR"
        raise TfshValueError(
            "not-supported", f"tfsh has no way of resizing with the number {shown(method)}", help=advice
        )
    with name_scope("resize"):
        x = as_image(images, "images")
        batch, size = _as_batch(x), convert(size, "size", dtypes.int32)
        if (wanted := static_sizes(size).sizes) is None or list(wanted) != batch.shape.as_list()[1:3]:
            resize = resizing.resize_nearest_neighbor if method else resizing.resize_bilinear
            batch = resize(batch, size, align_corners)
        return _finished(batch, x, None, None)
