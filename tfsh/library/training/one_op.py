"""An optimizer whose step is one node for each variable, as that of each built-in one is."""

from __future__ import annotations

from typing import Any, NamedTuple

from tfsh.errors import TfshValueError
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.opdef import OpDef
from tfsh.graph.slices import IndexedSlices
from tfsh.graph.wording import shown
from tfsh.library.training.optimizer import Optimizer
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.state.row_updates import FOR_ROWS

# Where an update op's word for an input is not the optimizer's own.
_INPUT_WORDS = {"alpha": "learning_rate", "lr": "learning_rate", "rho": "decay", "delta": "grad"}


class SlotKind(NamedTuple):
    name: str  # for `get_slot`
    start: float
    op_name: str | None = None  # for the variable, in place of the optimizer's name


class OneOpOptimizer(Optimizer):
    """A subclass says which op it uses, with `_update_by`."""

    def _update_by(self, op_def: OpDef, kinds: dict[str, SlotKind], **settings: Any) -> None:
        """`kinds` has a slot for each further ``ref`` input of the op, and `settings` are its other inputs."""
        if isinstance(rate := settings.get("learning_rate"), list | tuple):
            message = f"an optimizer's first argument is its learning rate, not {shown(rate)}"
            advice = (
                "it finds the variables by itself: `adam(0.001).minimize(loss)`; `var_list=` in minimize picks some"
            )
            raise TfshValueError("bad-argument", message, help=advice).about(rate, "is not one number")
        self._op_def, self._kinds, self._settings = op_def, kinds, settings
        self._attrs = {"use_locking": self._use_locking}

    def _create_slots(self, var_list: list[Variable]) -> None:
        for var in var_list:
            for kind in self._kinds.values():
                self._get_or_make_slot(var, kind.start, kind.name, kind.op_name or self._name)

    def _prepare(self) -> None:
        self._shared = {key: convert(each() if callable(each) else each, key) for key, each in self._settings.items()}

    def _apply_dense(self, grad: Tensor, var: Variable) -> Tensor:
        return self._step(self._op_def, var, grad=grad)

    def _apply_sparse(self, grad: IndexedSlices, var: Variable) -> Tensor:
        return self._step(FOR_ROWS[self._op_def], var, grad=grad.values, indices=grad.indices)

    def _step(self, op_def: OpDef, var: Variable, **given: Any) -> Tensor:
        given |= {key: casts.cast(each, var.dtype.base_dtype) for key, each in self._shared.items()}
        given |= {key: self._slots[var, kind.name] for key, kind in self._kinds.items()} | {"var": var}
        inputs = [given[_INPUT_WORDS.get(argument.name, argument.name)] for argument in op_def.inputs]
        return build(op_def, *inputs, name=None, **self._attrs)
