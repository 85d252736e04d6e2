"""The steps of Adadelta, and of the optimizers that pull weights towards 0 as they go."""

from __future__ import annotations

from tfsh.graph.cell import Cell
from tfsh.graph.opdef import Array, Namespace
from tfsh.ops.state.updates import example_of, update_op


def _adadelta(xp: Namespace, var: Cell, accum: Cell, accum_update: Cell, *values: Array) -> Cell:
    lr, rho, epsilon, grad = values
    accum.value = accum.value * rho + grad * grad * (1 - rho)
    step = xp.sqrt(accum_update.value + epsilon) * (1 / xp.sqrt(accum.value + epsilon)) * grad
    accum_update.value = accum_update.value * rho + step * step * (1 - rho)
    var.value = var.value - step * lr
    return var


def _shrunk(xp: Namespace, x: Array, by: Array) -> Array:
    """Moved towards 0, and not past it."""
    return x - xp.minimum(xp.maximum(x, -by), by)


def _proximal_descent(xp: Namespace, var: Cell, rate: Array, l1: Array, l2: Array, grad: Array) -> Cell:
    moved = var.value - grad * rate
    var.value = _shrunk(xp, moved, rate * l1) / (1 + l2 * rate)
    return var


def _proximal_adagrad(xp: Namespace, var: Cell, accum: Cell, lr: Array, l1: Array, l2: Array, grad: Array) -> Cell:
    accum.value = accum.value + grad * grad
    return _proximal_descent(xp, var, lr * (1 / xp.sqrt(accum.value)), l1, l2, grad)


def _ftrl(xp: Namespace, var: Cell, accum: Cell, linear: Cell, *values: Array) -> Cell:
    grad, lr, l1, l2, *shrinkage, lr_power = values
    before = accum.value**-lr_power
    accum.value = accum.value + grad * grad
    after = accum.value**-lr_power
    pull = grad + 2 * shrinkage[0] * var.value if shrinkage else grad
    linear.value = linear.value + (pull - (after - before) / lr * var.value)
    is_kept = xp.abs(linear.value) > l1
    # A weight that has had no gradient may have nothing to divide by.
    var.value = _shrunk(xp, -linear.value, l1) / xp.where(is_kept, after / lr + 2 * l2, 1)
    return var


APPLY_ADADELTA = update_op(
    "ApplyAdadelta",
    "accum: ref T, accum_update: ref T, lr: T, rho: T, epsilon: T, grad: T",
    "Moves a variable by its gradient, times the running size of its steps over that of its gradients.",
    _adadelta,
    {},
    example=example_of("AdadeltaOptimizer(1.0)"),
)
APPLY_PROXIMAL_DESCENT = update_op(
    "ApplyProximalGradientDescent",
    "alpha: T, l1: T, l2: T, delta: T",
    "Moves a variable against its gradient, and then towards 0.",
    _proximal_descent,
    {},
    example=example_of("ProximalGradientDescentOptimizer(0.1, 9.0)"),
)
APPLY_PROXIMAL_ADAGRAD = update_op(
    "ApplyProximalAdagrad",
    "accum: ref T, lr: T, l1: T, l2: T, grad: T",
    "Moves a variable as ApplyAdagrad does, and then towards 0.",
    _proximal_adagrad,
    {},
    example=example_of("ProximalAdagradOptimizer(0.1, l1_regularization_strength=1.0)"),
)
APPLY_FTRL = update_op(
    "ApplyFtrl",
    "accum: ref T, linear: ref T, grad: T, lr: T, l1: T, l2: T, lr_power: T",
    "Works a variable out anew from the sums of its gradients and of their squares.",
    _ftrl,
    {},
    example=example_of("FtrlOptimizer(0.1)"),
)
APPLY_FTRL_V2 = update_op(
    "ApplyFtrlV2",
    "accum: ref T, linear: ref T, grad: T, lr: T, l1: T, l2: T, l2_shrinkage: T, lr_power: T",
    "Does what ApplyFtrl does, with a penalty on the variable's square added to the loss.",
    _ftrl,
    {},
    example=example_of("FtrlOptimizer(0.1, l2_shrinkage_regularization_strength=0.1)"),
)
