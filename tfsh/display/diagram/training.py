"""The nodes that serve a model and are no part of it: gradients, updates, initializers and savers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

from tfsh.display.diagram.groups import Group, common_scope, is_opened, joined, scopes_of, with_folds
from tfsh.graph.nodes import Operation
from tfsh.ops.state.saving import SAVE

_UPDATING = ("minimize", "apply_gradients")


def is_update(op: Operation) -> bool:
    """Whether an optimizer built it, to change the variables or to hold its own state."""
    return op.derivative is None and op.call is not None and op.call.function in _UPDATING


def is_training(op: Operation) -> bool:
    return op.derivative is not None or is_update(op)


def with_training_folded(groups: list[Group], opened: Collection[str]) -> list[Group]:
    """One box for the gradients of each loss, and one for each optimizer with its own variables."""
    purposes: defaultdict[Hashable, list[Group]] = defaultdict(list)
    served = _served_updates([group.ops[0] for group in groups if group.kind == "node"])
    for group in groups:
        op = served.get(group.ops[0], group.ops[0])
        if is_training(op):
            purposes[op.derivative.ys if op.derivative else op.call].append(group)
    folds = []
    for parts in purposes.values():
        ops = [op for part in parts if part.kind != "variable" for op in part.ops]
        if len(ops) > 1 and not is_opened(ops, opened):
            first, last = ops[0], ops[-1]
            if first.derivative:
                folds.append(joined("gradients", common_scope(ops) or next(scopes_of(first.name + "/")), parts))
            else:
                folds.append(joined("update", last.name, parts))
    return with_folds(groups, folds)


def _served_updates(ops: Sequence[Operation]) -> dict[Operation, Operation]:
    """The program's own work on gradients, such as clipping, and the update that alone takes each node of it."""
    after_gradients: set[Operation] = set()
    for op in ops:
        if op.is_gradient or any(tensor.op in after_gradients for tensor in op.inputs):
            after_gradients.add(op)
    served: dict[Operation, Operation] = {}
    for op in reversed(ops):
        users = [user for tensor in op.outputs for user in tensor.users]
        is_own = op in after_gradients or op.op_def.role == "constant" or all(user in served for user in users)
        if users and is_own and not is_training(op) and op.op_def.role != "placeholder":
            updates = [served.get(user, user) for user in users]
            if all(is_update(update) and update.call is updates[0].call for update in updates):
                served[op] = updates[0]
    return served


def saver_scopes(ops: Sequence[Operation]) -> list[str]:
    """A Saver's nodes are known by their scope, since they may have been imported."""
    return [scope for op in ops if op.kind is SAVE and (scope := op.name.rpartition("/")[0])]


def without_chores(ops: Sequence[Operation], opened: Collection[str]) -> tuple[list[Operation], list[str]]:
    """The nodes other than savers and those that initialize variables, and the names that bring these back."""
    chores = {scope: [op for op in ops if op.name.startswith(scope + "/")] for scope in saver_scopes(ops)}
    starting = {variable.initializer for op in ops if op.outputs and (variable := op.outputs[0].variable)}
    for op in ops:
        if op.control_inputs and not op.inputs and not op.outputs and starting.issuperset(op.control_inputs):
            starting.add(op)
            chores[op.name] = [op]
    names = [name for name, own in chores.items() if not is_opened(own, opened)]
    hidden = {op for name in names for op in chores[name]}
    kept = [op for op in ops if op not in hidden]
    return (kept, names) if kept else (list(ops), [])
