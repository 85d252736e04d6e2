"""Convolution: small filters that slide over images, and its two gradients.

With every window laid out as a row, all three are matrix products: y = windows @ filter.
`strips.py` has a quicker way for small filters on the CPU.
"""

from __future__ import annotations

import functools
import math
import operator
from typing import Any

from tfsh import limits
from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape, Size
from tfsh.ops.arrays import shapes
from tfsh.ops.core.building import build, build_like
from tfsh.ops.core.shape_rules import with_rank
from tfsh.ops.nn import strips
from tfsh.ops.nn.window_rules import (
    DATA_FORMAT,
    PADDING,
    channels_last,
    check_gradient_shape,
    four_sizes,
    image_shape,
    image_sizes,
    window_counts,
)
from tfsh.ops.nn.windows import Windows, for_each, joined, windows_of

_ELEMENTS_AT_ONCE = 1 << 19  # enough for a product at full speed, and few enough for the processor's cache
_ATTRS = {
    "T": type_attr(dtypes.FLOATS),
    "strides": Attr("list(int)"),
    "use_cudnn_on_gpu": Attr("bool", True),
    "padding": PADDING,
    "data_format": DATA_FORMAT,
    "dilations": Attr("list(int)", (1, 1, 1, 1)),
}
_FILTER_HELP = "a filter is [height, width, channels in, channels out], such as [5, 5, 1, 32]"
_EXAMPLE = """\
image = reshape(tf.range(9.0), [1, 3, 3, 1])
filter = reshape([1.0, -1.0, 2.0, 0.5], [2, 2, 1, 1])
y = conv2d(image, filter, [1, 1, 1, 1], "VALID")
"""


def _result_shape(op: Operation, image: tuple[Size, ...], filter: tuple[Size, ...]) -> Shape:
    if None not in (image[3], filter[2]) and image[3] != filter[2]:
        images, filters = op.inputs[:2]
        error = TfshValueError(
            "shape-mismatch",
            f"the filter {Shape(filter).text} does not suit images of shape {image_shape(op, *image).text}",
            help=f"its third size counts the channels coming in: {Shape((*filter[:2], image[3], filter[3])).text}",
        )
        raise error.about(images, f"has {image[3]} as its channels").about(filters, f"expects {filter[2]}")
    height, width = window_counts(op, image[1:3], filter[:2])
    return image_shape(op, image[0], height, width, filter[3])


def _convolution_shape(op: Operation) -> Shape:
    return _result_shape(op, image_sizes(op, op.inputs[0]), with_rank(op, op.inputs[1], 4, _FILTER_HELP))


def _as_matrix(array: Array, row_axes: int) -> Array:
    return array.reshape(math.prod(array.shape[:row_axes]), math.prod(array.shape[row_axes:]))


def _as_rows(xp: Namespace, windows: Windows, images: Array) -> Array:
    return _as_matrix(windows.by_window.take(xp, images), 2)


def _convolve(xp: Namespace, images: Array, filter: Array, *, op: Operation, state: dict[str, Any]) -> Array:
    windows = windows_of(op, state, images.shape[1:3], filter.shape[:2])
    sizes, weights = (len(images), *windows.counts, filter.shape[3]), _as_matrix(filter, 3)
    limits.check_array(sizes, 2 * images.dtype.itemsize)
    if strips.suits(xp, windows, len(images), filter.shape, filter.dtype) and strips.saves_copying(filter.shape):
        return strips.convolve(windows, images, filter)
    parts = windows.parts(xp, images.shape, _ELEMENTS_AT_ONCE, sizes[3])
    return joined(xp, lambda part: _as_rows(xp, windows, images[part]) @ weights, parts, sizes, images.dtype)


def _input_gradient(op: Operation, images: Tensor, filter: Tensor, dy: Tensor) -> Tensor:
    return build_like(op, CONV2D_BACKPROP_INPUT, shapes.shape(images), filter, dy)


def _filter_gradient(op: Operation, images: Tensor, filter: Tensor, dy: Tensor) -> Tensor:
    return build_like(op, CONV2D_BACKPROP_FILTER, images, shapes.shape(filter), dy)


CONV2D = OpDef(
    "Conv2D",
    "input: T, filter: T -> output: T",
    _ATTRS,
    summary="Slides filters over images, and sums the products in each window.",
    shape=_convolution_shape,
    kernel=_convolve,
    gradient=(
        lambda op, dy: _input_gradient(op, op.inputs[0], op.inputs[1], dy),
        lambda op, dy: _filter_gradient(op, op.inputs[0], op.inputs[1], dy),
    ),
    example=_EXAMPLE + "run squeeze(y)",
)


