"""Pooling: one number, the largest or the mean, for each window of each channel. Padding never counts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.errors import UnimplementedError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape, Size
from tfsh.ops.arrays import fills, shapes
from tfsh.ops.core.building import build, build_like
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.nn.window_rules import (
    DATA_FORMAT,
    PADDING,
    channels_last,
    check_gradient_shape,
    four_sizes,
    image_shape,
    image_sizes,
    steps,
    window_counts,
)
from tfsh.ops.nn.windows import Windows, joined, windows_of

_ELEMENTS_AT_ONCE = 1 << 18  # few enough to stay in the processor's cache
_WINDOW = {
    "ksize": Attr("list(int)", minimum=4),
    "strides": Attr("list(int)", minimum=4),
    "padding": PADDING,
    "data_format": DATA_FORMAT,
}
_MAX_ATTRS = {**_WINDOW, "T": type_attr(dtypes.NUMBERS, dtypes.float32)}
_AVG_ATTRS = {**_WINDOW, "T": type_attr(dtypes.FLOATS)}


def _example(pool: str, fetch: str) -> str:
    return (
        "image = reshape([1.0, 5.0, 2.0, 0.0, 3.0, 4.0, 8.0, 6.0], [1, 2, 4, 1])\n"
        f'y = {pool}(image, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")\nrun squeeze({fetch})'
    )


def _result_shape(op: Operation, image: tuple[Size, ...]) -> Shape:
    window, strides, channels = steps(op, "ksize"), steps(op, "strides"), image[3]
    height, width = window_counts(op, image[1:3], window[1:3])
    if channels is not None and op.kind is MAX_POOL:
        channels = max(0, (channels - (window[3] if op.attrs["padding"] == "VALID" else 1)) // strides[3] + 1)
    return image_shape(op, image[0], height, width, channels)


def _pooled_shape(op: Operation) -> Shape:
    return _result_shape(op, image_sizes(op, op.inputs[0]))


def _windows(op: Operation, state: dict[str, Any], sizes: tuple[int, ...]) -> Windows:
    return windows_of(op, state, sizes[1:3], op.attrs["ksize"][1:3])


def _pooled(xp: Namespace, windows: Windows, images: Array, compute: Callable[[slice], Array]) -> Array:
    """What `compute` gives for each part of the batch, with a number for each window and channel."""
    parts, sizes = windows.parts(xp, images.shape, _ELEMENTS_AT_ONCE), (len(images), *windows.counts, images.shape[3])
    return joined(xp, compute, parts, sizes, images.dtype)


def _spread(xp: Namespace, windows: Windows, dy: Array, compute: Callable[[slice], Array]) -> Array:
    """Images, from the numbers for each cell of each window that `compute` gives for a part of the batch."""
    sizes = (len(dy), *windows.sizes, dy.shape[3])
    parts = windows.parts(xp, sizes, _ELEMENTS_AT_ONCE)
    return joined(xp, lambda part: windows.scatter(xp, windows.by_cell, compute(part)), parts, sizes, dy.dtype)


def _candidates(xp: Namespace, windows: Windows, images: Array) -> Array:
    """The cells of each window, with padding that cannot win."""
    lowest = -np.inf if images.dtype.kind == "f" else np.iinfo(images.dtype).min
    return windows.by_cell.take(xp, images, lowest)


def _winners(xp: Namespace, windows: Windows, images: Array) -> Array:
    """True for one cell of each window: the first that holds its largest number."""
    cells = _candidates(xp, windows, images)
    count = cells.shape[1]
    earliness = xp.arange(1, count + 1, dtype=np.min_scalar_type(count))[::-1, None, None]
    claims = (cells == cells.max(axis=1, keepdims=True)) * earliness
    return claims == claims.max(axis=1, keepdims=True)


def _per_window(dy: Array) -> Array:
    """[batch, height, width, channels] as [batch, 1, windows, channels], to pair with each window's cells."""
    return dy.reshape(len(dy), 1, dy.shape[1] * dy.shape[2], dy.shape[3])


def _max_pool(xp: Namespace, images: Array, *, op: Operation, state: dict[str, Any]) -> Array:
    if op.attrs["ksize"][3] > 1 and op.attrs["data_format"] == "NHWC":
        return _max_across_channels(images, op.attrs["ksize"], op.attrs["strides"])
    windows = _windows(op, state, images.shape)
    return _pooled(xp, windows, images, lambda part: _candidates(xp, windows, images[part]).max(axis=1))


