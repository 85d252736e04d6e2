"""`contrib.layers.batch_norm`, which has a second way to build itself: for rows, and for updates kept elsewhere."""

from __future__ import annotations

from typing import Any

from tfsh.graph import dtypes
from tfsh.graph.arguments import refuse_options
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.library.collections import UPDATE_OPS, collect
from tfsh.library.layers import contrib
from tfsh.library.layers.arg_scopes import takes_arg_scope
from tfsh.library.layers.arguments import inputs_per_unit, layout_of
from tfsh.library.layers.base import ONES, ZEROS, WeightRecipe, known_truth, when
from tfsh.library.layers.normalization import BatchNormalization, fused_by_mode, move_average
from tfsh.library.variable_scopes import get_variable_scope, variable_scope
from tfsh.ops.arrays import shapes
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import control_dependencies
from tfsh.ops.core.sources import constant

_STARTS = {"beta": ZEROS, "gamma": ONES, "moving_mean": ZEROS, "moving_variance": ONES}


class _BatchNorm(BatchNormalization):
    """It keeps its updates under the keys that it is given. With none, its result waits for them."""

    update_keys: Any = None
    is_direct = False  # whether to take any batch for images, and normalize it with one node

    def _call(self, inputs: Any, training: Any = False) -> Tensor:
        if self.is_direct:
            return self._direct(inputs, training)
        y = super()._call(inputs, training)
        if self.update_keys is not None or not self.updates:
            return y
        with control_dependencies(self.updates):
            return identity(y)

    def _add_update(self, update: Tensor) -> None:
        self.updates.append(update.op)
        collect(update.op, self.update_keys)

    def _direct(self, x: Tensor, training: Any) -> Tensor:
        layout = "NCHW" if self.axes == [1] and x.shape.ndims == 4 else "NHWC"
        sizes = [inputs_per_unit(x, self.axes[0])]
        images = shapes.reshape(x, [-1, 1, 1, *sizes]) if x.shape.ndims == 2 else x
        beta, gamma = (
            constant(neutral, x.dtype, sizes) if recipe is None else self._variable(name, sizes, x.dtype, recipe)
            for name, recipe, neutral in (("beta", self.for_beta, 0.0), ("gamma", self.for_gamma, 1.0))
        )
        with variable_scope(get_variable_scope()):
            averages = [
                self._variable(key, sizes, x.dtype, WeightRecipe(each), False)
                for key, each in self.for_averages.items()
            ]
        y, *moments = fused_by_mode(images, [gamma, beta, *averages], self.epsilon, layout, training)

        def updates() -> list[Any]:
            return [move_average(*pair, self.momentum) for pair in zip(averages, moments, strict=True)]

        def updated() -> Tensor:
            with control_dependencies(updates()):
                return identity(y)

        if self.update_keys is None:
            y = when(training, updated, lambda: y)
        elif known_truth(training) is not False:
            for update in when(training, updates, lambda: averages):
                collect(update, self.update_keys)
        y.set_shape(images.shape)
        return y if images is x else shapes.reshape(y, shapes.shape(x))


@function(
    "contrib.layers.batch_norm",
    example="y = contrib.layers.batch_norm([[1.0, 20.0], [3.0, 60.0]], updates_collections=none)\ninit\nrun y",
)
@takes_arg_scope
def batch_norm(
    inputs: Any,
    decay: Any = 0.999,
    center: bool = True,
    scale: bool = False,
    epsilon: float = 0.001,
    activation_fn: Any = None,
    param_initializers: Any = None,
    param_regularizers: Any = None,
    updates_collections: Any = UPDATE_OPS.value,
    is_training: Any = True,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    batch_weights: None = None,
    fused: bool | None = None,
    data_format: str = "NHWC",
    zero_debias_moving_mean: bool = False,
    scope: Any = None,
    renorm: bool = False,
) -> Tensor:
    """As layers.batch_normalization, but it is training by default, and has a gamma only with scale=true.

    With updates_collections=none, each run in training moves the averages by itself.
    """
    refuse_options(
        "batch_norm", batch_weights=batch_weights, zero_debias_moving_mean=zero_debias_moving_mean, renorm=renorm
    )
    x, penalties = convert(inputs), param_regularizers or {}
    axis = 1 if layout_of(contrib.long_format(data_format)) == "NCHW" else -1
    starts = [(param_initializers or {}).get(name, usual) for name, usual in _STARTS.items()]
    options: tuple[Any, ...] = (
        axis,
        decay,
        epsilon,
        center,
        scale,
        *starts,
        penalties.get("beta"),
        penalties.get("gamma"),
    )
    layer = _BatchNorm(*options, fused=fused, trainable=trainable)
    layer.update_keys = updates_collections
    is_direct = x.shape.ndims == 2 or (x.shape.ndims == 4 and updates_collections != UPDATE_OPS.value)
    layer.is_direct = layer.may_fuse and is_direct and x.dtype.base_dtype is dtypes.float32
    with variable_scope(scope, "BatchNorm", reuse=reuse):
        y = contrib.applied_here(layer, variables_collections, x, is_training)
        return contrib.finished(y, activation_fn, outputs_collections)
