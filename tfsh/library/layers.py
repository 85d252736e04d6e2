"""Layers: a step of a network together with its variables, which are named ``dense/kernel`` and ``dense/bias``.

The numbers given to `seeds` count the nodes that TensorFlow builds at that place, on which seeded values depend.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any, NamedTuple

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.shapes import Shape
from tfsh.library import contractions, control_flow, initializers, networks, variable_scopes
from tfsh.library.collections import REGULARIZATION_LOSSES
from tfsh.library.layer_arguments import (
    checked_batch,
    checked_images,
    chosen,
    height_and_width,
    inputs_per_unit,
    layout_of,
    whole_number,
    window_attrs,
)
from tfsh.ops.arrays import arranging, indexing, shapes
from tfsh.ops.core import casts, seeds
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.math import arithmetic, matrices, unary
from tfsh.ops.nn import activations, biases, convolution, pooling, softmax

# The default `bias_initializer`. None there means the default of get_variable, as in TensorFlow.
_ZEROS = initializers.Zeros()
_INITIALIZERS = {
    "zeros": initializers.Zeros,
    "ones": initializers.Ones,
    "glorot_uniform": initializers.GlorotUniform,
}
_IMAGES = "images = reshape(tf.range(16.0), [1, 4, 4, 1])\n"


class _Weights(NamedTuple):
    """How to make one of a layer's variables."""

    initializer: Any
    regularizer: Any
    constraint: Any
    trainable: bool

    def make(self, name: str, sizes: list[int], like: Tensor) -> Variable:
        options = self._asdict()
        if isinstance(self.initializer, str):
            options["initializer"] = chosen(f"{name}_initializer", self.initializer, _INITIALIZERS)()
        return variable_scopes.get_variable(name, sizes, like.dtype.base_dtype, **options)


def _scope(kind: str, name: str | None, reuse: Any) -> contextlib.AbstractContextManager[object]:
    """A layer with no name gets a fresh one, such as dense_1, unless it is to reuse the first of its kind."""
    return variable_scopes.variable_scope(name or (kind if reuse else None), kind, reuse=reuse)


def _activated(x: Tensor, activation: Any, regularizer: Callable[[Tensor], Any] | None) -> Tensor:
    if isinstance(activation, str):
        bends = (activations.relu, activations.elu, activations.softplus, activations.softsign, softmax.softmax)
        named = {each.__name__: each for each in bends} | {"sigmoid": unary.sigmoid, "tanh": unary.tanh}
        x = chosen("activation", activation, named | {"linear": convert})(x)
    elif callable(activation):
        x = activation(x)
    elif activation is not None:
        message = "`activation` is a function for the layer to call, not its result"
        raise TfshTypeError("bad-argument", message, help="pass only its name: `activation=relu`")
    if regularizer is not None:
        with name_scope("ActivityRegularizer"):
            penalty = convert(regularizer(x))
            batch = casts.cast(_batch_size(x), penalty.dtype)
            default_graph().add_to_collection(REGULARIZATION_LOSSES.value, arithmetic.truediv(penalty, batch))
    return x


def _batch_size(x: Tensor) -> Tensor:
    return indexing.subscript(shapes.shape(x), 0)


@function("layers.dense", example="x = placeholder f32[?, 3]\nlayers.dense(x, 2, relu)\ntrainable_variables()")
def dense(
    inputs: Any,
    units: int,
    activation: Any = None,
    use_bias: bool = True,
    kernel_initializer: Any = None,
    bias_initializer: Any = _ZEROS,
    kernel_regularizer: Any = None,
    bias_regularizer: Any = None,
    activity_regularizer: Any = None,
    kernel_constraint: Any = None,
    bias_constraint: Any = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Any = None,
) -> Tensor:
    """A fully connected layer: activation(inputs @ kernel + bias), with `units` outputs. It makes both variables."""
    with _scope("dense", name, reuse):
        x = checked_batch("dense", inputs, 2, None, "each example is a row; for one number each, write `<x>[:, none]`")
        sizes = [inputs_per_unit(x, -1), whole_number("units", units)]
        for_kernel = _Weights(kernel_initializer, kernel_regularizer, kernel_constraint, trainable)
        for_bias = _Weights(bias_initializer, bias_regularizer, bias_constraint, trainable)
        kernel = for_kernel.make("kernel", sizes, x)
        bias = for_bias.make("bias", sizes[1:], x) if use_bias else None
        y = matrices.matmul(x, kernel) if x.shape.ndims == 2 else contractions.tensordot(x, kernel, 1)
        return _activated(y if bias is None else biases.bias_add(y, bias), activation, activity_regularizer)


