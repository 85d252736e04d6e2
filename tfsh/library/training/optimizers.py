"""The optimizers: which op each one uses, and which slots it keeps."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.slices import IndexedSlices
from tfsh.library.training.one_op import OneOpOptimizer, SlotKind
from tfsh.ops.arrays.gathers import size_of_axis
from tfsh.ops.core import casts
from tfsh.ops.core.plumbing import group
from tfsh.ops.core.scopes import colocate_with, control_dependencies
from tfsh.ops.math.segments import unsorted_segment_sum
from tfsh.ops.state import rarer_updates, updates
from tfsh.ops.state.row_updates import scatter_sub
from tfsh.ops.state.storage import assign

_BETAS = ("beta1", "beta2")


@function("train.GradientDescentOptimizer", "sgd", example=updates.APPLY_GRADIENT_DESCENT.example)
class GradientDescentOptimizer(OneOpOptimizer):
    """Steps straight downhill: w -= learning_rate * gradient. `minimize(loss)` builds the step."""

    def __init__(self, learning_rate: Any, use_locking: bool = False, name: str = "GradientDescent") -> None:
        super().__init__(use_locking, name)
        self._update_by(updates.APPLY_GRADIENT_DESCENT, {}, learning_rate=learning_rate)

    def _apply_sparse_duplicate_indices(self, grad: IndexedSlices, var: Variable) -> Tensor:
        """Two steps for one row add up by themselves."""
        step = grad.values * casts.cast(self._shared["learning_rate"], var.dtype.base_dtype)
        return scatter_sub(var, grad.indices, step, self._use_locking)


@function("train.MomentumOptimizer", example=updates.APPLY_MOMENTUM.example)
class MomentumOptimizer(OneOpOptimizer):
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
        slots = {"accum": SlotKind("momentum", 0.0)}
        self._update_by(updates.APPLY_MOMENTUM, slots, learning_rate=learning_rate, momentum=momentum)
        self._attrs["use_nesterov"] = use_nesterov


def _check_start(accumulator: float) -> None:
    if accumulator <= 0:
        message = f"the step is divided by the accumulator's root, so it cannot start at {accumulator}"
        raise TfshValueError("bad-argument", message, help="use a small positive number, such as 0.1")


@function("train.AdagradOptimizer", example=updates.APPLY_ADAGRAD.example)
class AdagradOptimizer(OneOpOptimizer):
    """Gives each weight a rate of its own, which shrinks as the squares of its gradients add up."""

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "Adagrad",
    ) -> None:
        _check_start(initial_accumulator_value)
        super().__init__(use_locking, name)
        slots = {"accum": SlotKind("accumulator", initial_accumulator_value)}
        self._update_by(updates.APPLY_ADAGRAD, slots, learning_rate=learning_rate)


@function("train.RMSPropOptimizer", example=updates.APPLY_RMS_PROP.example)
class RMSPropOptimizer(OneOpOptimizer):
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
class AdamOptimizer(OneOpOptimizer):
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

    def _create_slots(self, var_list: list[Variable]) -> None:
        """It also keeps beta1 and beta2 to the power of the step's number, in two variables for the whole graph."""
        graph = default_graph()
        for beta in _BETAS:
            if (graph, beta) not in self._slots:
                with colocate_with(min(var_list, key=lambda var: var.name)):
                    power = Variable(self._settings[beta], trainable=False, name=f"{beta}_power")
                graph.journal.set_item(self._slots, (graph, beta), power)
        super()._create_slots(var_list)

    def _prepare(self) -> None:
        super()._prepare()
        self._shared |= {f"{beta}_power": self._slots[default_graph(), beta].read for beta in _BETAS}

    def _apply_sparse_duplicate_indices(self, grad: IndexedSlices, var: Variable) -> Tensor:
        """The averages of every row decay, and every row moves, whether it was looked up or not."""
        return self._apply_dense(unsorted_segment_sum(grad.values, grad.indices, size_of_axis(var.read, 0)), var)

    def _finish(self, update_ops: list[Any], name_scope: str) -> Any:
        powers = {beta: self._slots[default_graph(), beta] for beta in _BETAS}
        with control_dependencies(update_ops), colocate_with(powers["beta1"]):
            raised = [assign(power, power * self._shared[beta]) for beta, power in powers.items()]
        return group(raised, name=name_scope)


