"""The attrs and the shape rules that convolution and pooling share."""

from __future__ import annotations

from typing import Any

from tfsh.errors import InvalidArgumentError, TfshValueError, UnimplementedError
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Attr
from tfsh.graph.shapes import Shape, Size
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.folding import static_sizes
from tfsh.ops.core.shape_rules import with_rank

DATA_FORMAT = Attr("string", "NHWC", ("NHWC", "NCHW"))
PADDING = Attr("string", allowed=("SAME", "VALID"))


def channels_last(op: Operation, values: tuple[Any, ...]) -> tuple[Any, ...]:
    """Four sizes or steps in the order batch, height, width, channels, whatever the node's own order."""
    return values if op.attrs["data_format"] == "NHWC" else (values[0], *values[2:], values[1])


def image_shape(op: Operation, batch: Size, height: Size, width: Size, channels: Size) -> Shape:
    last = op.attrs["data_format"] == "NHWC"
    return Shape((batch, height, width, channels) if last else (batch, channels, height, width))


def image_sizes(op: Operation, images: Tensor) -> tuple[Size, ...]:
    advice = f"images are [batch, height, width, channels]; for MNIST, `reshape({spelling(images)}, [-1, 28, 28, 1])`"
    return channels_last(op, with_rank(op, images, 4, advice))


def steps(op: Operation, key: str) -> tuple[int, ...]:
    """An attr that holds a positive number for each of the four axes."""
    values = op.attrs.get(key, (1, 1, 1, 1))
    if len(values) != 4 or min(values) < 1:
        size = max(1, *values) if values else 1
        raise TfshValueError(
            "bad-window",
            f"`{key}` of {op.type} is four positive numbers, not {list(values)}",
            help=f"give one each for batch, height, width and channels: [1, {size}, {size}, 1]",
        )
    return channels_last(op, values)


def window_counts(op: Operation, sizes: tuple[Size, ...], window: tuple[Size, ...]) -> list[Size]:
    """How many windows fit down and across an image with this height and width."""
    counts: list[Size] = []
    for size, cells, stride, gap in zip(
        sizes, window, steps(op, "strides")[1:3], steps(op, "dilations")[1:3], strict=True
    ):
        reach = 1 if op.attrs["padding"] == "SAME" else None if cells is None else (cells - 1) * gap + 1
        if size is None or reach is None:
            counts.append(None)
        elif reach > size and op.attrs["padding"] == "VALID":
            message = f"a window of {reach} pixels does not fit an image of {Shape(sizes).text} pixels"
            advice = 'use a smaller window, or "SAME" padding, which lets a window hang over the edge'
            raise TfshValueError("bad-window", message, help=advice)
        else:
            counts.append((size - reach) // stride + 1)
    return counts


def four_sizes(op: Operation, sizes: Tensor) -> tuple[Size, ...]:
    """The shape that a gradient node is told to give."""
    shape = static_sizes(sizes)
    if shape.ndims not in (None, 4):
        message = f"{op.type} needs four sizes, not {shape.text}"
        raise TfshValueError("bad-shape", message, help="pass `shape(x)` for the tensor whose gradient this is")
    return shape.dims or (None,) * 4


def check_gradient_shape(op: Operation, dy: Tensor, expected: Shape) -> None:
    if not dy.shape.fits(expected):
        message = f"{op.type} needs a gradient of shape {expected.text}, and got {dy.shape.text}"
        error = TfshValueError("shape-mismatch", message, help="a gradient has the shape of the result that it is for")
        raise error.about(dy, f"is {dy.shape.text}")


def check_runnable(op: Operation) -> None:
    is_pooling = "ksize" in op.attrs
    if op.attrs["data_format"] != "NHWC":
        raise (InvalidArgumentError if is_pooling else UnimplementedError)(
            "not-supported",
            f"{op.type} runs only on images with their channels last",
            help='leave data_format as "NHWC"; `transpose(x, [0, 2, 3, 1])` moves the channels there',
        )
    for key in ("ksize", "strides", "dilations"):
        batch, height, width, channels = steps(op, key)
        if batch != 1 or channels != 1:
            raise (UnimplementedError if is_pooling else InvalidArgumentError)(
                "bad-window",
                f"{op.type} slides over height and width only, and `{key}` is {list(op.attrs[key])}",
                help=f"the first and last must be 1: [1, {max(batch, height)}, {max(width, channels)}, 1]",
            )
