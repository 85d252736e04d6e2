"""The ops with which optimizers change a variable: one step of each method, as a single node.

A large variable is changed in place, so the formulas are spelled out one operation at a time. Each stores
its slots first and computes the step from the stored values, so that XLA needs no copy of the old ones.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfsh.graph import dtypes
from tfsh.graph.cell import Cell
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Array, Attr, Namespace, OpDef
from tfsh.graph.shapes import Shape
from tfsh.ops.core.shape_rules import same_shape, with_rank
from tfsh.ops.state.storage import UPDATE_ATTRS

State = dict[str, Any]
NESTEROV = {"use_nesterov": Attr("bool", False)}
UPDATE_SLOTS = {"update_slots": Attr("bool", True)}

# An average that nothing renews decays into the denormal numbers, on which a processor is many times slower.
# TensorFlow has the processor treat those as 0. NumPy cannot, so averages are cleared a little before.
_STEPS_BETWEEN_CLEARING = 32
_NEGLIGIBLE = 1e-30
_NEGLIGIBLE_SQUARE = 1e-36


def _subtract(xp: Namespace, var: Cell, step: Array) -> Cell:
    value = var.writable(xp)
    value -= step
    var.value = value
    return var


def _move_average(xp: Namespace, average: Cell, gap: Array, decay: Array) -> Array:
    """average += (sample - average) * (1 - decay), where `gap` is that difference, and is used up."""
    gap *= 1 - decay
    value = average.writable(xp)
    value += gap
    average.value = value
    return average.value


def _square_gap(grad: Array, average: Cell) -> Array:
    gap = grad * grad
    gap -= average.value
    return gap


def _clear_negligible(xp: Namespace, state: State, *averages: tuple[Cell, float]) -> None:
    state["steps"] = state.get("steps", 0) + 1
    if state["steps"] % _STEPS_BETWEEN_CLEARING == 0:
        for cell, bound in averages:
            if cell.value.dtype == np.float32:
                average = cell.writable(xp)
                average *= xp.abs(average) > bound
                cell.value = average


def _gradient_descent(xp: Namespace, var: Cell, alpha: Array, delta: Array) -> Cell:
    if delta.ndim:
        return _subtract(xp, var, delta * alpha)
    var.value = var.value - delta * alpha
    return var


def _momentum(
    xp: Namespace, var: Cell, accum: Cell, lr: Array, grad: Array, momentum: Array, *, use_nesterov: bool, state: State
) -> Cell:
    _clear_negligible(xp, state, (accum, _NEGLIGIBLE))
    velocity = accum.writable(xp)
    velocity *= momentum
    velocity += grad
    accum.value = velocity
    return _subtract(xp, var, grad * lr + accum.value * momentum * lr if use_nesterov else accum.value * lr)


def _adagrad(xp: Namespace, var: Cell, accum: Cell, lr: Array, grad: Array, *, update_slots: bool) -> Cell:
    if update_slots:
        accum.value = accum.value + grad * grad
    step = grad * lr
    step /= xp.sqrt(accum.value)
    return _subtract(xp, var, step)


def _rms_prop(xp: Namespace, var: Cell, ms: Cell, mom: Cell, *values: Array, state: State) -> Cell:
    lr, rho, momentum, epsilon, grad = values
    _clear_negligible(xp, state, (ms, _NEGLIGIBLE_SQUARE), (mom, _NEGLIGIBLE))
    spread = _move_average(xp, ms, _square_gap(grad, ms), rho)
    mom.value = mom.value * momentum + grad * lr / xp.sqrt(spread + epsilon)
    return _subtract(xp, var, mom.value)


def _centered_rms_prop(xp: Namespace, var: Cell, mg: Cell, ms: Cell, mom: Cell, *values: Array, state: State) -> Cell:
    lr, rho, momentum, epsilon, grad = values
    _clear_negligible(xp, state, (mg, _NEGLIGIBLE), (ms, _NEGLIGIBLE_SQUARE), (mom, _NEGLIGIBLE))
    mean = _move_average(xp, mg, grad - mg.value, rho)
    spread = _move_average(xp, ms, _square_gap(grad, ms), rho) - mean * mean
    mom.value = mom.value * momentum + grad * lr / xp.sqrt(spread + epsilon)
    return _subtract(xp, var, mom.value)


def begin_adam(
    xp: Namespace, state: State, m: Cell, v: Cell, beta1_power: Array, beta2_power: Array, lr: Array
) -> Array:
    """Gives this step's rate. Both averages start at 0 and so are too small at first, which the rate makes up for."""
    _clear_negligible(xp, state, (m, _NEGLIGIBLE), (v, _NEGLIGIBLE_SQUARE))
    return lr * xp.sqrt(1 - beta2_power) / (1 - beta1_power)


