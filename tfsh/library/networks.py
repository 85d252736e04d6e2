"""Dropout and moments: parts of a network that are built from plainer ops."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import TfshError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.graph.shapes import SCALAR
from tfsh.ops.arrays import shapes
from tfsh.ops.core import casts, seeds
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.older_names import either_name
from tfsh.ops.core.plumbing import stop_gradient
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.math import arithmetic, reductions, unary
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
    with name_scope(name, "dropout"):
        x = convert(x, "x")
        if not x.dtype.is_floating:
            message = f"dropout scales what it keeps, so it needs floats, and {x.label} is {x.dtype.base_dtype.name}"
            raise TfshValueError("dtype-not-allowed", message, help=f"write `cast({spelling(x)}, f32)`")
        keep = _keep_chance(x, chance, is_rate=rate is not None)
        if keep is None:
            return x
        sizes = _noise_sizes(x, noise_shape)
        noise = build(distributions.RANDOM_UNIFORM, sizes, dtype=x.dtype, name=None, **seeds.seed_attrs(seed))
        kept = unary.floor(arithmetic.add(keep, noise))  # 1 with the chance `keep`, and else 0
        result = arithmetic.multiply(arithmetic.realdiv(x, keep), kept, "mul")
        seeds.spare(3)
        result.set_shape(x.shape)
        return result


def _keep_chance(x: Tensor, chance: Any, is_rate: bool) -> Tensor | None:
    """The chance to keep an element, as a node. None if it is a plain 1."""
    if isinstance(chance, int | float | np.number):
        rate = chance if is_rate else 1 - chance
        if not 0 <= rate < 1:
            raise _no_chance(f"is {chance}", is_rate)
        if rate == 0:
            return None
        seeds.spare(4)
        return convert(1 - x.dtype.numpy.type(rate), "keep_prob", x.dtype)
    given = convert(chance, "rate" if is_rate else "keep_prob", x.dtype)
    if not given.shape.fits(SCALAR):
        raise _no_chance(f"has the shape {given.shape.text}", is_rate).about(given, "is not one number")
    seeds.spare(2 if is_rate else 6)
    return arithmetic.subtract(convert(1, "one", x.dtype), given) if is_rate else given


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
    return convert(noise_shape, "noise_shape")


@function("nn.moments", example="mean, variance = moments([[1.0, 2.0], [3.0, 6.0]], axes=[0])\nrun mean, variance")
def moments(
    x: Any, axes: Any, shift: Any = None, name: str | None = None, keep_dims: bool = False
) -> tuple[Tensor, Tensor]:
    """The mean and the variance of `x` over `axes`. With axes=[0], those of each column. `shift` has no effect."""
    with name_scope(name, "moments"):
        x = convert(x, "x")
        dtype = x.dtype.base_dtype
        with seeds.counted_as(6 if keep_dims else 8):
            if dtype is dtypes.float16:  # Squares soon outgrow it.
                x = casts.cast(x, dtypes.float32)
            if axes is not None:
                axes = convert(axes, "axes", preferred=dtypes.int32)
            mean = reductions.reduce_mean(x, axes, keep_dims, "mean")
            centre = mean if keep_dims or axes is None else reductions.reduce_mean(x, axes, keepdims=True)
            squares = arithmetic.squared_difference(x, stop_gradient(centre))
            variance = reductions.reduce_mean(squares, axes, keep_dims, "variance")
        return casts.cast(mean, dtype), casts.cast(variance, dtype)
