"""Dropout, moments, normalization and the like: parts of a network that are built from plainer ops."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import TfshError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.shapes import SCALAR
from tfsh.graph.wording import shown
from tfsh.ops.arrays import joins, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.folding import static_list, static_value
from tfsh.ops.core.older_names import either_name
from tfsh.ops.core.plumbing import stop_gradient
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.sources import CONST
from tfsh.ops.math import arithmetic, matrices, reductions, unary
from tfsh.ops.nn.activations import relu
from tfsh.ops.nn.biases import bias_add
from tfsh.ops.random import distributions


@function("nn.dropout", example="run dropout(ones([2, 5]), keep_prob=0.8, seed=1)")
def dropout(
    x: Any,
    keep_prob: Any = None,
    noise_shape: Any = None,
    seed: int | None = None,
    name: str | None = None,
    rate: Any = None,
) -> Tensor:
    """Keep each element with the chance `keep_prob`, or drop it with the chance `rate`, afresh in each run.

    What is kept is scaled up, so the mean stays the same. Feed keep_prob=1 to test a network.
    """
    chance = either_name(rate=rate, keep_prob=keep_prob)
    if chance is None:
        raise TfshValueError(
            "missing-argument", "dropout needs a `keep_prob` or a `rate`", help="write `dropout(x, 0.5)`"
        )
    is_rate = rate is not None
    check_chance(chance, is_rate)
    rate = rate if is_rate else 1.0 - keep_prob
    with name_scope(name, "dropout"):
        x = convert(x, "x")
        if not x.dtype.is_floating:
            message = f"dropout scales what it keeps, so it needs floats, and {x.label} is {x.dtype.base_dtype.name}"
            raise TfshValueError("dtype-not-allowed", message, help=f"write `cast({spelling(x)}, f32)`")
        if isinstance(rate, int | float | np.number) and rate == 0:
            return x
        if isinstance(chance, Tensor | Variable):
            convert(chance, dtype=x.dtype)  # A wrong dtype is reported of the tensor that the program knows.
        rate = convert(rate, "rate", x.dtype)
        if not rate.shape.fits(SCALAR):
            raise _no_chance(f"has the shape {rate.shape.text}", is_rate)
        if rate.op.kind is CONST and static_value(rate) == 0:
            return x
        sizes = _noise_sizes(x, noise_shape)
        keep = 1 - rate
        kept = unary.floor(keep + distributions.random_uniform(sizes, seed=seed, dtype=x.dtype.base_dtype))  # 1 or 0
        result = x / keep * kept
        result.set_shape(x.shape)
        return result


def check_chance(chance: Any, is_rate: bool) -> None:
    if not isinstance(chance, int | float | np.number | np.ndarray | Tensor | Variable):
        raise _no_chance(f"is {shown(chance)}", is_rate)
    if isinstance(chance, int | float | np.number) and not 0 <= (chance if is_rate else 1 - chance) < 1:
        raise _no_chance(f"is {chance}", is_rate)
    if isinstance(chance, Tensor | Variable) and not chance.shape.fits(SCALAR):
        raise _no_chance(f"has the shape {chance.shape.text}", is_rate).about(chance, "is not one number")


def _no_chance(fault: str, is_rate: bool) -> TfshError:
    message = f"`{'rate' if is_rate else 'keep_prob'}` of dropout is a chance between 0 and 1, and this one {fault}"
    return TfshValueError("bad-argument", message, help="`keep_prob=0.8`, or `rate=0.2`, drops a fifth of the elements")


def _noise_sizes(x: Tensor, noise_shape: Any) -> Any:
    if noise_shape is None:
        return shapes.shape(x)
    if isinstance(noise_shape, list | tuple) and len(noise_shape) == x.shape.ndims:
        noise_shape = [own if size is None else size for size, own in zip(noise_shape, x.shape.as_list(), strict=True)]
        if any(size is None for size in noise_shape):
            message = f"noise_shape leaves a size open that {x.label} leaves open too"
            raise TfshValueError("bad-shape", message, help=f"take it from the run: `shape({spelling(x)})[0]`")
    return noise_shape


@function("nn.moments", example="mean, variance = moments([[1.0, 2.0], [3.0, 6.0]], axes=[0])\nrun mean, variance")
def moments(
    x: Any, axes: Any, shift: Any = None, name: str | None = None, keep_dims: bool = False
) -> tuple[Tensor, Tensor]:
    """The mean and the variance of `x` over `axes`. With axes=[0], those of each column. `shift` has no effect."""
    with name_scope(name, "moments"):
        x = convert(x, "x")
        dtype = x.dtype.base_dtype
        if dtype is dtypes.float16:  # Squares soon outgrow it.
            x = casts.cast(x, dtypes.float32)
        mean = reductions.reduce_mean(x, axes, True, "mean")
        variance = reductions.reduce_mean(arithmetic.squared_difference(x, stop_gradient(mean)), axes, True, "variance")
        if not keep_dims:
            axes = static_list(convert(axes)) if isinstance(axes, Tensor) else axes
            mean, variance = shapes.squeeze(mean, axes), shapes.squeeze(variance, axes)
        return casts.cast(mean, dtype), casts.cast(variance, dtype)


@function(
    "nn.batch_normalization",
    example="x = const [[1.0, 20.0], [3.0, 60.0]]\nmean, variance = moments(x, [0])\n"
    "run batch_normalization(x, mean, variance, none, none, 0.001)",
)
def batch_normalization(
    x: Any, mean: Any, variance: Any, offset: Any, scale: Any, variance_epsilon: Any, name: str | None = None
) -> Tensor:
    """scale * (x - mean) / sqrt(variance + variance_epsilon) + offset. `offset` and `scale` may be none.

    It makes no variables. `layers.batch_normalization` makes them, and keeps the averages for testing.
    """
    with name_scope(name, "batchnorm"):
        x = convert(x, "x")
        dtype = x.dtype.base_dtype
        factor = unary.rsqrt(_like(variance, dtype) + variance_epsilon)
        if scale is not None:
            factor = factor * scale
        scaled, mean = x * casts.cast(factor, dtype), _like(mean, dtype)
        return scaled + casts.cast(-mean * factor if offset is None else offset - mean * factor, dtype)


def _like(value: Any, dtype: DType) -> Any:
    """A list has no arithmetic of its own."""
    return convert(value, preferred=dtype) if isinstance(value, list | tuple) else value


@function("nn.l2_normalize", "math.l2_normalize", "linalg.l2_normalize", example="run l2_normalize([3.0, 4.0])")
def l2_normalize(x: Any, axis: Any = None, epsilon: Any = 1e-12, name: str | None = None, dim: Any = None) -> Tensor:
    """The tensor scaled to a length of 1, or each vector along `axis`: axis=1 scales each row. Zeros stay zeros."""
    with name_scope(name, "l2_normalize") as scope:
        x = convert(x, "x")
        squares = reductions.reduce_sum(unary.square(x), either_name(axis=axis, dim=dim), keepdims=True)
        return arithmetic.multiply(x, unary.rsqrt(arithmetic.maximum(squares, epsilon)), scope)


@function("nn.xw_plus_b", example="run xw_plus_b([[1.0, 2.0]], [[3.0], [4.0]], [0.5])")
def xw_plus_b(x: Any, weights: Any, biases: Any, name: str | None = None) -> Tensor:
    """`x @ weights + biases`, where `biases` is a vector."""
    with name_scope(name, "xw_plus_b") as scope:
        x, weights, biases = convert(x, "x"), convert(weights, "weights"), convert(biases, "biases")
        return bias_add(matrices.matmul(x, weights), biases, name=scope)


@function("nn.relu_layer", example="run relu_layer([[1.0, 2.0]], [[3.0, -3.0], [4.0, -4.0]], [0.5, 0.5])")
def relu_layer(x: Any, weights: Any, biases: Any, name: str | None = None) -> Tensor:
    """`relu(x @ weights + biases)`, where `biases` is a vector."""
    with name_scope(name, "relu_layer") as scope:
        x, weights, biases = convert(x, "x"), convert(weights, "weights"), convert(biases, "biases")
        return relu(bias_add(matrices.matmul(x, weights), biases), scope)


@function("nn.crelu", example="run crelu([[-2.0, 3.0]])")
def crelu(features: Any, name: str | None = None, axis: int = -1) -> Tensor:
    """relu(x) and relu(-x) side by side, which doubles the size of `axis`."""
    with name_scope(name, "CRelu") as scope:
        features = convert(features, "features")
        return relu(joins.concat([features, -features], axis, scope))