@function("train.AdadeltaOptimizer", example=rarer_updates.APPLY_ADADELTA.example)
class AdadeltaOptimizer(OneOpOptimizer):
    """Scales each weight's gradient by the recent size of its steps, over the recent size of its gradients.

    It is meant for a `learning_rate` of 1.0. With the default it learns very slowly.
    """

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: Any = 0.95,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adadelta",
    ) -> None:
        super().__init__(use_locking, name)
        slots = {kind: SlotKind(kind, 0.0) for kind in ("accum", "accum_update")}
        self._update_by(rarer_updates.APPLY_ADADELTA, slots, learning_rate=learning_rate, decay=rho, epsilon=epsilon)


@function("train.ProximalGradientDescentOptimizer", example=rarer_updates.APPLY_PROXIMAL_DESCENT.example)
class ProximalGradientDescentOptimizer(OneOpOptimizer):
    """Steps straight downhill, and then pulls each weight towards 0. The L1 pull stops at exactly 0."""

    def __init__(
        self,
        learning_rate: Any,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "ProximalGradientDescent",
    ) -> None:
        super().__init__(use_locking, name)
        pulls = _pulls(l1=l1_regularization_strength, l2=l2_regularization_strength)
        self._update_by(rarer_updates.APPLY_PROXIMAL_DESCENT, {}, learning_rate=learning_rate, **pulls)


@function("train.ProximalAdagradOptimizer", example=rarer_updates.APPLY_PROXIMAL_ADAGRAD.example)
class ProximalAdagradOptimizer(OneOpOptimizer):
    """Steps as Adagrad does, and then pulls each weight towards 0. The L1 pull stops at exactly 0."""

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "ProximalAdagrad",
    ) -> None:
        _check_start(initial_accumulator_value)
        super().__init__(use_locking, name)
        slots = {"accum": SlotKind("accumulator", initial_accumulator_value)}
        pulls = _pulls(l1=l1_regularization_strength, l2=l2_regularization_strength)
        self._update_by(rarer_updates.APPLY_PROXIMAL_ADAGRAD, slots, learning_rate=learning_rate, **pulls)


@function("train.FtrlOptimizer", example=rarer_updates.APPLY_FTRL.example)
class FtrlOptimizer(OneOpOptimizer):
    """Follows the regularized leader: each weight is worked out anew from all its gradients so far.

    With an L1 strength, the weights that matter little become exactly 0.
    """

    def __init__(
        self,
        learning_rate: Any,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "Ftrl",
        accum_name: str | None = None,
        linear_name: str | None = None,
        l2_shrinkage_regularization_strength: float = 0.0,
    ) -> None:
        if initial_accumulator_value < 0 or learning_rate_power > 0:
            message = "the accumulator cannot start below 0, and the rate's power cannot be above 0"
            raise TfshValueError("bad-argument", message, help="the usual values are 0.1 and -0.5")
        super().__init__(use_locking, name)
        slots = {
            "accum": SlotKind("accum", initial_accumulator_value, accum_name),
            "linear": SlotKind("linear", 0.0, linear_name),
        }
        op_def, pulls = rarer_updates.APPLY_FTRL, _pulls(l1=l1_regularization_strength, l2=l2_regularization_strength)
        if l2_shrinkage_regularization_strength:
            op_def = rarer_updates.APPLY_FTRL_V2
            pulls |= _pulls(l2_shrinkage=l2_shrinkage_regularization_strength)
        self._update_by(op_def, slots, learning_rate=learning_rate, lr_power=learning_rate_power, **pulls)


def _pulls(**strengths: Any) -> dict[str, Any]:
    for kind, strength in strengths.items():
        if isinstance(strength, int | float) and strength < 0:
            message = f"the {kind} strength is {strength}, which would push weights away from 0"
            raise TfshValueError("bad-argument", message, help="use 0, or a small positive number such as 0.001")
    return strengths
