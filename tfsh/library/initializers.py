"""Initializers: recipes for a variable's first value, to be followed once its shape is known."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from tfsh.catalog import usual_path
from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.calls import builds, function
from tfsh.graph.dtypes import DType, as_dtype, float32
from tfsh.graph.nodes import Tensor
from tfsh.graph.shapes import as_shape
from tfsh.graph.wording import shown
from tfsh.library.layers.arguments import check_choice
from tfsh.ops.arrays import fills
from tfsh.ops.core.sources import constant
from tfsh.ops.linalg import diagonals
from tfsh.ops.random import distributions

# The standard deviation of a unit normal distribution that is cut off at -2 and 2.
_TRUNCATED_DEVIATION = 0.87962566103423978


class Initializer:
    """Calling it with a shape builds the nodes of an initial value."""

    def __init__(self, dtype: Any = float32) -> None:
        self.dtype = as_dtype(dtype)

    @builds
    def __call__(self, shape: Any, dtype: Any = None, partition_info: None = None) -> Tensor:
        return self._build(shape, self.dtype if dtype is None else as_dtype(dtype))

    def _build(self, shape: Any, dtype: DType) -> Tensor:
        raise NotImplementedError

    def __repr__(self) -> str:
        words = re.findall("[A-Z][a-z]*", type(self).__name__.removesuffix("Initializer"))
        return f"<{'_'.join(words).lower()} initializer>"


def _example(initializer: str) -> str:
    return f'w = get_variable("w", [2, 3], initializer={initializer})\ninit\nrun w'


def _floating(dtype: Any) -> DType:
    found = as_dtype(dtype)
    if not found.is_floating:
        message = f"this initializer draws fractions, so its dtype cannot be {found.name}"
        raise TfshValueError("dtype-not-allowed", message, help="use `f32`, or random_uniform_initializer for integers")
    return found


@function("zeros_initializer", "initializers.zeros", example=_example("zeros_initializer()"))
class Zeros(Initializer):
    """Starts every element at 0, as is usual for a bias."""

    def _build(self, shape: Any, dtype: DType) -> Tensor:
        return fills.zeros(shape, dtype)


@function("ones_initializer", "initializers.ones", example=_example("ones_initializer()"))
class Ones(Initializer):
    """Starts every element at 1."""

    def _build(self, shape: Any, dtype: DType) -> Tensor:
        return fills.ones(shape, dtype)


@function("constant_initializer", "initializers.constant", example=_example("constant_initializer(0.1)"))
class ConstantInitializer(Initializer):
    """Starts from a host value. If it lists too few elements, the last one fills the rest."""

    def __init__(self, value: Any = 0, dtype: Any = float32, verify_shape: bool = False) -> None:
        if not (np.isscalar(value) or isinstance(value, list | tuple | np.ndarray)):
            raise TfshTypeError(
                "bad-argument",
                f"constant_initializer takes a host value, not {shown(value)}",
                help='a tensor is an initializer as it is: `get_variable("w", initializer=t)`',
            )
        super().__init__(dtype)
        self.value, self.verify_shape = value, verify_shape

    def _build(self, shape: Any, dtype: DType) -> Tensor:
        return constant(self.value, dtype, shape, verify_shape=self.verify_shape)


@function(
    "random_normal_initializer",
    "initializers.random_normal",
    example=_example("random_normal_initializer(stddev=0.1, seed=1)"),
)
class RandomNormal(Initializer):
    """Draws each element from a normal distribution."""

    def __init__(self, mean: Any = 0.0, stddev: Any = 1.0, seed: int | None = None, dtype: Any = float32) -> None:
        super().__init__(_floating(dtype))
        self.mean, self.stddev, self.seed = mean, stddev, seed

    def _build(self, shape: Any, dtype: DType) -> Tensor:
        return distributions.random_normal(shape, self.mean, self.stddev, dtype, self.seed)


@function(
    "truncated_normal_initializer",
    "initializers.truncated_normal",
    example=_example("truncated_normal_initializer(stddev=0.1, seed=1)"),
)
class TruncatedNormal(RandomNormal):
    """Draws from a normal distribution, and draws again where that lands over two deviations from the mean."""

    def _build(self, shape: Any, dtype: DType) -> Tensor:
        return distributions.truncated_normal(shape, self.mean, self.stddev, dtype, self.seed)


@function(
    "random_uniform_initializer",
    "initializers.random_uniform",
    example=_example("random_uniform_initializer(-1, 1, seed=1)"),
)
class RandomUniform(Initializer):
    """Draws each element evenly from `minval` up to `maxval`, which is 1 by default for floats."""

    def __init__(self, minval: Any = 0, maxval: Any = None, seed: int | None = None, dtype: Any = float32) -> None:
        super().__init__(dtype)
        self.minval, self.maxval, self.seed = minval, maxval, seed

    def _build(self, shape: Any, dtype: DType) -> Tensor:
        return distributions.random_uniform(shape, self.minval, self.maxval, dtype, self.seed)


@function(
    "variance_scaling_initializer",
    "initializers.variance_scaling",
    example=_example("variance_scaling_initializer(2.0, seed=1)"),
)
class VarianceScaling(Initializer):
    """Draws with the variance `scale` / n, so that a signal keeps its size from layer to layer.

    n counts a unit's inputs ("fan_in"), its outputs ("fan_out"), or is their mean ("fan_avg").
    A scale of 2 suits relu.
    """

    def __init__(
        self,
        scale: float = 1.0,
        mode: str = "fan_in",
        distribution: str = "truncated_normal",
        seed: int | None = None,
        dtype: Any = float32,
    ) -> None:
        if scale <= 0:
            raise TfshValueError(
                "bad-argument", f"`scale` is a variance, so it cannot be {scale}", help="use 1.0 or 2.0"
            )
        check_choice("mode", mode, "fan_in", "fan_out", "fan_avg")
        distribution = distribution.lower() if isinstance(distribution, str) else distribution
        check_choice("distribution", distribution, "truncated_normal", "untruncated_normal", "uniform", "normal")
        super().__init__(_floating(dtype))
        self.scale, self.mode, self.distribution, self.seed = scale, mode, distribution, seed

    def _build(self, shape: Any, dtype: DType) -> Tensor:
        variance = self.scale / _fan(shape, self.mode)
        if self.distribution == "uniform":
            limit = math.sqrt(3 * variance)
            return distributions.random_uniform(shape, -limit, limit, dtype, self.seed)
        if self.distribution == "untruncated_normal":
            return distributions.random_normal(shape, 0.0, math.sqrt(variance), dtype, self.seed)
        return distributions.truncated_normal(shape, 0.0, math.sqrt(variance) / _TRUNCATED_DEVIATION, dtype, self.seed)


@function(
    "glorot_uniform_initializer", "initializers.glorot_uniform", example=_example("glorot_uniform_initializer(seed=1)")
)
class GlorotUniform(VarianceScaling):
    """Draws evenly within ±sqrt(6 / (inputs + outputs)). It is the default of get_variable and the layers."""

    def __init__(self, seed: int | None = None, dtype: Any = float32) -> None:
        super().__init__(1.0, "fan_avg", "uniform", seed, dtype)


@function(
    "glorot_normal_initializer", "initializers.glorot_normal", example=_example("glorot_normal_initializer(seed=1)")
)
class GlorotNormal(VarianceScaling):
    """Draws from a truncated normal distribution with the variance 2 / (inputs + outputs)."""

    def __init__(self, seed: int | None = None, dtype: Any = float32) -> None:
        super().__init__(1.0, "fan_avg", "truncated_normal", seed, dtype)


@function("initializers.he_normal", example=_example("initializers.he_normal(seed=1)"))
def he_normal(seed: int | None = None) -> Initializer:
    """Draws from a truncated normal distribution with the variance 2 / inputs, which suits relu."""
    return VarianceScaling(2.0, seed=seed)


@function("initializers.he_uniform", example=_example("initializers.he_uniform(seed=1)"))
def he_uniform(seed: int | None = None) -> Initializer:
    """Draws evenly within ±sqrt(6 / inputs), which suits relu."""
    return VarianceScaling(2.0, distribution="uniform", seed=seed)


@function("initializers.lecun_normal", example=_example("initializers.lecun_normal(seed=1)"))
def lecun_normal(seed: int | None = None) -> Initializer:
    """Draws from a truncated normal distribution with the variance 1 / inputs, which suits selu."""
    return VarianceScaling(seed=seed)


@function("initializers.lecun_uniform", example=_example("initializers.lecun_uniform(seed=1)"))
def lecun_uniform(seed: int | None = None) -> Initializer:
    """Draws evenly within ±sqrt(3 / inputs)."""
    return VarianceScaling(distribution="uniform", seed=seed)


@function(
    "contrib.layers.variance_scaling_initializer",
    example=_example("contrib.layers.variance_scaling_initializer(seed=1)"),
)
def older_variance_scaling(
    factor: float = 2.0, mode: str = "FAN_IN", uniform: bool = False, seed: int | None = None, dtype: Any = float32
) -> Initializer:
    """The older form of variance_scaling_initializer, whose defaults suit relu."""
    check_choice("mode", mode, "FAN_IN", "FAN_OUT", "FAN_AVG")
    if uniform:
        return VarianceScaling(factor, mode.lower(), "uniform", seed, dtype)
    # This form makes up for the cut-off tails with a round 1.3.
    return VarianceScaling(1.3 * factor * _TRUNCATED_DEVIATION**2, mode.lower(), "truncated_normal", seed, dtype)


@function(
    "contrib.layers.xavier_initializer",
    "contrib.layers.xavier_initializer_conv2d",
    example=_example("contrib.layers.xavier_initializer(seed=1)"),
)
def xavier_initializer(uniform: bool = True, seed: int | None = None, dtype: Any = float32) -> Initializer:
    """The older name of glorot_uniform_initializer. Without `uniform`, it draws from a truncated normal."""
    return GlorotUniform(seed, dtype) if uniform else older_variance_scaling(1.0, "FAN_AVG", False, seed, dtype)


@function(
    "uniform_unit_scaling_initializer",
    "initializers.uniform_unit_scaling",
    example=_example("uniform_unit_scaling_initializer(seed=1)"),
)
class UniformUnitScaling(Initializer):
    """Draws evenly within ±factor * sqrt(3 / inputs), where all axes but the last count as inputs."""

    def __init__(self, factor: float = 1.0, seed: int | None = None, dtype: Any = float32) -> None:
        super().__init__(_floating(dtype))
        self.factor, self.seed = factor, seed

    def _build(self, shape: Any, dtype: DType) -> Tensor:
        limit = math.sqrt(3 / max(math.prod(_sizes(shape)[:-1]), 1)) * self.factor
        return distributions.random_uniform(shape, -limit, limit, dtype, self.seed)


@function("initializers.identity", example=_example("initializers.identity()"))
class IdentityInitializer(Initializer):
    """Starts a matrix with `gain` on its diagonal and zeros elsewhere."""

    def __init__(self, gain: float = 1.0, dtype: Any = float32) -> None:
        super().__init__(_floating(dtype))
        self.gain = gain

    def _build(self, shape: Any, dtype: DType) -> Tensor:
        if len(sizes := _sizes(shape)) != 2:
            message = f"only a matrix can start as the identity, and this has the shape {list(sizes)}"
            raise TfshValueError("wrong-rank", message, help="give two sizes, as in [3, 3]")
        return self.gain * diagonals.eye(sizes[0], sizes[1], dtype=dtype)


def _sizes(shape: Any) -> tuple[int, ...]:
    sizes = as_shape(shape).sizes
    if sizes is None:
        message = "this initializer goes by the number of inputs and outputs, so it needs every size"
        raise TfshTypeError("bad-shape", message, help="write the sizes out, as in [784, 10]")
    return sizes


def _fan(shape: Any, mode: str) -> float:
    """How many inputs or outputs one unit has. The leading axes of a filter are its window."""
    sizes = _sizes(shape)
    *window, inputs, outputs = sizes if len(sizes) > 1 else (sizes or (1,)) * 2
    units = {"fan_in": inputs, "fan_out": outputs, "fan_avg": (inputs + outputs) / 2}[mode]
    return max(1.0, units * math.prod(window))


def build_initial_value(initializer: Any, sizes: list[int], dtype: DType) -> Any:
    """Follow an initializer, a function that makes one (`zeros_initializer` without brackets), or a program's own."""
    if isinstance(initializer, type) or usual_path(initializer).endswith("_initializer"):
        initializer = initializer(dtype=dtype)
    return initializer(sizes, dtype=dtype, partition_info=None)
