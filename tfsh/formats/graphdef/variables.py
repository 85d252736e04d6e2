"""Find the variables among imported nodes. A GraphDef holds their nodes, but does not say which belong together."""

from __future__ import annotations

from collections.abc import Sequence

from tfsh.graph.graph import GLOBAL_VARIABLES, TRAINABLE_VARIABLES, Graph
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import OpDef
from tfsh.graph.trainable import TrainableGuesses
from tfsh.ops.core.plumbing import IDENTITY
from tfsh.ops.state.storage import ASSIGN
from tfsh.ops.state.updates import is_optimizer


def adopt_variables(g: Graph, operations: Sequence[Operation]) -> None:
    """Make a handle for each variable, so that `init`, `save`, `restore` and optimizers know of it."""
    trained = {op.inputs[0] for op in operations if is_optimizer(op) and op.inputs}
    run_by_init = {other for op in operations if _own_name(op).startswith("init") for other in op.control_inputs}
    for op in operations:
        if op.op_def.role != "variable":
            continue
        ref = op.outputs[0]
        initializer = _initializer(ref, run_by_init)
        read = next((user.outputs[0] for user in _users(ref, IDENTITY, "read") if not user.control_inputs), ref)
        trainable = ref in trained if trained else ref.dtype.is_floating
        variable = Variable.__new__(Variable)
        variable.stand_for(ref, read, initializer.inputs[1] if initializer else None, initializer, trainable)
        g.add_to_collection(GLOBAL_VARIABLES, variable)
        if trainable:
            g.add_to_collection(TRAINABLE_VARIABLES, variable)
            if not trained:
                g.store(TrainableGuesses).guessed.add(variable)


def _initializer(ref: Tensor, run_by_init: set[Operation]) -> Operation | None:
    named = (user for user in _users(ref, ASSIGN, "Assign") if _is_part_of(user, ref.op))
    return next(named, None) or next((user for user in _users(ref, ASSIGN, "") if user in run_by_init), None)


def _is_part_of(op: Operation, variable: Operation) -> bool:
    """``w/Assign`` belongs to ``w``. Where those names were taken, ``w/Assign_1`` belongs to ``w_1``."""
    scope = op.name.rpartition("/")[0]
    return bool(scope) and variable.name.startswith(scope) and variable.name[len(scope) :][:1] in ("", "_")


def _users(ref: Tensor, kind: OpDef, own_name: str) -> list[Operation]:
    """The nodes that work on the variable, of this type and with a name that ends in a part that starts so."""
    return [
        user
        for user in ref.users
        if user.kind is kind
        and not user.op_def.is_foreign
        and user.inputs[0] is ref
        and _own_name(user).startswith(own_name)
    ]


def _own_name(op: Operation) -> str:
    return op.name.rpartition("/")[2]
