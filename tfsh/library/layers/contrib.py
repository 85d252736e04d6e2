"""`contrib.layers`: the older layers. Their variables are ``weights`` and ``biases``, and relu is their default."""

from __future__ import annotations

from typing import Any

from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Tensor
from tfsh.library import networks
from tfsh.library.collections import GLOBAL_VARIABLES, MODEL_VARIABLES, collect
from tfsh.library.initializers import GlorotUniform
from tfsh.library.layers import dense
from tfsh.library.layers.arg_scopes import takes_arg_scope
from tfsh.library.layers.arguments import chosen
from tfsh.library.layers.base import IMAGES, ZEROS, Layer, WeightRecipe, activated, applied_once, checked_callable
from tfsh.library.layers.convolutional import Conv1D, Conv2D, Conv2DTranspose
from tfsh.library.layers.pooling import AveragePooling2D, MaxPooling2D
from tfsh.library.variable_scopes import get_variable_scope, variable_scope
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.nn.activations import relu

_XAVIER = GlorotUniform()
_FORMATS = {"nhwc": "channels_last", "nwc": "channels_last", "nchw": "channels_first", "ncw": "channels_first"}


def long_format(data_format: str | None) -> str:
    return chosen("data_format", data_format or "NHWC", _FORMATS)


def adopt(layer: Layer) -> None:
    """Give a layer the variable scope that is open, and contrib's names for its variables."""
    with variable_scope(get_variable_scope()) as layer.scope:
        layer.other_names = {"kernel": "weights", "bias": "biases"}
    layer.collections = [GLOBAL_VARIABLES.value, MODEL_VARIABLES.value]  # type: ignore[list-item]


def collect_variables(layer: Layer, collections: Any) -> None:
    """`collections` lists keys for all its variables, or is a dict with such a list for each by name."""
    for name, variable in layer.made.items():
        keys = collections.get(layer.other_names.get(name, name)) if isinstance(collections, dict) else collections
        collect(variable, [key for key in keys or () if variable not in default_graph().get_collection(key)])


def applied_here(layer: Layer, collections: Any, inputs: Any, *values: Any) -> Tensor:
    adopt(layer)
    y = layer(convert(inputs), *values)
    collect_variables(layer, collections)
    return y


def _bias_recipe(initializer: Any, regularizer: Any, normalizer: Any) -> WeightRecipe | None:
    """A normalizer adds an offset of its own, so the layer then has no bias."""
    return None if normalizer or initializer is None else WeightRecipe(initializer, regularizer)


def _normalized(y: Tensor, normalizer: Any, options: Any) -> Tensor:
    if normalizer is None:
        return y
    return checked_callable("normalizer_fn", normalizer, "contrib.layers.batch_norm")(y, **(options or {}))


def finished(y: Tensor, activation: Any, collections: Any) -> Tensor:
    y = activated(y, activation, "activation_fn")
    collect(y, collections)
    return y


