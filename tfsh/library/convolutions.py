"""Convolutions that are built on Conv2D: along a series, with gaps between a filter's cells, and backwards."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.library.layers.arguments import check_choice, chosen, one_for_each_axis, whole_number
from tfsh.ops.arrays import indexing, joins, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.folding import static_sizes
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.nn import convolution, dilation

_LAYOUTS = {"nhwc": "NHWC", "nwc": "NHWC", "nchw": "NCHW", "ncw": "NCHW"}
_IMAGE = "image = reshape(tf.range(16.0), [1, 4, 4, 1])\n"
_SHAPES = {
    "series": "[batch, steps, channels]",
    "images": "[batch, height, width, channels]",
    "filters": "[steps, channels in, channels out]",
    "square filters": "[height, width, channels in, channels out]",
}


def around(neutral: Any, values: list[Any], layout: str) -> list[Any]:
    """Values for the height and width, with `neutral` in the places of the batch and the channels."""
    return [neutral, *values, neutral] if layout == "NHWC" else [neutral, neutral, *values]


def _ranked(owner: str, x: Tensor, what: str) -> Tensor:
    if x.shape.ndims not in (None, _SHAPES[what].count(",") + 1):
        message = f"{owner} takes {what} of the shape {_SHAPES[what]}, and {x.label} has the shape {x.shape.text}"
        error = TfshValueError("wrong-rank", message, help=f"`expand_dims({spelling(x)}, -1)` adds an axis of size 1")
        raise error.about(x, f"has rank {x.shape.ndims}")
    return x


@function("nn.conv1d", example='run squeeze(conv1d([[[1.0], [2.0], [4.0]]], [[[-1.0]], [[1.0]]], 1, "VALID"))')
def conv1d(
    value: Any,
    filters: Any,
    stride: int,
    padding: str,
    use_cudnn_on_gpu: bool | None = None,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Slide filters [steps, in, out] along a series [batch, steps, in], `stride` steps at a time."""
    layout = chosen("data_format", data_format or "NWC", _LAYOUTS)
    height, strides = layout.index("H"), around(1, [1, whole_number("stride", stride)], layout)
    with name_scope(name, "conv1d"):
        images = shapes.expand_dims(_ranked("conv1d", convert(value, "ExpandDims/input"), "series"), height)
        filters = shapes.expand_dims(_ranked("conv1d", convert(filters, "ExpandDims_1/input"), "filters"), 0)
        y = convolution.conv2d(images, filters, strides, padding, use_cudnn_on_gpu is not False, layout)
        return shapes.squeeze(y, [height])


@function(
    "nn.conv2d_transpose",
    example="run squeeze(conv2d_transpose([[[[1.0], [2.0]]]], ones([2, 2, 1, 1]), [1, 2, 4, 1], [1, 2, 2, 1]))",
)
def conv2d_transpose(
    value: Any,
    filter: Any,
    output_shape: Any,
    strides: Any,
    padding: str = "SAME",
    data_format: str = "NHWC",
    name: str | None = None,
) -> Tensor:
    """conv2d backwards: each pixel of `value` paints a filter [height, width, out, in] onto a larger image.

    `output_shape` is that of the images from which conv2d, with these strides, would give the shape of `value`.
    """
    check_choice("data_format", data_format, "NHWC", "NCHW")
    with name_scope(name, "conv2d_transpose") as scope:
        value = _ranked("conv2d_transpose", convert(value, "value"), "images")
        filter = _ranked("conv2d_transpose", convert(filter, "filter"), "square filters")
        sizes = convert(output_shape, "output_shape")
        _check_channels(value, filter, sizes, data_format.index("C"))
        attrs = {"strides": strides, "padding": padding, "data_format": data_format}
        return build(convolution.CONV2D_BACKPROP_INPUT, sizes, filter, value, name=scope, **attrs)


def _check_channels(value: Tensor, filter: Tensor, sizes: Tensor, axis: int) -> None:
    wanted = static_sizes(sizes)
    if wanted.ndims not in (None, 4):
        message = f"`output_shape` is four sizes, not {wanted.text}"
        raise TfshValueError("bad-shape", message, help=f"give {_SHAPES['images']}")
    channels = [each.dims[axis] if each.dims else None for each in (wanted, value.shape)]
    if any(len({*pair} - {None}) > 1 for pair in zip(channels, (filter.shape.dims or ())[2:], strict=False)):
        message = f"the filter {filter.shape.text} cannot turn images of {value.shape.text} into {wanted.text}"
        advice = "here a filter is [height, width, channels out, channels in], the other way round from conv2d"
        raise TfshValueError("shape-mismatch", message, help=advice).about(filter, f"is {filter.shape.text}")


def check_steps(strides: list[int], gaps: list[int]) -> None:
    if max(strides) > 1 and max(gaps) > 1:
        message = "a convolution takes `strides` or a `dilation_rate` above 1, but not both"
        raise TfshValueError("bad-window", message, help="leave one of them out")
    if min(gaps) < 1:
        raise TfshValueError("bad-window", "a `dilation_rate` is at least 1", help="1 leaves no gaps in the filter")


