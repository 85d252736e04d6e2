"""Batch normalization: training uses each batch's own mean and variance, and testing their moving averages."""

from __future__ import annotations

import numbers
from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.arguments import refuse_options
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.structures import as_list
from tfsh.graph.wording import shown
from tfsh.library import networks
from tfsh.library.collections import UPDATE_OPS
from tfsh.library.layers.arguments import checked_batch, inputs_per_unit
from tfsh.library.layers.base import ONES, ZEROS, Layer, WeightRecipe, applied_once, known_truth, when
from tfsh.ops.arrays import shapes
from tfsh.ops.core import casts
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import colocate_with, name_scope
from tfsh.ops.core.shape_rules import checked_axis
from tfsh.ops.core.sources import constant
from tfsh.ops.nn.normalization import fused_batch_norm
from tfsh.ops.state.storage import assign_sub

_BATCH = "x = const [[1.0, 20.0], [3.0, 60.0]]\n"


def move_average(average: Variable, value: Tensor, momentum: Any) -> Tensor:
    """The update that keeps the share `momentum` of an average, and takes the rest from `value`."""
    with name_scope("AssignMovingAvg") as scope, colocate_with(average):
        share = casts.cast(convert(1.0 - momentum, "decay"), average.dtype.base_dtype)
        return assign_sub(average, (average - casts.cast(value, average.dtype.base_dtype)) * share, name=scope)


def fused_by_mode(x: Tensor, parts: list[Any], epsilon: float, layout: str, training: Any) -> Any:
    """The result, the mean and the variance. `parts` are gamma, beta and the two moving averages."""
    gamma, beta, mean, variance = parts
    return when(
        training,
        lambda: fused_batch_norm(x, gamma, beta, epsilon=epsilon, data_format=layout),
        lambda: fused_batch_norm(
            x, gamma, beta, mean, variance, epsilon=epsilon, data_format=layout, is_training=False
        ),
    )


