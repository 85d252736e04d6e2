"""What every optimizer does: find the gradients, then build one operation that applies them all."""

from __future__ import annotations

from typing import Any, NamedTuple

from tfsh.errors import TfshError, TfshTypeError, TfshValueError
from tfsh.graph.calls import builds
from tfsh.graph.current import default_graph
from tfsh.graph.graph import TRAINABLE_VARIABLES, Graph
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import OpDef
from tfsh.graph.structures import flatten
from tfsh.graph.trainable import TrainableGuesses
from tfsh.graph.wording import shown
from tfsh.library import gradients
from tfsh.library.collections import TRAIN_OP
from tfsh.library.initializers import ConstantInitializer
from tfsh.library.variable_scopes import get_variable, variable_scope
from tfsh.library.variables import Constraints, initialized_value
from tfsh.ops.arrays import fills, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.plumbing import group
from tfsh.ops.core.scopes import colocate_with, control_dependencies, name_scope
from tfsh.ops.state.storage import assign, assign_add

# With more gradients than this, one NoOp stands for them all, so that the edges do not grow as their square.
_MOST_DIRECT_EDGES = 8

# Where an update op's word for an input is not the optimizer's own.
_INPUT_WORDS = {"alpha": "learning_rate", "lr": "learning_rate", "rho": "decay", "delta": "grad"}


class SlotKind(NamedTuple):
    name: str  # for `get_slot`
    start: float


class Optimizer:
    """Builds one node for each variable that it trains. A subclass says which, with `_update_by`.

    A slot is a variable of the optimizer's own, in which it remembers something about one of the model's.
    """

    GATE_NONE, GATE_OP, GATE_GRAPH = range(3)
    MEMBERS = ("minimize", "compute_gradients", "apply_gradients", "variables", "get_slot", "get_slot_names")

    def __init__(self, use_locking: bool, name: str) -> None:
        if not isinstance(name, str) or not name:
            message = f"an optimizer's name is a word, not {shown(name)}"
            raise TfshValueError("bad-argument", message, help="give its other arguments by their keywords")
        self._name = name
        self._attrs = {"use_locking": use_locking}
        self._slots: dict[tuple[Variable | Graph, str], Variable] = {}

    def _update_by(self, op_def: OpDef, kinds: dict[str, SlotKind], **settings: Any) -> None:
        """`kinds` has a slot for each further ``ref`` input of the op, and `settings` are its other inputs."""
        if isinstance(rate := settings.get("learning_rate"), list | tuple):
            message = f"an optimizer's first argument is its learning rate, not {shown(rate)}"
            advice = (
                "it finds the variables by itself: `adam(0.001).minimize(loss)`; `var_list=` in minimize picks some"
            )
            raise TfshValueError("bad-argument", message, help=advice).about(rate, "is not one number")
        self._op_def, self._kinds, self._settings = op_def, kinds, settings

    def get_name(self) -> str:
        return self._name

    def _prepare(self, trained: list[Variable]) -> None:
        """Make the optimizer's own variables, unless an earlier call has."""
        for var in trained:
            for kind, start in self._kinds.values():
                if (var, kind) not in self._slots:
                    default_graph().journal.set_item(self._slots, (var, kind), _make_slot(var, self._name, start))

    def _shared_inputs(self) -> dict[str, Tensor]:
        """The inputs that are the same for every variable."""
        return {key: convert(value() if callable(value) else value, key) for key, value in self._settings.items()}

    def _finish(self, updates: list[Tensor], shared: dict[str, Tensor]) -> list[Tensor]:
        """All that the training operation waits for."""
        return updates

    @builds
    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = 1,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: Any = None,
    ) -> Operation:
        """An operation that takes one step towards a smaller `loss` each time it is run.

        It changes `var_list`, or else all trainable variables, and adds 1 to `global_step`.
        """
        pairs = self.compute_gradients(
            loss,
            var_list=var_list,
            gate_gradients=gate_gradients,
            aggregation_method=aggregation_method,
            colocate_gradients_with_ops=colocate_gradients_with_ops,
            grad_loss=grad_loss,
        )
        if all(grad is None for grad, _ in pairs):
            raise _no_gradient(convert(loss), [var for _, var in pairs])
        return self.apply_gradients(pairs, global_step=global_step, name=name)

    @builds
    def compute_gradients(
        self,
        loss: Any,
        var_list: Any = None,
        gate_gradients: int = 1,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        grad_loss: Any = None,
    ) -> list[tuple[Tensor | None, Variable]]:
        """A (gradient, variable) pair for each variable. The gradient is `none` if the loss does not depend on it."""
        _check_loss(loss)
        chosen = default_graph().get_collection(TRAINABLE_VARIABLES) if var_list is None else flatten(var_list)
        if not chosen:
            message = "there is no trainable variable for the optimizer to change"
            raise TfshValueError(
                "no-gradient", message, help="make the weights with `var`, not `const` or `placeholder`"
            )
        found = gradients.gradients(
            loss, [_as_variable(each) for each in chosen], grad_loss, "gradients", colocate_gradients_with_ops
        )
        pairs = list(zip(found, chosen, strict=True))
        if var_list is None:
            guesses = default_graph().store(TrainableGuesses)
            guesses.taken = [var for grad, var in pairs if grad is not None and var in guesses.guessed]
        return pairs

    @builds
    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Operation:
        """An operation that updates each variable from its gradient, and adds 1 to `global_step`."""
        pairs = _usable_pairs(grads_and_vars)
        with control_dependencies(None):
            self._prepare([var for _, var in pairs])
        with name_scope(name, self._name) as scope:
            shared, ready = self._shared_inputs(), _all_known([grad for grad, _ in pairs])
            updates = self._finish([self._update(var, grad, shared, ready) for grad, var in pairs], shared)
            if global_step is None:
                train = group(updates, name=scope)
            else:
                with control_dependencies(updates), colocate_with(_as_variable(global_step)):
                    train = assign_add(global_step, 1, name=scope).op
        default_graph().add_to_collection(TRAIN_OP.value, train)
        return train

    def _update(self, var: Variable, grad: Tensor, shared: dict[str, Tensor], ready: list[Any]) -> Tensor:
        with name_scope(f"update_{var.op.name}"), colocate_with(var):
            given: dict[str, Any] = {key: casts.cast(each, var.dtype.base_dtype) for key, each in shared.items()}
            given |= {key: self._slots[var, kind.name] for key, kind in self._kinds.items()}
            given |= {"var": var, "grad": grad}
            inputs = [given[_INPUT_WORDS.get(argument.name, argument.name)] for argument in self._op_def.inputs]
            with control_dependencies(ready):
                update = build(self._op_def, *inputs, name=None, **self._attrs)
            if constraint := default_graph().store(Constraints).get(var):
                with control_dependencies([update]):
                    return assign(var, constraint(var))
            return update

    def variables(self) -> list[Variable]:
        """The optimizer's own variables, by name."""
        own = (slot for slot in self._slots.values() if slot.graph is default_graph())
        return sorted(own, key=lambda slot: slot.name)

    def get_slot(self, var: Variable, name: str) -> Variable | None:
        """The variable in which the optimizer keeps `name` for `var`."""
        return self._slots.get((var, name))

    def get_slot_names(self) -> list[str]:
        return sorted(kind.name for kind in self._kinds.values()) if self._slots else []

    def __repr__(self) -> str:
        return f"<{self._name} optimizer>"


