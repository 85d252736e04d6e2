"""Convolution and max pooling as XLA's own operations, which it compiles far better than a table of windows."""

from __future__ import annotations

from typing import Any

import jax
import numpy as np
from jax import lax

from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array
from tfsh.runtime.devices import Kernel


def kernel(op: Operation) -> Kernel | None:
    """XLA's version of this node, in the usual cases. The op's own kernel does, or refuses, the rest."""
    attrs = op.attrs
    if attrs.get("data_format") != "NHWC" or not op.outputs[0].dtype.is_floating:
        return None
    if any(attrs.get(key, (1,))[axis] != 1 for key in ("strides", "dilations", "ksize") for axis in (0, -1)):
        return None

    def convolve(images: Array, filter: Array) -> Array:
        layout = ("NHWC", "HWIO", "NHWC")
        strides, gaps = attrs["strides"][1:3], attrs["dilations"][1:3]
        return lax.conv_general_dilated(images, filter, strides, attrs["padding"], None, gaps, layout)

    def pool(images: Array) -> Array:
        return lax.reduce_window(images, -np.inf, lax.max, attrs["ksize"], attrs["strides"], attrs["padding"])

    def to_images(sizes: Array, filter: Array, dy: Array) -> Array:
        return _transposed(lambda images: convolve(images, filter), sizes, dy)

    def to_filter(images: Array, sizes: Array, dy: Array) -> Array:
        return _transposed(lambda filter: convolve(images, filter), sizes, dy)

    kernels: dict[str, Kernel] = {
        "Conv2D": convolve,
        "Conv2DBackpropInput": to_images,
        "Conv2DBackpropFilter": to_filter,
        "MaxPool": pool,
        "MaxPoolGrad": lambda images, _, dy: jax.vjp(pool, images)[1](dy)[0],
    }
    return kernels.get(op.type)


def _transposed(linear: Any, sizes: Array, dy: Array) -> Array:
    """The gradient of a linear function is its transpose."""
    return jax.linear_transpose(linear, jax.ShapeDtypeStruct(tuple(sizes.tolist()), dy.dtype))(dy)[0]
