"""The five optimizers, and a learning rate that falls as training goes on."""

from __future__ import annotations

from typing import Any

from tfsh.catalog import function
from tfsh.errors import TfshValueError
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Tensor, Variable
from tfsh.library.training import Optimizer, SlotKind
from tfsh.library.variables import variable
from tfsh.ops.core import casts, seeds
from tfsh.ops.core.conversion import convert
from tfsh.ops.math import arithmetic, unary
from tfsh.ops.state import updates
from tfsh.ops.state.storage import assign


@function("train.GradientDescentOptimizer", "sgd", example=updates.APPLY_GRADIENT_DESCENT.example)
def gradient_descent(learning_rate: Any, use_locking: bool = False, name: str = "GradientDescent") -> Optimizer:
    """Steps straight downhill: w -= learning_rate * gradient. `minimize(loss)` builds the step."""
    return Optimizer(
        name, updates.APPLY_GRADIENT_DESCENT, {}, {"learning_rate": learning_rate}, use_locking=use_locking
    )


@function("train.MomentumOptimizer", example=updates.APPLY_MOMENTUM.example)
def momentum(
    learning_rate: Any, momentum: Any, use_locking: bool = False, name: str = "Momentum", use_nesterov: bool = False
) -> Optimizer:
    """Steps downhill with a velocity, which keeps the share `momentum` of itself from step to step."""
    settings = {"learning_rate": learning_rate, "momentum": momentum}
    attrs = {"use_locking": use_locking, "use_nesterov": use_nesterov}
    return Optimizer(name, updates.APPLY_MOMENTUM, {"accum": SlotKind("momentum", 0.0)}, settings, **attrs)


@function("train.AdagradOptimizer", example=updates.APPLY_ADAGRAD.example)
def adagrad(
    learning_rate: Any, initial_accumulator_value: float = 0.1, use_locking: bool = False, name: str = "Adagrad"
) -> Optimizer:
    """Gives each weight a rate of its own, which shrinks as the squares of its gradients add up."""
    if initial_accumulator_value <= 0:
        message = f"the step is divided by the accumulator's root, so it cannot start at {initial_accumulator_value}"
        raise TfshValueError("bad-argument", message, help="use a small positive number, such as 0.1")
    slots = {"accum": SlotKind("accumulator", initial_accumulator_value)}
    return Optimizer(name, updates.APPLY_ADAGRAD, slots, {"learning_rate": learning_rate}, use_locking=use_locking)


@function("train.RMSPropOptimizer", example=updates.APPLY_RMS_PROP.example)
def rms_prop(
    learning_rate: Any,
    decay: Any = 0.9,
    momentum: Any = 0.0,
    epsilon: Any = 1e-10,
    use_locking: bool = False,
    centered: bool = False,
    name: str = "RMSProp",
) -> Optimizer:
    """Divides each weight's step by the recent size of its gradient, or with `centered` by its spread."""
    settings = {"learning_rate": learning_rate, "decay": decay, "momentum": momentum, "epsilon": epsilon}
    mean = {"mg": SlotKind("mg", 0.0)} if centered else {}
    slots = {"ms": SlotKind("rms", 1.0), **mean, "mom": SlotKind("momentum", 0.0)}
    op_def = updates.APPLY_CENTERED_RMS_PROP if centered else updates.APPLY_RMS_PROP
    return Optimizer(name, op_def, slots, settings, use_locking=use_locking)


@function("train.AdamOptimizer", "adam", example=updates.APPLY_ADAM.example)
def adam(
    learning_rate: Any = 0.001,
    beta1: Any = 0.9,
    beta2: Any = 0.999,
    epsilon: Any = 1e-8,
    use_locking: bool = False,
    name: str = "Adam",
) -> Optimizer:
    """Steps by the recent average of each weight's gradient, divided by that gradient's recent size.

    It keeps those averages in variables of its own, so initialize after `minimize`.
    """
    settings = {"learning_rate": learning_rate, "beta1": beta1, "beta2": beta2, "epsilon": epsilon}
    slots = {"m": SlotKind("m", 0.0), "v": SlotKind("v", 0.0)}
    return _Adam(name, updates.APPLY_ADAM, slots, settings, use_locking=use_locking)


class _Adam(Optimizer):
    """It also keeps beta1 and beta2 to the power of the step's number, in two variables for the whole graph."""

    _BETAS = ("beta1", "beta2")

    def prepare(self, g: Graph, trained: list[Variable]) -> None:
        for beta in self._BETAS:
            if (g, beta) not in self.slots:
                with g.colocate_with(min(trained, key=lambda var: var.name)):
                    power = variable(g, self.settings[beta], trainable=False, name=f"{beta}_power")
                g.journal.set_item(self.slots, (g, beta), power)
        super().prepare(g, trained)

    def shared_inputs(self, g: Graph) -> dict[str, Tensor]:
        return super().shared_inputs(g) | {f"{beta}_power": self.slots[g, beta].read for beta in self._BETAS}

    def finish(self, g: Graph, updates: list[Tensor], shared: dict[str, Tensor]) -> list[Tensor]:
        powers = {beta: self.slots[g, beta] for beta in self._BETAS}
        with g.control_dependencies(updates), g.colocate_with(powers["beta1"]):
            return [assign(g, power, arithmetic.multiply(g, power, shared[beta])) for beta, power in powers.items()]


@function(
    "train.exponential_decay",
    example="steps = placeholder i32[]\nrate = exponential_decay(0.1, steps, 100, 0.5)\nrun rate feed steps=200",
)
def exponential_decay(
    g: Graph,
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """learning_rate * decay_rate ** (global_step / decay_steps). With `staircase`, the exponent is rounded down."""
    if global_step is None:
        advice = "count them in `steps = var 0 trainable=false`, and pass that to minimize as global_step too"
        raise TfshValueError("missing-argument", "exponential_decay needs the number of steps so far", help=advice)
    with g.name_scope(name, "ExponentialDecay") as scope:
        rate = convert(g, learning_rate, "learning_rate")
        dtype = rate.dtype.base_dtype
        given = {"global_step": global_step, "decay_steps": decay_steps, "decay_rate": decay_rate}
        steps, period, factor = (
            casts.cast(g, convert(g, each, key, None, dtype), dtype) for key, each in given.items()
        )
        seeds.spare(g, sum(isinstance(each, int) for each in given.values()))  # TensorFlow casts each of them.
        exponent = arithmetic.truediv(g, steps, period)
        decay = arithmetic.pow_(g, factor, unary.floor(g, exponent) if staircase else exponent)
        return arithmetic.multiply(g, rate, decay, name=scope)