def prepared(
    window: list[int], padding: str, strides: list[int], gaps: list[int], layout: str, name: str | None = None
) -> Callable[[Tensor, Any], Tensor]:
    """A function of a batch and a filter, along one axis or two. A dilated one works on every nth pixel in turn."""
    rate = convert(gaps, "dilation_rate", dtypes.int32)

    def plain(x: Tensor, filter: Any, edges: str = padding) -> Tensor:
        if len(window) == 1:
            return conv1d(x, filter, strides[0], edges, data_format=layout, name=name)
        return convolution.conv2d(x, filter, around(1, strides, layout), edges, data_format=layout, name=name)

    if max(gaps) == 1:
        return plain
    margins: Any = np.zeros([len(window), 2], np.int32)
    if padding == "SAME":
        convert(window, "filter_shape")
        reach = (np.array(window, np.int32) - 1) * np.array(gaps, np.int32)
        margins = np.stack([reach // 2, reach - reach // 2], 1)
    stacked = joins.stack(margins.tolist()) if padding == "SAME" else margins

    def dilated(x: Tensor, filter: Any) -> Tensor:
        if layout != "NHWC":
            message = "a dilated convolution needs its channels last"
            raise TfshValueError("not-supported", message, help="`transpose(x, [0, 2, 3, 1])` moves them there")
        paddings, crops = _to_whole_blocks(x, rate, gaps, stacked, margins)
        parts = build(dilation.SPACE_TO_BATCH, x, gaps, paddings)
        return build(dilation.BATCH_TO_SPACE, plain(parts, filter, "VALID"), gaps, crops)

    return dilated


def _to_whole_blocks(x: Tensor, rate: Tensor, gaps: list[int], stacked: Any, margins: Any) -> tuple[Any, Any]:
    """The margins that make each side a multiple of its gap, and how much of the result is surplus then."""
    axes = range(len(gaps))
    sides: Any = [x.shape.dims[axis + 1] if x.shape.dims else None for axis in axes]
    is_known = None not in sides
    if not is_known:
        sizes = shapes.shape(x)
        sides = joins.stack([indexing.subscript(sizes, axis + 1) for axis in axes])
    with name_scope("required_space_to_batch_paddings"):
        nodes = convert(sides, "input_shape"), rate, convert(stacked, "base_paddings")
        sides, block, margins = (np.array(sides, np.int32), np.array(gaps, np.int32), margins) if is_known else nodes
        before, after = margins[:, 0], margins[:, 1]
        surplus = (block - (sides + before + after) % block) % block
        after = after + surplus
        paddings = [[before[axis], after[axis]] for axis in axes]
        stacked_paddings = joins.stack(paddings, name="paddings")
        crops = [[0, surplus[axis]] for axis in axes]
        stacked_crops = joins.stack(crops, name="crops")
    if is_known:
        return np.array(paddings, np.int32), np.array(crops, np.int32)
    # TensorFlow takes each of the two apart and joins it again, row by row.
    return _rejoined(stacked_paddings, len(gaps)), _rejoined(stacked_crops, len(gaps))


def _rejoined(rows: Tensor, count: int) -> Tensor:
    return joins.concat([indexing.subscript(rows, slice(0, count))], 0)


@function("nn.convolution", example=_IMAGE + 'run squeeze(convolution(image, ones([2, 2, 1, 1]), "VALID"))')
def convolution_(
    input: Any,
    filter: Any,
    padding: str,
    strides: Any = None,
    dilation_rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
) -> Tensor:
    """conv1d or conv2d, as the filter's rank says. `strides` and `dilation_rate` leave out the batch and channels."""
    check_choice("padding", padding, "VALID", "SAME")
    with name_scope(name, "convolution") as scope:
        x, filter = convert(input, "input"), convert(filter, "filter")
        if filter.shape.sizes is None or len(filter.shape.sizes) not in (3, 4):
            message = f"a filter has 3 or 4 sizes, all known, and {filter.label} has the shape {filter.shape.text}"
            raise TfshValueError("wrong-rank", message, help=f"for images it is {_SHAPES['square filters']}")
        if x.shape.ndims not in (None, len(filter.shape.sizes)):
            message = f"{x.label} has the shape {x.shape.text}, and needs the filter's rank: {filter.shape.text}"
            raise TfshValueError("wrong-rank", message, help=f"images are {_SHAPES['images']}")
        window = list(filter.shape.sizes[:-2])
        steps = one_for_each_axis("strides", 1 if strides is None else strides, len(window))
        gaps = one_for_each_axis("dilation_rate", 1 if dilation_rate is None else dilation_rate, len(window))
        check_steps(steps, gaps)
        return prepared(window, padding, steps, gaps, chosen("data_format", data_format or "NHWC", _LAYOUTS), scope)(
            x, filter
        )


@function("nn.atrous_conv2d", example=_IMAGE + 'run squeeze(atrous_conv2d(image, ones([2, 2, 1, 1]), 2, "VALID"))')
def atrous_conv2d(value: Any, filters: Any, rate: int, padding: str, name: str | None = None) -> Tensor:
    """conv2d with the filter's cells `rate` pixels apart, so that it sees further with no more weights."""
    return convolution_(value, filters, padding, dilation_rate=rate, name=name)
