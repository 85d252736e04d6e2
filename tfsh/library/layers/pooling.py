"""Layers that shrink a series or an image to one number for each window."""

from __future__ import annotations

from typing import Any

from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.library.convolutions import around
from tfsh.library.layers.arguments import checked_pictures, layout_of, one_for_each_axis, padding_of
from tfsh.library.layers.base import IMAGES, SERIES, Layer, as_function
from tfsh.ops.arrays import shapes
from tfsh.ops.nn.pooling import avg_pool, max_pool


class _Pooling(Layer):
    AXES = 2

    def __init__(
        self,
        pool_size: Any,
        strides: Any,
        padding: str = "valid",
        data_format: str = "channels_last",
        name: str | None = None,
    ) -> None:
        super().__init__(name=name)
        self.window = one_for_each_axis("pool_size", pool_size, self.AXES)
        self.strides = one_for_each_axis("strides", strides, self.AXES)
        self.padding, self.layout = padding_of(padding), layout_of(data_format)

    def _call(self, inputs: Any) -> Tensor:
        x, pool = checked_pictures(self.KIND, inputs, self.AXES), max_pool if "max" in self.KIND else avg_pool
        window, strides = (around(1, [*each, 1][:2], self.layout) for each in (self.window, self.strides))
        if self.AXES == 2:
            return pool(x, window, strides, self.padding, self.layout)
        width = self.layout.index("W")  # A series is an image that is one pixel wide.
        return shapes.squeeze(pool(shapes.expand_dims(x, width), window, strides, self.padding, self.layout), [width])


@function("layers.MaxPooling2D", "layers.MaxPool2D", example=IMAGES + "layers.MaxPooling2D(2, 2)(images)")
class MaxPooling2D(_Pooling):
    """The largest number in each window of `pool_size`. With 2 for that and for `strides`, it halves the images."""

    KIND = "max_pooling2d"


@function("layers.AveragePooling2D", example=IMAGES + "layers.AveragePooling2D(2, 2)(images)")
class AveragePooling2D(_Pooling):
    """The mean of each window of `pool_size`. With 2 for that and for `strides`, it halves the images."""

    KIND = "average_pooling2d"


@function("layers.MaxPooling1D", example=SERIES + "layers.MaxPooling1D(2, 2)(series)")
class MaxPooling1D(_Pooling):
    """The largest number in each stretch of `pool_size` steps of a series, [batch, steps, channels]."""

    KIND, AXES = "max_pooling1d", 1


@function("layers.AveragePooling1D", example=SERIES + "layers.AveragePooling1D(2, 2)(series)")
class AveragePooling1D(_Pooling):
    """The mean of each stretch of `pool_size` steps of a series, [batch, steps, channels]."""

    KIND, AXES = "average_pooling1d", 1


def _as_function(kind: type[_Pooling]) -> Any:
    start, given = (IMAGES, "images") if kind.AXES == 2 else (SERIES, "series")
    return as_function(kind, f"layers.{kind.KIND}", f"{start}run squeeze(layers.{kind.KIND}({given}, 2, 2))")


max_pooling2d, average_pooling2d = _as_function(MaxPooling2D), _as_function(AveragePooling2D)
max_pooling1d, average_pooling1d = _as_function(MaxPooling1D), _as_function(AveragePooling1D)