def _max_across_channels(images: Array, ksize: tuple[int, ...], strides: tuple[int, ...]) -> Array:
    size = ksize[3]
    if not ksize == strides == (1, 1, 1, size) or images.shape[3] % size:
        raise UnimplementedError(
            "bad-window",
            f"MaxPool cannot take windows of {list(ksize)} in steps of {list(strides)}",
            help="pool over height and width with [1, k, k, 1], or over equal groups of channels with [1, 1, 1, k]",
        )
    return images.reshape(*images.shape[:3], images.shape[3] // size, size).max(axis=4)


MAX_POOL = OpDef(
    "MaxPool",
    "input: T -> output: T",
    _MAX_ATTRS,
    summary="Keeps the largest number in each window.",
    shape=_pooled_shape,
    kernel=_max_pool,
    gradient=(lambda op, dy: build_like(op, MAX_POOL_GRAD, op.inputs[0], op.outputs[0], dy),),
    example=_example("max_pool", "y"),
)


@function("nn.max_pool", example=MAX_POOL.example)
def max_pool(
    value: Any, ksize: Any, strides: Any, padding: str, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """The largest number in each window of images [batch, height, width, channels].

    `ksize` is the window, [1, height, width, 1], and `strides` its steps. [1, 2, 2, 1] for both halves the images.
    """
    return _pool(MAX_POOL, value, name, ksize=ksize, strides=strides, padding=padding, data_format=data_format)


def _pool(op_def: OpDef, value: Any, name: str | None, **attrs: Any) -> Tensor:
    with name_scope(name, op_def.name) as scope:
        return build(op_def, convert(value, "input"), name=scope, **attrs)


def _max_gradient_shape(op: Operation) -> Shape:
    check_gradient_shape(op, op.inputs[2], _pooled_shape(op))
    return image_shape(op, *image_sizes(op, op.inputs[0]))


def _to_winners(xp: Namespace, images: Array, _: Array, dy: Array, *, op: Operation, state: dict[str, Any]) -> Array:
    windows = _windows(op, state, images.shape)
    return _spread(xp, windows, dy, lambda part: _winners(xp, windows, images[part]) * _per_window(dy[part]))


# A small change to the images picks the same winners, so only the gradient that passes through matters.
_FLAT = (lambda op, dy: fills.zeros_like(op.inputs[0]), lambda op, dy: fills.zeros_like(op.inputs[1]))

MAX_POOL_GRAD: OpDef = OpDef(
    "MaxPoolGrad",
    "orig_input: T, orig_output: T, grad: T -> output: T",
    _MAX_ATTRS,
    summary="Hands each window's gradient to the pixel that was largest.",
    shape=_max_gradient_shape,
    kernel=_to_winners,
    gradient=(*_FLAT, lambda op, ddx: build_like(op, MAX_POOL_GRAD_GRAD, *op.inputs[:2], ddx)),
    example=_example("max_pool", "gradients(y, image)[0]"),
)


def _second_gradient_shape(op: Operation) -> Shape:
    check_gradient_shape(op, op.inputs[2], op.inputs[0].shape)
    return _pooled_shape(op)


def _from_winners(xp: Namespace, images: Array, _: Array, ddx: Array, *, op: Operation, state: dict[str, Any]) -> Array:
    windows = _windows(op, state, images.shape)
    picked = _winners(xp, windows, images) * windows.by_cell.take(xp, ddx)
    return picked.sum(axis=1, dtype=ddx.dtype).reshape(len(images), *windows.counts, images.shape[3])


MAX_POOL_GRAD_GRAD: OpDef = OpDef(
    "MaxPoolGradGrad",
    "orig_input: T, orig_output: T, grad: T -> output: T",
    {**_WINDOW, "T": type_attr(dtypes.NUMBERS)},
    summary="Picks a second gradient from the pixel that was largest in each window.",
    shape=_second_gradient_shape,
    kernel=_from_winners,
    gradient=(*_FLAT, lambda op, dy: build_like(op, MAX_POOL_GRAD, *op.inputs[:2], dy)),
    example=_example("max_pool", "gradients(gradients(square(y), image), image)[0]"),
)


def _avg_pool(xp: Namespace, images: Array, *, op: Operation, state: dict[str, Any]) -> Array:
    windows = _windows(op, state, images.shape)
    inside = windows.cells_inside.on(xp).astype(images.dtype)
    return _pooled(xp, windows, images, lambda part: windows.by_cell.take(xp, images[part]).sum(axis=1) / inside)


AVG_POOL = OpDef(
    "AvgPool",
    "value: T -> output: T",
    _AVG_ATTRS,
    summary="Takes the mean of each window.",
    shape=_pooled_shape,
    kernel=_avg_pool,
    gradient=(lambda op, dy: build_like(op, AVG_POOL_GRAD, shapes.shape(op.inputs[0]), dy),),
    example=_example("avg_pool", "y"),
)


@function("nn.avg_pool", example=AVG_POOL.example)
def avg_pool(
    value: Any, ksize: Any, strides: Any, padding: str, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """As max_pool, but the mean of each window. Cells that hang over the edge are left out of the mean."""
    return _pool(AVG_POOL, value, name, ksize=ksize, strides=strides, padding=padding, data_format=data_format)


def _avg_gradient_shape(op: Operation) -> Shape:
    image = four_sizes(op, op.inputs[0])
    check_gradient_shape(op, op.inputs[1], _result_shape(op, channels_last(op, image)))
    return Shape(image)


def _share_evenly(xp: Namespace, orig_input_shape: Array, dy: Array, *, op: Operation, state: dict[str, Any]) -> Array:
    windows = _windows(op, state, tuple(orig_input_shape.tolist()))
    shares = _per_window(dy) / windows.cells_inside.on(xp).astype(dy.dtype)
    if windows.of_pixel is not None:
        return windows.of_pixel.take(xp, shares).reshape(len(dy), *windows.sizes, dy.shape[3])
    return _spread(xp, windows, dy, lambda part: xp.repeat(shares[part], windows.shape[1], axis=1))


AVG_POOL_GRAD: OpDef = OpDef(
    "AvgPoolGrad",
    "orig_input_shape: int32, grad: T -> output: T",
    _AVG_ATTRS,
    summary="Shares each window's gradient evenly among its pixels.",
    shape=_avg_gradient_shape,
    kernel=_share_evenly,
    gradient=(None, lambda op, ddx: build_like(op, AVG_POOL, ddx)),
    example=_example("avg_pool", "gradients(y, image)[0]"),
    host_inputs=("orig_input_shape",),
)