@function(
    "layers.BatchNormalization",
    example=_BATCH + "layer = layers.BatchNormalization()\ny = layer(x, training=true)\ninit\nrun y do layer.updates",
)
class BatchNormalization(Layer):
    """As layers.batch_normalization, but an object whose calls, with or without training=true, share its variables."""

    KIND = "batch_normalization"
    MEMBERS = (*Layer.MEMBERS, "gamma", "beta", "moving_mean", "moving_variance")

    def __init__(
        self,
        axis: Any = -1,
        momentum: Any = 0.99,
        epsilon: float = 0.001,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = ZEROS,
        gamma_initializer: Any = ONES,
        moving_mean_initializer: Any = ZEROS,
        moving_variance_initializer: Any = ONES,
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        *,
        fused: bool | None = None,
        trainable: bool = True,
        name: str | None = None,
    ) -> None:
        super().__init__(trainable, name)
        if isinstance(momentum, int | float) and not 0 <= momentum <= 1:
            message = f"`momentum` is the share of an average that each step keeps, so it cannot be {momentum}"
            raise TfshValueError("bad-argument", message, help="use 0.9 for a short training, and 0.99 for a long one")
        self.axes = as_list(axis)
        if not self.axes or not all(isinstance(each, numbers.Integral) for each in self.axes):
            message = f"`axis` is a whole number or a list of them, not {shown(axis)}"
            raise TfshTypeError("bad-argument", message, help="-1, the default, is the axis of units or channels")
        self.momentum, self.epsilon, self.may_fuse = momentum, epsilon, fused is None or fused
        self.for_gamma = WeightRecipe(gamma_initializer, gamma_regularizer, gamma_constraint) if scale else None
        self.for_beta = WeightRecipe(beta_initializer, beta_regularizer, beta_constraint) if center else None
        self.for_averages = {"moving_mean": moving_mean_initializer, "moving_variance": moving_variance_initializer}

    gamma = property(lambda self: self.made.get("gamma"))
    beta = property(lambda self: self.made.get("beta"))
    moving_mean = property(lambda self: self.made.get("moving_mean"))
    moving_variance = property(lambda self: self.made.get("moving_variance"))

    def _call(self, inputs: Any, training: Any = False) -> Tensor:
        x = checked_batch(self.KIND, inputs, 1, None, "the first axis counts the examples, so a scalar has none")
        axes = [checked_axis(axis, len(x.shape), x) for axis in self.axes]
        spread = [inputs_per_unit(x, axis) if axis in axes else 1 for axis in range(len(x.shape))]
        is_fused = self.may_fuse and len(spread) == 4 and axes in ([1], [3]) and x.dtype.base_dtype is dtypes.float32
        parts = self._parts(x, spread if len(axes) > 1 else [spread[axes[0]]], is_fused)
        if is_fused:
            return self._fused(x, parts, "NHWC" if axes == [3] else "NCHW", training)
        return self._step_by_step(x, parts, axes, spread, training)

    def _parts(self, x: Tensor, sizes: list[int], is_fused: bool) -> list[Any]:
        dtype = dtypes.float32 if x.dtype.base_dtype is dtypes.float16 else x.dtype
        parts: list[Any] = []
        for name, recipe, neutral in (("gamma", self.for_gamma, 1.0), ("beta", self.for_beta, 0.0)):
            if recipe is not None:
                parts.append(self._variable(name, sizes, dtype, recipe))
            else:
                parts.append(constant(neutral, dtype, sizes) if is_fused else None)
        return parts + [
            self._variable(name, sizes, dtype, WeightRecipe(each), False) for name, each in self.for_averages.items()
        ]

    def _fused(self, x: Tensor, parts: list[Any], layout: str, training: Any) -> Tensor:
        y, *moments = fused_by_mode(x, parts, self.epsilon, layout, training)
        known = known_truth(training)
        momentum = when(training, lambda: self.momentum, lambda: 1.0) if known is None else convert(self.momentum)
        if known is not False:
            for average, value in zip(parts[2:], moments, strict=True):
                self._add_update(move_average(average, value, momentum))
        return y

    def _step_by_step(self, x: Tensor, parts: list[Any], axes: list[int], spread: list[int], training: Any) -> Tensor:
        def in_place(part: Any) -> Any:
            is_ready = part is None or part.shape.ndims == len(spread) or axes == [len(spread) - 1]
            return part if is_ready else shapes.reshape(part, spread)

        def chosen(own: Tensor, average: Variable) -> Any:
            return when(training, lambda: own, lambda: average)

        def update(average: Variable, value: Tensor) -> Any:
            return when(training, lambda: move_average(average, value, self.momentum), lambda: average)

        scale, offset, moments = in_place(parts[0]), in_place(parts[1]), parts[2:]
        if known_truth(training) is not False:
            own = networks.moments(
                x, [axis for axis in range(len(spread)) if axis not in axes], None, None, len(axes) > 1
            )
            moments = list(map(chosen, own, parts[2:]))
            for each in map(update, parts[2:], moments):
                self._add_update(each)
        dtype = x.dtype.base_dtype
        mean, variance, offset, scale = (
            None if each is None else casts.cast(each, dtype) for each in (*moments, offset, scale)
        )
        y = networks.batch_normalization(x, in_place(mean), in_place(variance), offset, scale, self.epsilon)
        y.set_shape(x.shape)
        return y

    def _add_update(self, update: Tensor) -> None:
        graph = default_graph()
        graph.journal.append(self.updates, update.op)
        graph.add_to_collection(UPDATE_OPS.value, update.op)


@function(
    "layers.batch_normalization",
    example=_BATCH + "y = layers.batch_normalization(x, training=true)\ninit\n"
    "run y do get_collection(GraphKeys.UPDATE_OPS)\nrun global_variables()",
)
def batch_normalization(
    inputs: Any,
    axis: Any = -1,
    momentum: Any = 0.99,
    epsilon: float = 0.001,
    center: bool = True,
    scale: bool = True,
    beta_initializer: Any = ZEROS,
    gamma_initializer: Any = ONES,
    moving_mean_initializer: Any = ZEROS,
    moving_variance_initializer: Any = ONES,
    beta_regularizer: Any = None,
    gamma_regularizer: Any = None,
    beta_constraint: Any = None,
    gamma_constraint: Any = None,
    training: Any = False,
    trainable: bool = True,
    name: str | None = None,
    reuse: Any = None,
    renorm: bool = False,
    *,
    fused: bool | None = None,
) -> Tensor:
    """Give each feature a mean of 0 and a variance of 1, then multiply by a learned gamma and add a learned beta.

    While `training`, which may be a bool placeholder, it uses the batch's own mean and variance, and else their
    moving averages. Those move only if each training step also runs get_collection(GraphKeys.UPDATE_OPS).
    """
    refuse_options("layers.batch_normalization", renorm=renorm)
    starts = (beta_initializer, gamma_initializer, moving_mean_initializer, moving_variance_initializer)
    limits = (beta_regularizer, gamma_regularizer, beta_constraint, gamma_constraint)
    layer = BatchNormalization(
        axis, momentum, epsilon, center, scale, *starts, *limits, fused=fused, trainable=trainable
    )
    return applied_once(layer, name, reuse, inputs, training)
