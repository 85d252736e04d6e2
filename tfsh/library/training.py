"""What every optimizer does: find the gradients, then build one operation that applies them all."""

from __future__ import annotations

from typing import Any, NamedTuple

from tfsh.errors import TfshError, TfshTypeError, TfshValueError
from tfsh.graph.graph import TRAINABLE_VARIABLES, Graph
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import OpDef
from tfsh.graph.structures import flatten
from tfsh.graph.trainable import TrainableGuesses
from tfsh.graph.wording import shown
from tfsh.library import gradients
from tfsh.library.initializers import constant_initializer
from tfsh.library.scopes import TRAIN_OP
from tfsh.library.variable_scopes import get_variable, variable_scope
from tfsh.library.variables import Constraints, initialized_value
from tfsh.ops.arrays import fills, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.plumbing import group
from tfsh.ops.state.storage import assign, assign_add

# With more gradients than this, one NoOp stands for them all, so that the edges do not grow as their square.
_MOST_DIRECT_EDGES = 8

# Where an update op's word for an input is not the optimizer's own.
_INPUT_WORDS = {"alpha": "learning_rate", "lr": "learning_rate", "rho": "decay", "delta": "grad"}


class SlotKind(NamedTuple):
    name: str  # for `get_slot`
    start: float


class Optimizer:
    """Builds one node of `op_def` for each variable that it trains.

    A slot is a variable of the optimizer's own, in which it remembers something about one of the
    model's. `kinds` has one for each further ``ref`` input of the op, and `settings` the other inputs.
    """

    MEMBERS = ("minimize", "compute_gradients", "apply_gradients", "variables", "get_slot", "get_slot_names")

    def __init__(
        self, name: str, op_def: OpDef, kinds: dict[str, SlotKind], settings: dict[str, Any], **attrs: bool
    ) -> None:
        if not isinstance(name, str) or not name:
            message = f"an optimizer's name is a word, not {shown(name)}"
            raise TfshValueError("bad-argument", message, help="give its other arguments by their keywords")
        if isinstance(rate := settings.get("learning_rate"), list | tuple):
            message = f"an optimizer's first argument is its learning rate, not {shown(rate)}"
            advice = "it finds the variables by itself: adam(0.001).minimize(loss); `var_list=` in minimize picks some"
            raise TfshValueError("bad-argument", message, help=advice).about(rate, "is not one number")
        self.name = name
        self.op_def = op_def
        self.kinds = kinds
        self.settings = settings
        self.attrs = attrs
        self.slots: dict[tuple[Variable | Graph, str], Variable] = {}

    def prepare(self, g: Graph, trained: list[Variable]) -> None:
        """Make the optimizer's own variables, unless an earlier call has."""
        for var in trained:
            for kind, start in self.kinds.values():
                if (var, kind) not in self.slots:
                    g.journal.set_item(self.slots, (var, kind), _make_slot(g, var, self.name, start))

    def shared_inputs(self, g: Graph) -> dict[str, Tensor]:
        """The inputs that are the same for every variable."""
        return {key: convert(g, value() if callable(value) else value, key) for key, value in self.settings.items()}

    def finish(self, g: Graph, updates: list[Tensor], shared: dict[str, Tensor]) -> list[Tensor]:
        """All that the training operation waits for."""
        return updates

    def minimize(
        self,
        g: Graph,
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
            g, loss, var_list, gate_gradients, aggregation_method, colocate_gradients_with_ops, grad_loss
        )
        if all(grad is None for grad, _ in pairs):
            raise _no_gradient(convert(g, loss), [var for _, var in pairs])
        return self.apply_gradients(g, pairs, global_step, name)

    def compute_gradients(
        self,
        g: Graph,
        loss: Any,
        var_list: Any = None,
        gate_gradients: int = 1,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        grad_loss: Any = None,
    ) -> list[tuple[Tensor | None, Variable]]:
        """A (gradient, variable) pair for each variable. The gradient is `none` if the loss does not depend on it."""
        _check_loss(loss)
        chosen = g.get_collection(TRAINABLE_VARIABLES) if var_list is None else flatten(var_list)
        if not chosen:
            message = "there is no trainable variable for the optimizer to change"
            raise TfshValueError(
                "no-gradient", message, help="make the weights with `var`, not `const` or `placeholder`"
            )
        found = gradients.gradients(
            g, loss, [_as_variable(each) for each in chosen], grad_loss, "gradients", colocate_gradients_with_ops
        )
        pairs = list(zip(found, chosen, strict=True))
        if var_list is None:
            guesses = g.store(TrainableGuesses)
            guesses.taken = [var for grad, var in pairs if grad is not None and var in guesses.guessed]
        return pairs

    def apply_gradients(
        self, g: Graph, grads_and_vars: Any, global_step: Any = None, name: str | None = None
    ) -> Operation:
        """An operation that updates each variable from its gradient, and adds 1 to `global_step`."""
        pairs = _usable_pairs(g, grads_and_vars)
        with g.control_dependencies(None):
            self.prepare(g, [var for _, var in pairs])
        with g.name_scope(name, self.name) as scope:
            shared, ready = self.shared_inputs(g), _all_known(g, [grad for grad, _ in pairs])
            updates = self.finish(g, [self._update(g, var, grad, shared, ready) for grad, var in pairs], shared)
            if global_step is None:
                train = group(g, updates, name=scope)
            else:
                with g.control_dependencies(updates), g.colocate_with(_as_variable(global_step)):
                    train = assign_add(g, global_step, 1, name=scope).op
        g.add_to_collection(TRAIN_OP.value, train)
        return train

    def _update(self, g: Graph, var: Variable, grad: Tensor, shared: dict[str, Tensor], ready: list[Any]) -> Tensor:
        with g.name_scope(f"update_{var.op.name}"), g.colocate_with(var):
            given: dict[str, Any] = {key: casts.cast(g, each, var.dtype.base_dtype) for key, each in shared.items()}
            given |= {key: self.slots[var, kind.name] for key, kind in self.kinds.items()}
            given |= {"var": var, "grad": grad}
            inputs = [given[_INPUT_WORDS.get(argument.name, argument.name)] for argument in self.op_def.inputs]
            with g.control_dependencies(ready):
                update = build(g, self.op_def, *inputs, name=None, **self.attrs)
            if constraint := g.store(Constraints).get(var):
                with g.control_dependencies([update]):
                    return assign(g, var, constraint(var))
            return update

    def variables(self, g: Graph) -> list[Variable]:
        """The optimizer's own variables, by name."""
        return sorted((slot for slot in self.slots.values() if slot.graph is g), key=lambda slot: slot.name)

    def get_slot(self, var: Variable, name: str) -> Variable | None:
        """The variable in which the optimizer keeps `name` for `var`."""
        return self.slots.get((var, name))

    def get_slot_names(self) -> list[str]:
        return sorted(kind.name for kind in self.kinds.values()) if self.slots else []

    def __repr__(self) -> str:
        return f"<{self.name} optimizer>"


