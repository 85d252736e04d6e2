"""The layers that need no images: dense, flatten and dropout."""

from __future__ import annotations

from typing import Any

from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.graph.shapes import Shape
from tfsh.library import contractions, networks
from tfsh.library.layers.arguments import checked_batch, inputs_per_unit, layout_of, whole_number
from tfsh.library.layers.base import IMAGES, ZEROS, KernelLayer, Layer, WeightRecipe, as_function, batch_size, when
from tfsh.ops.arrays import arranging, shapes
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import identity
from tfsh.ops.math import matrices
from tfsh.ops.nn import biases

_ROWS = "x = placeholder f32[?, 3]\n"


@function("layers.Dense", example=_ROWS + "layer = layers.Dense(3, relu)\nlayer(layer(x))\nlayer.variables")
class Dense(KernelLayer):
    """A fully connected layer: activation(inputs @ kernel + bias), with `units` outputs. It makes both variables.

    Call the layer on a batch. All its calls share one `kernel` and one `bias`.
    """

    KIND = "dense"

    def __init__(
        self,
        units: int,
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
        self.units = whole_number("units", units)

    def _call(self, inputs: Any) -> Tensor:
        advice = "each example is a row; for one number each, write `<x>[:, none]`"
        x = checked_batch("dense", inputs, 2, None, advice)
        kernel, bias = self._kernel_and_bias(x, [inputs_per_unit(x, -1), self.units], self.units)
        last = len(x.shape) - 1
        y = build(matrices.MAT_MUL, x, kernel) if last == 1 else contractions.tensordot(x, kernel, [[last], [0]])
        return self._activated(y if bias is None else biases.bias_add(y, bias))


dense = as_function(Dense, "layers.dense", _ROWS + "layers.dense(x, 2, relu)\ntrainable_variables()")


@function("layers.Flatten", example=IMAGES + "layers.Flatten()(images)")
class Flatten(Layer):
    """A layer that makes one row of each example, as layers.flatten does."""

    KIND = "flatten"

    def __init__(self, data_format: str | None = None, name: str | None = None) -> None:
        super().__init__(name=name)
        self.layout = layout_of(data_format)

    def _call(self, inputs: Any) -> Tensor:
        x = checked_batch("flatten", inputs, 1, None, "the first axis counts the examples, so a scalar has none")
        batch, *rest = x.shape.as_list()
        if self.layout == "NCHW" and rest:
            x = arranging.transpose(x, [0, *range(2, len(rest) + 1), 1])
        rows = shapes.reshape(x, [batch or batch_size(x), -1])
        rows.set_shape([batch, Shape(rest).num_elements()])
        return rows


@function("layers.flatten", example=IMAGES + "layers.flatten(images)")
def flatten(inputs: Any, name: str | None = None, data_format: str = "channels_last") -> Tensor:
    """Make one row of each example: [batch, 7, 7, 32] becomes [batch, 1568]."""
    return Flatten(data_format, name)(inputs)


@function("layers.Dropout", example="run layers.Dropout(0.2, seed=1)(ones([2, 5]), training=true)")
class Dropout(Layer):
    """A layer that drops the share `rate` of the elements in a call with training=true, as layers.dropout does."""

    KIND = "dropout"

    def __init__(
        self, rate: Any = 0.5, noise_shape: Any = None, seed: int | None = None, name: str | None = None
    ) -> None:
        super().__init__(name=name)
        networks.check_chance(rate, is_rate=True)
        self.rate, self.noise_shape, self.seed = rate, noise_shape, seed

    def _call(self, inputs: Any, training: Any = False) -> Tensor:
        x = convert(inputs, "inputs")
        return when(
            training, lambda: networks.dropout(x, 1 - self.rate, self.noise_shape, self.seed), lambda: identity(x)
        )


@function("layers.dropout", example="run layers.dropout(ones([2, 5]), rate=0.2, seed=1, training=true)")
def dropout(
    inputs: Any,
    rate: Any = 0.5,
    noise_shape: Any = None,
    seed: int | None = None,
    training: Any = False,
    name: str | None = None,
) -> Tensor:
    """Drop the share `rate` of the elements while `training`, which may be a bool placeholder. Otherwise do nothing."""
    return Dropout(rate, noise_shape, seed, name)(inputs, training)
