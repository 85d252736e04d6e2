"""What every optimizer does: find the gradients, then build one operation that applies them all."""

from __future__ import annotations

import re
from typing import Any

from tfsh.catalog import in_python
from tfsh.diagnosis.reading import latest_before
from tfsh.errors import Replace, TfshError, TfshTypeError, TfshValueError, UnimplementedError
from tfsh.graph.calls import builds
from tfsh.graph.current import default_graph
from tfsh.graph.graph import TRAINABLE_VARIABLES, Graph
from tfsh.graph.nodes import Operation, Tensor, Variable, operation_of
from tfsh.graph.slices import IndexedSlices
from tfsh.graph.structures import flatten
from tfsh.graph.trainable import TrainableGuesses
from tfsh.graph.wording import shown
from tfsh.library import gradients
from tfsh.library.collections import TRAIN_OP
from tfsh.library.training.slots import make_slot
from tfsh.library.training.sparse_gradients import as_slices, is_from_lookup, terms_of, without_repeats
from tfsh.library.variables import Constraints
from tfsh.ops.core.casts import CAST
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.plumbing import STOP_GRADIENT, group
from tfsh.ops.core.scopes import colocate_with, control_dependencies, name_scope
from tfsh.ops.math.scans import ARG_MAX
from tfsh.ops.state.storage import assign, assign_add

# With more gradients than this, one NoOp stands for them all, so that the edges do not grow as their square.
_MOST_DIRECT_EDGES = 8

Gradient = Tensor | IndexedSlices


@in_python("train.Optimizer")
class Optimizer:
    """The base of all optimizers. A subclass fills in the methods from `_create_slots` to `_finish` that it needs.

    A slot is a variable of the optimizer's own, in which it remembers something about one of the model's.
    """

    GATE_NONE, GATE_OP, GATE_GRAPH = range(3)
    MEMBERS = ("minimize", "compute_gradients", "apply_gradients", "variables", "get_slot", "get_slot_names")

    def __init__(self, use_locking: bool, name: str) -> None:
        if not isinstance(name, str) or not name:
            message = f"an optimizer's name is a word, not {shown(name)}"
            raise TfshValueError("bad-argument", message, help="give its other arguments by their keywords")
        self._use_locking, self._name = use_locking, name
        self._slots: dict[tuple[Variable | Graph, str], Variable] = {}

    def get_name(self) -> str:
        return self._name

    def _create_slots(self, var_list: list[Variable]) -> None:
        """Make the optimizer's own variables, unless an earlier call has."""

    def _prepare(self) -> None:
        """Build what the updates of all variables share."""

    def _apply_dense(self, grad: Tensor, var: Variable) -> Any:
        """The node that updates one variable."""
        raise self._lacks("_apply_dense")

    def _apply_sparse(self, grad: IndexedSlices, var: Variable) -> Any:
        """The node that updates some rows of a variable, each of which is listed once."""
        raise self._lacks("_apply_sparse")

    def _apply_sparse_duplicate_indices(self, grad: IndexedSlices, var: Variable) -> Any:
        with colocate_with(None, ignore_existing=True):  # The variable's device may not be able to find repeats.
            summed = without_repeats(grad)
        return self._apply_sparse(summed, var)

    def _finish(self, update_ops: list[Any], name_scope: str) -> Any:
        """The one node that training waits for."""
        return group(update_ops, name=name_scope)

    def _get_or_make_slot(self, var: Variable, val: Any, slot_name: str, op_name: str) -> Variable:
        if (var, slot_name) not in self._slots:
            default_graph().journal.set_item(self._slots, (var, slot_name), make_slot(var, op_name, val))
        return self._slots[var, slot_name]

    def _zeros_slot(self, var: Variable, slot_name: str, op_name: str) -> Variable:
        return self._get_or_make_slot(var, 0.0, slot_name, op_name)

    def _lacks(self, method: str) -> TfshError:
        message = f"{type(self).__name__} does not say how to apply this kind of gradient"
        return UnimplementedError("not-supported", message, help=f"give the class a method `{method}`")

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
        pairs = [(_whole_if_mixed(grad), var) for grad, var in pairs]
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
    ) -> list[tuple[Any, Variable]]:
        """A (gradient, variable) pair for each variable. The gradient is `none` if the loss does not depend on it."""
        _check_loss(loss)
        chosen = default_graph().get_collection(TRAINABLE_VARIABLES) if var_list is None else flatten(var_list)
        if not chosen:
            raise _nothing_to_train()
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
            self._create_slots([var for _, var in pairs])
        with name_scope(name, self._name) as scope:
            self._prepare()
            pairs = [(_cheapest_form(grad), var) for grad, var in pairs]
            ready = _all_known([grad.values if isinstance(grad, IndexedSlices) else grad for grad, _ in pairs])
            updates = [self._update(var, grad, ready) for grad, var in pairs]
            if global_step is None:
                train = operation_of(self._finish(updates, scope))
            else:
                with control_dependencies([self._finish(updates, "update")]), colocate_with(_as_variable(global_step)):
                    train = assign_add(global_step, 1, name=scope).op
        default_graph().add_to_collection(TRAIN_OP.value, train)
        return train

    def _update(self, var: Variable, grad: Gradient, ready: list[Any]) -> Any:
        with name_scope(f"update_{var.op.name}"), colocate_with(var):
            with control_dependencies(ready):
                if isinstance(grad, IndexedSlices):
                    update = self._apply_sparse_duplicate_indices(grad, var)
                else:
                    update = self._apply_dense(grad, var)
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
        return sorted({name for owner, name in self._slots if isinstance(owner, Variable)})

    def __repr__(self) -> str:
        return f"<{self._name} optimizer>"