@function("nn.conv2d", example=CONV2D.example)
def conv2d(
    input: Any,
    filter: Any,
    strides: Any,
    padding: str,
    use_cudnn_on_gpu: bool = True,
    data_format: str = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Slide filters [height, width, in, out] over images [batch, height, width, in].

    `strides` is [1, down, across, 1]. With "VALID" padding every window lies inside the image; "SAME"
    adds zeros around it, so that a stride of 1 keeps its size.
    """
    attrs = {"use_cudnn_on_gpu": use_cudnn_on_gpu, "data_format": data_format, "dilations": dilations}
    return build(CONV2D, input, filter, name=name, strides=strides, padding=padding, **attrs)


def _input_gradient_shape(op: Operation) -> Shape:
    sizes, filter, dy = op.inputs
    image = four_sizes(op, sizes)
    check_gradient_shape(op, dy, _result_shape(op, channels_last(op, image), with_rank(op, filter, 4, _FILTER_HELP)))
    return Shape(image)


def _backprop_input(
    xp: Namespace, input_sizes: Array, filter: Array, dy: Array, *, op: Operation, state: dict[str, Any]
) -> Array:
    sizes = tuple(input_sizes.tolist())
    windows, weights = windows_of(op, state, sizes[1:3], filter.shape[:2]), _as_matrix(filter, 3).T
    if strips.suits(xp, windows, len(dy), filter.shape, dy.dtype) and strips.can_reverse(windows, filter):
        return strips.input_gradient(windows, filter, dy)

    def compute(part: slice) -> Array:
        cells = _as_matrix(dy[part], 3) @ weights
        return windows.scatter(xp, windows.by_window, cells.reshape(len(dy[part]), *windows.shape, sizes[3]))

    return joined(xp, compute, windows.parts(xp, sizes, _ELEMENTS_AT_ONCE, dy.shape[3]), sizes, dy.dtype)


CONV2D_BACKPROP_INPUT = OpDef(
    "Conv2DBackpropInput",
    "input_sizes: int32, filter: T, out_backprop: T -> output: T",
    _ATTRS,
    summary="Carries the gradient of a convolution back to its images.",
    shape=_input_gradient_shape,
    kernel=_backprop_input,
    gradient=(
        None,
        lambda op, ddx: _filter_gradient(op, ddx, op.inputs[1], op.inputs[2]),
        lambda op, ddx: build_like(op, CONV2D, ddx, op.inputs[1]),
    ),
    example=_EXAMPLE + "run squeeze(gradients(y, image)[0])",
    host_inputs=("input_sizes",),
)


def _filter_gradient_shape(op: Operation) -> Shape:
    images, sizes, dy = op.inputs
    filter = four_sizes(op, sizes)
    check_gradient_shape(op, dy, _result_shape(op, image_sizes(op, images), filter))
    return Shape(filter)


def _backprop_filter(
    xp: Namespace, images: Array, filter_sizes: Array, dy: Array, *, op: Operation, state: dict[str, Any]
) -> Array:
    sizes = tuple(filter_sizes.tolist())
    windows = windows_of(op, state, images.shape[1:3], sizes[:2])
    if strips.suits(xp, windows, len(dy), sizes, dy.dtype) and strips.saves_copying(sizes) and windows.down.stride == 1:
        return strips.filter_gradient(windows, images, dy).reshape(sizes)
    parts = windows.parts(xp, images.shape, _ELEMENTS_AT_ONCE, sizes[3])
    shares = for_each(xp, lambda part: _as_rows(xp, windows, images[part]).T @ _as_matrix(dy[part], 3), parts)
    return functools.reduce(operator.add, shares).reshape(sizes)


CONV2D_BACKPROP_FILTER = OpDef(
    "Conv2DBackpropFilter",
    "input: T, filter_sizes: int32, out_backprop: T -> output: T",
    _ATTRS,
    summary="Carries the gradient of a convolution back to its filters.",
    shape=_filter_gradient_shape,
    kernel=_backprop_filter,
    gradient=(
        lambda op, ddw: _input_gradient(op, op.inputs[0], ddw, op.inputs[2]),
        None,
        lambda op, ddw: build_like(op, CONV2D, op.inputs[0], ddw),
    ),
    example=_EXAMPLE + "run squeeze(gradients(y, filter)[0])",
    host_inputs=("filter_sizes",),
)