def _adam(xp: Namespace, var: Cell, m: Cell, v: Cell, *values: Array, use_nesterov: bool, state: State) -> Cell:
    *settings, beta1, beta2, epsilon, grad = values
    rate = begin_adam(xp, state, m, v, *settings)
    mean = _move_average(xp, m, grad - m.value, beta1)
    # One temporary at a time, so that each is made in the memory that the last has left in the cache.
    size = xp.sqrt(_move_average(xp, v, _square_gap(grad, v), beta2))
    size += epsilon
    heading = grad * (1 - beta1) + mean * beta1 if use_nesterov else mean
    step = np.divide(heading, size, out=size) if isinstance(size, np.ndarray) else heading / size
    step *= rate
    return _subtract(xp, var, step)


def _dense_shape(op: Operation) -> Shape:
    """The variable, its slots and its gradient have one shape. The other inputs are single numbers."""
    alike = []
    for argument, tensor in zip(op.op_def.inputs, op.inputs, strict=True):
        if argument.is_ref or argument.name in ("grad", "delta"):
            alike.append(tensor)
        else:
            with_rank(op, tensor, 0, f"`{argument.name}` of an optimizer is a single number")
    return same_shape(op, *alike)


def is_optimizer(op: Operation) -> bool:
    """Whether it is an optimizer's step. Plain descent on some rows has no op of its own, so there the name tells."""
    return op.type.startswith(("Apply", "SparseApply")) or (op.type == "ScatterSub" and "/update_" in op.name)


def update_op(
    name: str, inputs: str, summary: str, kernel: Callable[..., Cell], attrs: dict[str, Attr], **options: Any
) -> OpDef:
    options.setdefault("shape", _dense_shape)
    options.setdefault("kernel_dtypes", dtypes.FLOATS)
    signature = f"var: ref T, {inputs} -> out: ref T"
    return OpDef(name, signature, UPDATE_ATTRS | attrs, summary=summary, kernel=kernel, stateful=True, **options)


def example_of(optimizer: str) -> str:
    return f"w = var [3.0, -1.0]\ntrain = {optimizer}.minimize(reduce_sum(w * w))\ninit\nrun train\nrun w"


APPLY_GRADIENT_DESCENT = update_op(
    "ApplyGradientDescent",
    "alpha: T, delta: T",
    "Moves a variable against its gradient: var -= alpha * delta.",
    _gradient_descent,
    {},
    example=example_of("sgd(0.1)"),
)
APPLY_MOMENTUM = update_op(
    "ApplyMomentum",
    "accum: ref T, lr: T, grad: T, momentum: T",
    "Moves a variable with a velocity: accum = accum * momentum + grad; var -= lr * accum.",
    _momentum,
    NESTEROV,
    example=example_of("MomentumOptimizer(0.1, 0.9)"),
)
APPLY_ADAGRAD = update_op(
    "ApplyAdagrad",
    "accum: ref T, lr: T, grad: T",
    "Moves a variable in ever smaller steps: accum += grad²; var -= lr * grad / sqrt(accum).",
    _adagrad,
    UPDATE_SLOTS,
    example=example_of("AdagradOptimizer(0.1)"),
)
APPLY_RMS_PROP = update_op(
    "ApplyRMSProp",
    "ms: ref T, mom: ref T, lr: T, rho: T, momentum: T, epsilon: T, grad: T",
    "Moves a variable by its gradient, divided by the root of a running average of that gradient's square.",
    _rms_prop,
    {},
    example=example_of("RMSPropOptimizer(0.1)"),
)
APPLY_CENTERED_RMS_PROP = update_op(
    "ApplyCenteredRMSProp",
    "mg: ref T, ms: ref T, mom: ref T, lr: T, rho: T, momentum: T, epsilon: T, grad: T",
    "Moves a variable by its gradient, divided by that gradient's running standard deviation.",
    _centered_rms_prop,
    {},
    example=example_of("RMSPropOptimizer(0.1, centered=true)"),
)
APPLY_ADAM = update_op(
    "ApplyAdam",
    "m: ref T, v: ref T, beta1_power: T, beta2_power: T, lr: T, beta1: T, beta2: T, epsilon: T, grad: T",
    "Moves a variable by the running average `m` of its gradient, divided by the root of that of its square, `v`.",
    _adam,
    NESTEROV,
    example=example_of("adam(0.1)"),
)