def _all_known(grads: list[Tensor]) -> list[Any]:
    """What each update waits for. A gradient reads other variables, so none may change until all are known."""
    return grads if len(grads) <= _MOST_DIRECT_EDGES else [group(grads, name="gradients_ready")]


def _cheapest_form(grad: Gradient) -> Gradient:
    """Rows if only lookups have used the variable. If anything else has, every row changes anyway."""
    return as_slices(grad) if isinstance(grad, Tensor) and all(map(is_from_lookup, terms_of(grad))) else grad


def _whole_if_mixed(grad: Any) -> Any:
    """Slices that list every row are slower to apply than the whole tensor, and give the same step."""
    dense = grad.dense if isinstance(grad, IndexedSlices) else None
    return grad if dense is None or all(map(is_from_lookup, terms_of(dense))) else dense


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
    advice = (
        "pass variables by keyword, as in `minimize(loss, var_list=[w, b], global_step=steps)`; "
        "in a pair, the gradient comes first"
    )
    if isinstance(value, Tensor) and value.op.op_def.role in ("placeholder", "constant") and not value.op.derivative:
        advice = f"training cannot change a {value.op.op_def.role}; make {value.label} a variable: `Variable(0.0)`"
    message = f"the optimizer needs a variable here, and was given {shown(value)}"
    raise TfshTypeError("not-a-variable", message, help=advice).about(value, "is not a variable")


def _nothing_to_train() -> TfshError:
    graph = default_graph()
    trainable = graph.get_collection(TRAINABLE_VARIABLES)
    if not trainable:
        message = "there is no trainable variable for the optimizer to change"
        return TfshValueError("no-gradient", message, help="make the weights with `var`, not `const` or `placeholder`")
    advice = "a scope picks the variables whose names start with it, so check it against their names"
    opener = None
    for variable in trainable:
        user = next((op.name for op in variable.read.users if not op.derivative), "")
        scope = user.partition("/")[0]
        if "/" in user and not variable.name.startswith(f"{scope}/"):
            advice = f'a name_scope does not name shared variables or a layer\'s: use `variable_scope("{scope}")`'
            opener = latest_before(rf"\b(name_scope)\(.{re.escape(scope)}\b", variable.op.site)
            break
    error = TfshValueError("no-gradient", "`var_list` is empty, so the optimizer has nothing to change", help=advice)
    names = ", ".join(each.op.name for each in trainable[:6]) + " and more" * (len(trainable) > 6)
    error.suggest(*[Replace(opener, "variable_scope")] if opener else ())
    return error.note(f"the trainable variables are {names}")


def _usable_pairs(grads_and_vars: Any) -> list[tuple[Gradient, Variable]]:
    advice = "pass the pairs that compute_gradients gives, or `zip(gradients(loss, weights), weights)`"
    given = list(grads_and_vars)
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in given):
        raise TfshTypeError("bad-argument", "apply_gradients takes a list of (gradient, variable) pairs", help=advice)
    pairs = [
        (grad if isinstance(grad, IndexedSlices) else convert(grad), _as_variable(var))
        for grad, var in given
        if grad is not None
    ]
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
    place = f" on {op.site.line_in_words}" if op.site else ""
    error = TfshValueError("no-gradient", f"{message}: the path goes through {op.type}{place}", help=_way_around(op))
    return error.about(op.outputs[0] if op.outputs else op, "passes no gradient back")


def _way_around(blocker: Operation) -> str:
    if blocker.op_def.stateful and blocker.inputs[0].dtype.is_ref:
        return "build the loss from the variable itself, not from a node that assigns it"
    if blocker.kind is STOP_GRADIENT and blocker.call and "cross_entropy" in blocker.call.function:
        return "labels get no gradient, and the model's output was passed as the labels: swap `labels=` and `logits=`"
    return {
        ARG_MAX: "train on the scores, with softmax_cross_entropy_with_logits; keep argmax for measuring accuracy",
        STOP_GRADIENT: "take away stop_gradient on the way to the variables that should learn",
        CAST: "keep the values as floats all the way to the loss",
    }.get(blocker.kind, f"{blocker.type} has no slope to follow; use something smooth, such as sigmoid or softmax")