@function(
    "contrib.layers.fully_connected", example="contrib.layers.fully_connected(ones([1, 3]), 2)\nglobal_variables()"
)
@takes_arg_scope
def fully_connected(
    inputs: Any,
    num_outputs: int,
    activation_fn: Any = relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = _XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    """As layers.dense, but it ends in relu. For a last layer, whose logits may be negative, pass activation_fn=none."""
    layer = dense.Dense(num_outputs)
    layer.trainable, layer.for_kernel = trainable, WeightRecipe(weights_initializer, weights_regularizer)
    layer.for_bias = _bias_recipe(biases_initializer, biases_regularizer, normalizer_fn)
    with variable_scope(scope, "fully_connected", reuse=reuse):
        y = applied_here(layer, variables_collections, inputs)
        return finished(_normalized(y, normalizer_fn, normalizer_params), activation_fn, outputs_collections)


@function(
    "contrib.layers.conv2d",
    "contrib.layers.convolution2d",
    "contrib.layers.convolution",
    "contrib.layers.conv1d",
    example=IMAGES + "contrib.layers.conv2d(images, 8, 3)",
)
@takes_arg_scope
def conv2d(
    inputs: Any,
    num_outputs: int,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str | None = None,
    rate: Any = 1,
    activation_fn: Any = relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = _XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    """As layers.conv2d, or layers.conv1d for a series, but it pads by default and ends in relu."""
    inputs = convert(inputs)
    kind = Conv1D if inputs.shape.ndims == 3 else Conv2D
    layer = kind(num_outputs, kernel_size, stride, padding, long_format(data_format), rate)
    layer.trainable, layer.for_kernel = trainable, WeightRecipe(weights_initializer, weights_regularizer)
    layer.for_bias = _bias_recipe(biases_initializer, biases_regularizer, normalizer_fn)
    with variable_scope(scope, "Conv", reuse=reuse):
        y = applied_here(layer, variables_collections, inputs)
        return finished(_normalized(y, normalizer_fn, normalizer_params), activation_fn, outputs_collections)


@function(
    "contrib.layers.conv2d_transpose",
    "contrib.layers.convolution2d_transpose",
    example=IMAGES + "contrib.layers.conv2d_transpose(images, 3, 2, stride=2)",
)
@takes_arg_scope
def conv2d_transpose(
    inputs: Any,
    num_outputs: int,
    kernel_size: Any,
    stride: Any = 1,
    padding: str = "SAME",
    data_format: str = "NHWC",
    activation_fn: Any = relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = _XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Tensor:
    """As layers.conv2d_transpose, but it pads by default and ends in relu."""
    layer = Conv2DTranspose(num_outputs, kernel_size, stride, padding, long_format(data_format))
    layer.trainable, layer.for_kernel = trainable, WeightRecipe(weights_initializer, weights_regularizer)
    layer.for_bias = _bias_recipe(biases_initializer, biases_regularizer, normalizer_fn)
    with variable_scope(scope, "Conv2d_transpose", reuse=reuse):
        y = applied_here(layer, variables_collections, inputs)
        return finished(_normalized(y, normalizer_fn, normalizer_params), activation_fn, outputs_collections)


@function("contrib.layers.max_pool2d", example=IMAGES + "run squeeze(contrib.layers.max_pool2d(images, 2))")
@takes_arg_scope
def max_pool2d(
    inputs: Any,
    kernel_size: Any,
    stride: Any = 2,
    padding: str = "VALID",
    data_format: str = "NHWC",
    outputs_collections: Any = None,
    scope: str | None = None,
) -> Tensor:
    """As layers.max_pooling2d, with a stride of 2 by default."""
    layer = MaxPooling2D(kernel_size, stride, padding, long_format(data_format))
    with name_scope(scope, "MaxPool2D") as inside:
        return finished(applied_once(layer, inside, None, inputs), None, outputs_collections)


@function("contrib.layers.avg_pool2d", example=IMAGES + "run squeeze(contrib.layers.avg_pool2d(images, 2))")
@takes_arg_scope
def avg_pool2d(
    inputs: Any,
    kernel_size: Any,
    stride: Any = 2,
    padding: str = "VALID",
    data_format: str = "NHWC",
    outputs_collections: Any = None,
    scope: str | None = None,
) -> Tensor:
    """As layers.average_pooling2d, with a stride of 2 by default."""
    layer = AveragePooling2D(kernel_size, stride, padding, long_format(data_format))
    with name_scope(scope, "AvgPool2D") as inside:
        return finished(applied_once(layer, inside, None, inputs), None, outputs_collections)


@function("contrib.layers.flatten", example=IMAGES + "contrib.layers.flatten(images)")
@takes_arg_scope
def flatten(inputs: Any, outputs_collections: Any = None, scope: str | None = None) -> Tensor:
    """The older name of layers.flatten."""
    with name_scope(scope, "Flatten"):
        return finished(dense.flatten(convert(inputs)), None, outputs_collections)


@function("contrib.layers.dropout", example="run contrib.layers.dropout(ones([2, 5]), keep_prob=0.8, seed=1)")
@takes_arg_scope
def dropout(
    inputs: Any,
    keep_prob: Any = 0.5,
    noise_shape: Any = None,
    is_training: Any = True,
    outputs_collections: Any = None,
    scope: Any = None,
    seed: int | None = None,
) -> Tensor:
    """As layers.dropout, but it takes the share to keep, and is training by default."""
    networks.check_chance(keep_prob, is_rate=False)
    with variable_scope(scope, "Dropout"):
        inputs = convert(inputs)
        y = applied_here(dense.Dropout(1 - keep_prob, noise_shape, seed), None, inputs, is_training)
        return finished(y, None, outputs_collections)