def _all_known(g: Graph, grads: list[Tensor]) -> list[Any]:
    """What each update waits for. A gradient reads other variables, so none may change until all are known."""
    return grads if len(grads) <= _MOST_DIRECT_EDGES else [group(g, grads, name="gradients_ready")]


def _make_slot(g: Graph, var: Variable, name: str, start: float) -> Variable:
    dtype = var.dtype.base_dtype
    with g.colocate_with(var), variable_scope(g, None, f"{var.op.name}/{name}"):
        if var.shape.sizes is not None:
            return get_variable(g, "", var.shape, dtype, constant_initializer(start), trainable=False)
        value = fills.fill(g, shapes.shape(g, initialized_value(g, var)), convert(g, start, dtype=dtype))
        return get_variable(g, "", initializer=value, trainable=False, validate_shape=False)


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
        help="pass variables by keyword, as in minimize(loss, var_list=[w, b], global_step=steps); "
        "in a pair, the gradient comes first",
    ).about(value, "is not a variable")


def _usable_pairs(g: Graph, grads_and_vars: Any) -> list[tuple[Tensor, Variable]]:
    advice = "pass the pairs that compute_gradients gives, or zip(gradients(loss, weights), weights)"
    given = list(grads_and_vars)
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in given):
        raise TfshTypeError("bad-argument", "apply_gradients takes a list of (gradient, variable) pairs", help=advice)
    pairs = [(convert(g, grad), _as_variable(var)) for grad, var in given if grad is not None]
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