@function("layers.conv2d", example=_IMAGES + 'layers.conv2d(images, 8, 3, padding="same")\ntrainable_variables()')
def conv2d(
    inputs: Any,
    filters: int,
    kernel_size: Any,
    strides: Any = (1, 1),
    padding: str = "valid",
    data_format: str = "channels_last",
    dilation_rate: Any = (1, 1),
    activation: Any = None,
    use_bias: bool = True,
    kernel_initializer: Any = None,
    bias_initializer: Any = _ZEROS,
    kernel_regularizer: Any = None,
    bias_regularizer: Any = None,
    activity_regularizer: Any = None,
    kernel_constraint: Any = None,
    bias_constraint: Any = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Any = None,
) -> Tensor:
    """A convolutional layer with `filters` output channels, each from a square window of `kernel_size`, and a bias."""
    steps, gaps = height_and_width("strides", strides), height_and_width("dilation_rate", dilation_rate)
    attrs = window_attrs(padding, data_format, strides=steps, dilations=gaps)
    if max(steps) > 1 and max(gaps) > 1:
        message = "a layer takes `strides` or a `dilation_rate` above 1, but not both"
        raise TfshValueError("bad-window", message, help="leave one of them out")
    with _scope("conv2d", name, reuse):
        x, layout = checked_images("conv2d", inputs), attrs["data_format"]
        channels = inputs_per_unit(x, layout.index("C"))
        sizes = [*height_and_width("kernel_size", kernel_size), channels, whole_number("filters", filters)]
        for_kernel = _Weights(kernel_initializer, kernel_regularizer, kernel_constraint, trainable)
        for_bias = _Weights(bias_initializer, bias_regularizer, bias_constraint, trainable)
        kernel = for_kernel.make("kernel", sizes, x)
        bias = for_bias.make("bias", sizes[3:], x) if use_bias else None
        y = convolution.conv2d(x, kernel, **attrs)
        seeds.spare(11 if max(gaps) > 1 else 1)
        y = y if bias is None else biases.bias_add(y, bias, layout)
        return _activated(y, activation, activity_regularizer)


@function("layers.max_pooling2d", example=_IMAGES + "run squeeze(layers.max_pooling2d(images, 2, 2))")
def max_pooling2d(
    inputs: Any,
    pool_size: Any,
    strides: Any,
    padding: str = "valid",
    data_format: str = "channels_last",
    name: str | None = None,
) -> Tensor:
    """The largest number in each window of `pool_size`. With 2 for that and for `strides`, it halves the images."""
    attrs = window_attrs(
        padding,
        data_format,
        ksize=height_and_width("pool_size", pool_size),
        strides=height_and_width("strides", strides),
    )
    with name_scope(name, "max_pooling2d"):
        return pooling.max_pool(checked_images("max_pooling2d", inputs), **attrs)


@function("layers.flatten", example=_IMAGES + "layers.flatten(images)")
def flatten(inputs: Any, name: str | None = None, data_format: str = "channels_last") -> Tensor:
    """Make one row of each example: [batch, 7, 7, 32] becomes [batch, 1568]."""
    with name_scope(name, "flatten"):
        x = checked_batch("flatten", inputs, 1, None, "the first axis counts the examples, so a scalar has none")
        batch, *rest = x.shape.as_list()
        if layout_of(data_format) == "NCHW" and rest:
            x = arranging.transpose(x, [0, *range(2, len(rest) + 1), 1])
        width = Shape(rest).num_elements()
        with seeds.counted_as(8 if batch is None else 2):
            rows = shapes.reshape(x, [-1, width] if width else [_batch_size(x), -1 if width is None else 0])
        rows.set_shape([batch, width])
        return rows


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
    with name_scope(name, "dropout"):
        x = convert(inputs, "inputs")

        def dropped() -> Tensor:
            seeds.spare(4 if isinstance(rate, Tensor | Variable) else 0)
            return networks.dropout(x, None, noise_shape, seed, rate=rate)

        if isinstance(training, Tensor | Variable):
            known = static_value(convert(training))
            if known is None:
                return control_flow.cond(training, dropped, lambda: identity(x))
            training = known
        return dropped() if training else identity(x)