def _all_known(grads: list[Tensor]) -> list[Any]:
    """What each update waits for. A gradient reads other variables, so none may change until all are known."""
    return grads if len(grads) <= _MOST_DIRECT_EDGES else [group(grads, name="gradients_ready")]


def _make_slot(var: Variable, name: str, start: float) -> Variable:
    dtype = var.dtype.base_dtype
    with colocate_with(var), variable_scope(None, f"{var.op.name}/{name}"):
        if var.shape.sizes is not None:
            return get_variable("", var.shape, dtype, ConstantInitializer(start), trainable=False)
        value = fills.fill(shapes.shape(initialized_value(var)), convert(start, dtype=dtype))
        return get_variable("", initializer=value, trainable=False, validate_shape=False)


def _check_loss(loss: Any) -> None:
    if not isinstance(loss, Tensor | Variable):
        raise TfshTypeError(
            "bad-argument",
            f"a loss is a tensor, not {shown(loss)}",
            help="pass the node that computes the loss, not a function or a value that `run` gave",
        ).about(loss, "is not a tensor")
    if not loss.dtype.is_floating:
        raise TfshValueError(
            "no-gradient",
            f"the loss {loss.label} is {loss.dtype.base_dtype.name}, and only floats have gradients",
            help="compute it in floats from the start: `var 3.0`, not `var 3`",
        ).about(loss, f"is {loss.type_text}")


def _as_variable(value: Any) -> Variable:
    if isinstance(value, Tensor) and value.dtype.is_ref and value.variable:
        return value.variable
    if isinstance(value, Variable):
        return value
    raise TfshTypeError(
        "not-a-variable",
        f"the optimizer needs a variable here, and was given {shown(value)}",
        help="pass variables by keyword, as in `minimize(loss, var_list=[w, b], global_step=steps)`; "
        "in a pair, the gradient comes first",
    ).about(value, "is not a variable")


def _usable_pairs(grads_and_vars: Any) -> list[tuple[Tensor, Variable]]:
    advice = "pass the pairs that compute_gradients gives, or `zip(gradients(loss, weights), weights)`"
    given = list(grads_and_vars)
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in given):
        raise TfshTypeError("bad-argument", "apply_gradients takes a list of (gradient, variable) pairs", help=advice)
    pairs = [(convert(grad), _as_variable(var)) for grad, var in given if grad is not None]
    if not pairs:
        raise TfshValueError("no-gradient", "none of these variables has a gradient to apply", help=advice)
    return pairs


def _no_gradient(loss: Tensor, trained: list[Variable]) -> TfshError:
    names = ", ".join(var.label for var in trained[:4]) + (" and the rest" if len(trained) > 4 else "")
    floats = [_as_variable(var) for var in trained if var.dtype.is_floating]
    message = f"no gradient leads from {loss.label} back to {names}"
    if not floats:
        advice = "only floats have gradients: write `var 3.0`, not `var 3`"
        return TfshValueError("no-gradient", message, help=advice).about(trained[0], f"is {trained[0].type_text}")
    op = gradients.blocker(loss, floats)
    if op is None:
        advice = f"build {spelling(loss)} from the variables themselves, not from values that `run` gave"
        return TfshValueError("no-gradient", f"{message}: it does not depend on any", help=advice)
    place = f" on line {op.site.line}" if op.site else ""
    error = TfshValueError("no-gradient", f"{message}: the path goes through {op.type}{place}", help=_way_around(op))
    return error.about(op.outputs[0] if op.outputs else op, "passes no gradient back")


def _way_around(blocker: Operation) -> str:
    if blocker.op_def.stateful and blocker.inputs[0].dtype.is_ref:
        return "build the loss from the variable itself, not from a node that assigns it"
    return {
        "ArgMax": "train on the scores, with softmax_cross_entropy_with_logits; keep argmax for measuring accuracy",
        "StopGradient": "take away stop_gradient on the way to the variables that should learn",
        "Cast": "keep the values as floats all the way to the loss",
    }.get(blocker.type, f"{blocker.type} has no slope to follow; use something smooth, such as sigmoid or softmax")
