"""The five optimizers, and a learning rate that falls as training goes on."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Tensor, Variable
from tfsh.library.training import Optimizer, SlotKind
from tfsh.ops.core import casts
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import colocate_with, control_dependencies, name_scope
from tfsh.ops.math import arithmetic, unary
from tfsh.ops.state import updates
from tfsh.ops.state.storage import assign

_BETAS = ("beta1", "beta2")


@function("train.GradientDescentOptimizer", "sgd", example=updates.APPLY_GRADIENT_DESCENT.example)
class GradientDescentOptimizer(Optimizer):
    """Steps straight downhill: w -= learning_rate * gradient. `minimize(loss)` builds the step."""

    def __init__(self, learning_rate: Any, use_locking: bool = False, name: str = "GradientDescent") -> None:
        super().__init__(use_locking, name)
        self._update_by(updates.APPLY_GRADIENT_DESCENT, {}, learning_rate=learning_rate)


@function("train.MomentumOptimizer", example=updates.APPLY_MOMENTUM.example)
class MomentumOptimizer(Optimizer):
    """Steps downhill with a velocity, which keeps the share `momentum` of itself from step to step."""

    def __init__(
        self,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "Momentum",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(use_locking, name)
        self._attrs["use_nesterov"] = use_nesterov
        slots = {"accum": SlotKind("momentum", 0.0)}
        self._update_by(updates.APPLY_MOMENTUM, slots, learning_rate=learning_rate, momentum=momentum)


@function("train.AdagradOptimizer", example=updates.APPLY_ADAGRAD.example)
class AdagradOptimizer(Optimizer):
    """Gives each weight a rate of its own, which shrinks as the squares of its gradients add up."""

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "Adagrad",
    ) -> None:
        if initial_accumulator_value <= 0:
            message = (
                f"the step is divided by the accumulator's root, so it cannot start at {initial_accumulator_value}"
            )
            raise TfshValueError("bad-argument", message, help="use a small positive number, such as 0.1")
        super().__init__(use_locking, name)
        slots = {"accum": SlotKind("accumulator", initial_accumulator_value)}
        self._update_by(updates.APPLY_ADAGRAD, slots, learning_rate=learning_rate)


@function("train.RMSPropOptimizer", example=updates.APPLY_RMS_PROP.example)
class RMSPropOptimizer(Optimizer):
    """Divides each weight's step by the recent size of its gradient, or with `centered` by its spread."""

    def __init__(
        self,
        learning_rate: Any,
        decay: Any = 0.9,
        momentum: Any = 0.0,
        epsilon: Any = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        name: str = "RMSProp",
    ) -> None:
        super().__init__(use_locking, name)
        mean = {"mg": SlotKind("mg", 0.0)} if centered else {}
        slots = {"ms": SlotKind("rms", 1.0), **mean, "mom": SlotKind("momentum", 0.0)}
        op_def = updates.APPLY_CENTERED_RMS_PROP if centered else updates.APPLY_RMS_PROP
        self._update_by(op_def, slots, learning_rate=learning_rate, decay=decay, momentum=momentum, epsilon=epsilon)


@function("train.AdamOptimizer", "adam", example=updates.APPLY_ADAM.example)
class AdamOptimizer(Optimizer):
    """Steps by the recent average of each weight's gradient, divided by that gradient's recent size.

    It keeps those averages in variables of its own, so initialize after `minimize`.
    """

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(use_locking, name)
        slots = {"m": SlotKind("m", 0.0), "v": SlotKind("v", 0.0)}
        self._update_by(
            updates.APPLY_ADAM, slots, learning_rate=learning_rate, beta1=beta1, beta2=beta2, epsilon=epsilon
        )

    def _prepare(self, trained: list[Variable]) -> None:
        """It also keeps beta1 and beta2 to the power of the step's number, in two variables for the whole graph."""
        graph = default_graph()
        for beta in _BETAS:
            if (graph, beta) not in self._slots:
                with colocate_with(min(trained, key=lambda var: var.name)):
                    power = Variable(self._settings[beta], trainable=False, name=f"{beta}_power")
                graph.journal.set_item(self._slots, (graph, beta), power)
        super()._prepare(trained)

    def _shared_inputs(self) -> dict[str, Tensor]:
        return super()._shared_inputs() | {f"{beta}_power": self._slots[default_graph(), beta].read for beta in _BETAS}

    def _finish(self, updates: list[Tensor], shared: dict[str, Tensor]) -> list[Tensor]:
        powers = {beta: self._slots[default_graph(), beta] for beta in _BETAS}
        with control_dependencies(updates), colocate_with(powers["beta1"]):
            return [assign(power, power * shared[beta]) for beta, power in powers.items()]


@function(
    "train.exponential_decay",
    example="steps = placeholder i32[]\nrate = exponential_decay(0.1, steps, 100, 0.5)\nrun rate feed steps=200",
)
def exponential_decay(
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
    with name_scope(name, "ExponentialDecay") as scope:
        rate = convert(learning_rate, "learning_rate")
        dtype = rate.dtype.base_dtype
        period, factor, steps = (casts.cast(each, dtype) for each in (decay_steps, decay_rate, global_step))
        exponent = steps / period
        decay = arithmetic.pow_(factor, unary.floor(exponent) if staircase else exponent)
        return arithmetic.multiply(rate, decay, name=scope)
