"""Moving averages of weights or of statistics, which are steadier than the values themselves."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshTypeError
from tfsh.graph import dtypes
from tfsh.graph.calls import builds, function
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.wording import shown
from tfsh.library.collections import MOVING_AVERAGE_VARIABLES
from tfsh.library.initializers import Zeros
from tfsh.library.layers.normalization import move_average
from tfsh.library.training.slots import make_slot
from tfsh.library.variable_scopes import get_variable, variable_scope
from tfsh.library.variables import global_variables, initialized_value, trainable_variables
from tfsh.ops.core import casts
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import group
from tfsh.ops.core.scopes import control_dependencies, name_scope
from tfsh.ops.math import arithmetic
from tfsh.ops.state.storage import assign, assign_add

_KEY = str(MOVING_AVERAGE_VARIABLES.value)
_EXAMPLE = (
    "w = var 0.0\nema = ExponentialMovingAverage(0.9)\nfollow = ema.apply([w])\n"
    "init\nrun do w.assign(10.0)\nrun follow\nrun ema.average(w)"
)


@function("train.ExponentialMovingAverage", example=_EXAMPLE)
class ExponentialMovingAverage:
    """Keeps an average of each variable or tensor given to `apply`: average = decay * average + (1 - decay) * value.

    With `num_updates`, the decay is smaller during the first steps. A variable's average starts at the variable's
    value. A tensor's starts at 0, and `zero_debias` makes up for that.
    """

    MEMBERS = ("apply", "average", "average_name", "variables_to_restore", "name")

    def __init__(
        self, decay: Any, num_updates: Any = None, zero_debias: bool = False, name: str = "ExponentialMovingAverage"
    ) -> None:
        self.name = name
        self._decay, self._num_updates, self._zero_debias = decay, num_updates, zero_debias
        self._averages: dict[Variable | Tensor, Variable] = {}

    @builds
    def apply(self, var_list: Any = None) -> Operation:
        """An operation that moves each average once. By default it follows all trainable variables."""
        if isinstance(var_list, Variable | Tensor):
            message = "`apply` takes a list of the variables or tensors to follow"
            raise TfshTypeError("bad-argument", message, help="use square brackets: `apply([w])`")
        followed = trainable_variables() if var_list is None else list(var_list)
        for each in followed:
            self._make_average(each)
        with name_scope(self.name) as scope:
            decay = convert(self._decay, "decay")
            if self._num_updates is not None:
                count = casts.cast(self._num_updates, dtypes.float32, name="num_updates")
                decay = arithmetic.minimum(decay, (1.0 + count) / (10.0 + count))
            return group([self._move(each, decay) for each in followed], name=scope)

    def _make_average(self, value: Any) -> None:
        if not isinstance(value, Variable | Tensor) or not value.dtype.is_floating:
            message = f"a moving average follows a variable or a tensor of floats, not {shown(value)}"
            raise TfshTypeError("bad-argument", message, help="leave counters out, or write `cast(x, f32)`")
        if value in self._averages:
            return
        with control_dependencies(None):
            average = make_slot(value, self.name, initialized_value(value) if isinstance(value, Variable) else 0.0)
        value.graph.journal.set_item(self._averages, value, average)
        if isinstance(value, Variable):
            value.graph.add_to_collection(_KEY, value)

    def _move(self, value: Any, decay: Tensor) -> Tensor:
        average = self._averages[value]
        if isinstance(value, Variable) or not self._zero_debias:
            return move_average(average, value, decay)
        # After n steps from 0, the weights of the values so far add up to only 1 - decay ** n.
        dtype = average.dtype.base_dtype
        with variable_scope(average.op.name):
            biased = get_variable("biased", average.shape, dtype, Zeros(), trainable=False)
            steps = get_variable("local_step", [], dtype, Zeros(), trainable=False)
        total = 1.0 - casts.cast(decay, dtype) ** assign_add(steps, 1)
        return assign(average, move_average(biased, value, decay) / total)

    def average(self, var: Any) -> Variable | None:
        """The variable that holds the average, or `none` if `apply` has not been given `var`."""
        return self._averages.get(var)

    def average_name(self, var: Any) -> str:
        """The name under which a checkpoint holds the average."""
        return self._averages[var].op.name if var in self._averages else f"{var.op.name}/{self.name}"

    def variables_to_restore(self, moving_avg_variables: Any = None) -> dict[str, Variable]:
        """The `var_list` for a Saver that restores each averaged variable from its average, and the rest as usual."""
        if moving_avg_variables is None:
            moving_avg_variables = trainable_variables() + moving_average_variables()
        averaged = {self.average_name(var): var for var in moving_avg_variables}
        taken = set(averaged.values())
        return {var.op.name: var for var in global_variables() if var not in taken} | averaged


@function("moving_average_variables", example=f"{_EXAMPLE}\nmoving_average_variables()")
def moving_average_variables(scope: str | None = None) -> list[Variable]:
    """The variables that a moving average follows."""
    return default_graph().get_collection(_KEY, scope)
