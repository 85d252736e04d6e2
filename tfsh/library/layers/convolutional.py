"""Layers that slide filters along a series or over an image."""

from __future__ import annotations

from typing import Any

from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.library import convolutions
from tfsh.library.layers.arguments import (
    checked_pictures,
    inputs_per_unit,
    layout_of,
    one_for_each_axis,
    padding_of,
    whole_number,
)
from tfsh.library.layers.base import IMAGES, SERIES, ZEROS, KernelLayer, WeightRecipe, as_function
from tfsh.ops.arrays import indexing, joins, shapes
from tfsh.ops.arrays.padding import pad
from tfsh.ops.nn import biases


class _Convolution(KernelLayer):
    AXES = 2

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
        dilation_rate: Any = 1,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = None,
        bias_initializer: Any = ZEROS,
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        trainable: bool = True,
        name: str | None = None,
    ) -> None:
        super().__init__(trainable, name)
        self.activation, self.activity_regularizer = activation, activity_regularizer
        self.for_kernel = WeightRecipe(kernel_initializer, kernel_regularizer, kernel_constraint)
        self.for_bias = WeightRecipe(bias_initializer, bias_regularizer, bias_constraint) if use_bias else None
        self.filters, self.layout = whole_number("filters", filters), layout_of(data_format)
        self.window = one_for_each_axis("kernel_size", kernel_size, self.AXES)
        self.strides = one_for_each_axis("strides", strides, self.AXES)
        self.gaps = one_for_each_axis("dilation_rate", dilation_rate, self.AXES)
        self.is_causal = self.AXES == 1 and str(padding).lower() == "causal"
        self.padding = "VALID" if self.is_causal else padding_of(padding)
        convolutions.check_steps(self.strides, self.gaps)

    def _call(self, inputs: Any) -> Tensor:
        x, is_last = checked_pictures(self.KIND, inputs, self.AXES), self.layout == "NHWC"
        sizes = [*self.window, inputs_per_unit(x, -1 if is_last else 1), self.filters]
        kernel, bias = self._kernel_and_bias(x, sizes, self.filters)
        if not self.built:
            self.convolve = convolutions.prepared(self.window, self.padding, self.strides, self.gaps, self.layout)
        if self.is_causal:
            x = pad(x, convolutions.around([0, 0], [[self.gaps[0] * (self.window[0] - 1), 0]], self.layout))
        y = self.convolve(x, kernel)
        return self._activated(y if bias is None else biases.bias_add(y, bias, self.layout))


@function("layers.Conv1D", example=SERIES + "layers.Conv1D(8, 3)(series)")
class Conv1D(_Convolution):
    """A convolutional layer for a series, [batch, steps, channels]. With padding="causal", no step sees a later one."""

    KIND, AXES = "conv1d", 1


@function("layers.Conv2D", example=IMAGES + 'layer = layers.Conv2D(8, 3, padding="same")\nlayer(images)\nlayer.kernel')
class Conv2D(_Convolution):
    """A convolutional layer with `filters` output channels, each from a square window of `kernel_size`, and a bias.

    Call the layer on images. All its calls share one `kernel` and one `bias`.
    """

    KIND = "conv2d"


@function("layers.Conv2DTranspose", example=IMAGES + "layers.Conv2DTranspose(3, 2, strides=2)(images)")
class Conv2DTranspose(_Convolution):
    """A convolutional layer run backwards, which makes images larger: with strides=2, twice as high and wide."""

    KIND = "conv2d_transpose"

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = None,
        bias_initializer: Any = ZEROS,
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        trainable: bool = True,
        name: str | None = None,
    ) -> None:
        geometry = filters, kernel_size, strides, padding, data_format, 1
        starts, limits = (kernel_initializer, bias_initializer), (kernel_constraint, bias_constraint)
        penalties = kernel_regularizer, bias_regularizer, activity_regularizer
        super().__init__(*geometry, activation, use_bias, *starts, *penalties, *limits, trainable, name)

    def _call(self, inputs: Any) -> Tensor:
        x, first = checked_pictures(self.KIND, inputs, 2), 1 if self.layout == "NHWC" else 2
        sizes = [*self.window, self.filters, inputs_per_unit(x, self.layout.index("C"))]
        kernel, bias = self._kernel_and_bias(x, sizes, self.filters)
        given = shapes.shape(x)
        batch, *sides = (indexing.subscript(given, axis) for axis in (0, first, first + 1))
        wanted, strides = joins.stack(self._grown(batch, sides)), convolutions.around(1, self.strides, self.layout)
        indexing.subscript(wanted, 0)  # TensorFlow builds this only to look at it, and later seeds count its nodes.
        y = convolutions.conv2d_transpose(x, kernel, wanted, strides, self.padding, self.layout)
        known = x.shape.as_list()
        y.set_shape(self._grown(known[0], known[first : first + 2]))
        return self._activated(y if bias is None else biases.bias_add(y, bias, self.layout))

    def _grown(self, batch: Any, sides: list[Any]) -> list[Any]:
        """The result's sizes, from nodes or from static sizes."""
        grown = []
        for side, cells, stride in zip(sides, self.window, self.strides, strict=True):
            side = None if side is None else side * stride
            grown.append(side if side is None or self.padding == "SAME" else side + max(cells - stride, 0))
        return [batch, *grown, self.filters] if self.layout == "NHWC" else [batch, self.filters, *grown]


conv1d = as_function(Conv1D, "layers.conv1d", SERIES + "layers.conv1d(series, 8, 3)\ntrainable_variables()")
conv2d = as_function(
    Conv2D, "layers.conv2d", IMAGES + 'layers.conv2d(images, 8, 3, padding="same")\ntrainable_variables()'
)
conv2d_transpose = as_function(
    Conv2DTranspose, "layers.conv2d_transpose", IMAGES + "layers.conv2d_transpose(images, 3, 2, strides=2)"
)
