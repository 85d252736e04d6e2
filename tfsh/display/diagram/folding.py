"""Which nodes share a box.

A variable is always one box, and so is a call, such as one of `dropout`, that builds many nodes. In a larger graph,
a constant joins the one node that uses it, and training, repeats and name scopes fold. Each `Level` folds more.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from enum import IntEnum
from itertools import groupby

from tfsh.display.brief import shell_name
from tfsh.display.diagram.groups import TRAINING, Group, is_opened, joined, scopes_of, with_folds
from tfsh.display.diagram.layers import with_chains_folded, with_layers_folded
from tfsh.display.diagram.repeats import with_repeats_folded
from tfsh.display.diagram.scopes import MOST_BOXES, with_scopes_folded
from tfsh.display.diagram.training import is_training, saver_scopes, with_training_folded
from tfsh.graph.nodes import Operation, Variable, stored_by

_FEW_STEPS = 3  # a call that computes no more than this, as a dense layer does, shows its nodes
_TINY = 9  # boxes: up to here every constant has its own
_SMALL = 16  # up to here no scope folds
_COMFORTABLE = 30  # scopes open by themselves up to here
_MOST_WHEN_OPENED = 600
_KEPT_AT_EACH_END = 8
_FEW_KEPT = 4


class Level(IntEnum):
    ROOMY = 0  # a line for each fact about a node
    SLIM = 1  # the same boxes, of one line where that fits
    CALLS = 2  # even a short call is one box
    LAYERS = 3
    CHAINS = 4
    SCOPES = 5  # few scopes stay open
    ENDS = 6  # only the first boxes and the last


def fold(ops: Sequence[Operation], level: Level, opened: Collection[str] = (), everything: bool = False) -> list[Group]:
    """Share out `ops`, keeping apart the scopes, variables and nodes named in `opened`, or `everything`."""
    groups = with_variables_whole(ops, opened)
    if not everything:
        groups = _with_savers_whole(groups, saver_scopes(ops), opened)
        if level >= Level.LAYERS or sum(group.ops[0].op_def.role != "constant" for group in groups) > _SMALL:
            groups = with_repeats_folded(with_training_folded(groups, opened), opened)
        groups = with_calls_whole(groups, opened, level)
        if len(groups) > _TINY or level >= Level.CALLS:
            groups = _with_constants_tucked(groups, opened)
        if level >= Level.LAYERS:
            groups = with_layers_folded(groups, opened)
        if len(groups) > _SMALL or level >= Level.SCOPES:
            groups = with_scopes_folded(groups, opened, _COMFORTABLE if level < Level.SCOPES else _TINY)
        if level >= Level.CHAINS:
            groups = with_chains_folded(groups, opened)
    if level == Level.ENDS:
        return _with_stretches_folded(groups, opened, _FEW_KEPT)
    if len(groups) > (_MOST_WHEN_OPENED if opened or everything else MOST_BOXES):
        return _with_stretches_folded(groups, opened, _KEPT_AT_EACH_END)
    return groups


def with_variables_whole(ops: Sequence[Operation], opened: Collection[str]) -> list[Group]:
    head: dict[Operation, Operation] = {}
    present = set(ops)
    for op in ops:
        if op.name not in opened and (variable := stored_by(op)):
            head.update(dict.fromkeys(_parts_of(variable, present), op))
    groups: dict[Operation, Group] = {}
    for op in ops:
        main = head.get(op, op)
        if main not in groups:
            groups[main] = Group("variable" if op in head else "node", main.name, [])
        groups[main].ops.append(op)
    return list(groups.values())


def _parts_of(variable: Variable, present: set[Operation]) -> set[Operation]:
    """A variable's own nodes, and the unnamed ones that only make its initial value."""
    parts = {variable.op, variable.read.op}
    pending = [variable.initializer] if variable.initializer in present and variable.initializer else []
    parts.update(pending)
    while pending:
        for tensor in pending.pop().inputs:
            op = tensor.op
            is_own = op in parts or tensor.variable or shell_name(op) or op.op_def.role == "placeholder"
            if not is_own and all(user in parts for output in op.outputs for user in output.users):
                parts.add(op)
                pending.append(op)
    return parts


def with_calls_whole(groups: list[Group], opened: Collection[str], level: Level) -> list[Group]:
    built: defaultdict[object, list[Group]] = defaultdict(list)
    for group in groups:
        op = group.ops[0]
        if not group.is_folded and op.call is not None and not is_training(op):
            built[op.call].append(group)
    folds = []
    for parts in built.values():
        nodes = [part for part in parts if part.kind == "node"]
        ops = [node.ops[0] for node in nodes]
        steps = [op for op in ops if op.op_def.role != "constant"]
        is_layer = level >= Level.LAYERS and steps and len(nodes) < len(parts)
        if len(steps) > _FEW_STEPS or is_layer:
            if not is_opened(ops, opened, scope := _scope_of_call(ops)):
                folds.append(joined("scope", scope, nodes))
        elif len(steps) > 1 and level >= Level.CALLS and not is_opened(ops, opened):
            folds.append(joined("layer", steps[-1].name, nodes))
    return with_folds(groups, folds)


def _scope_of_call(ops: list[Operation]) -> str:
    """The innermost scope that holds most of a call's nodes and its result."""
    held = Counter(scope for op in ops for scope in scopes_of(op.name + "/"))
    around_result = scopes_of(max(ops, key=lambda op: op.id).name + "/")
    inner = {op.name.rpartition("/")[0] for op in ops}
    shared = [scope for scope in around_result if 2 * held[scope] > len(ops) and (len(ops) > 1 or scope in inner)]
    return shared[-1] if shared else max(held, key=held.__getitem__)


def _with_savers_whole(groups: list[Group], savers: Sequence[str], opened: Collection[str]) -> list[Group]:
    folds = (
        joined(
            "scope", scope, [group for group in groups if group.kind == "node" and group.name.startswith(scope + "/")]
        )
        for scope in savers
    )
    return with_folds(groups, (each for each in folds if not is_opened(each.ops, opened, each.name)))


def _with_constants_tucked(groups: list[Group], opened: Collection[str]) -> list[Group]:
    lone = {group.ops[0]: group for group in groups if group.kind == "node"}
    in_folds = {op for group in groups if group.kind == "gradients" for op in group.ops}
    tucked = set()
    for op in lone:
        users = [user for user in op.outputs[0].users if user not in in_folds] if op.op_def.role == "constant" else []
        if len(users) == 1 and users[0] in lone:
            host = users[0]
            if not shell_name(op) and op.device == host.device and op.name not in opened and host.name not in opened:
                lone[host].ops.append(op)
                tucked.add(op)
    return [group for group in groups if group.ops[0] not in tucked]


def _with_stretches_folded(groups: list[Group], opened: Collection[str], reach: int) -> list[Group]:
    """Keep both ends of the graph and the surroundings of what was opened, and fold each stretch between."""
    centres = [0, len(groups) - 1]
    for name in opened:
        within = [index for index, group in enumerate(groups) if is_opened(group.ops, [name])]
        centres += within[:1] + within[-1:]
    kept = {centre + offset for centre in centres for offset in range(1 - reach, reach)}
    runs = groupby(enumerate(groups), lambda pair: pair[0] in kept or pair[1].kind in TRAINING)
    stretches = [[group for _, group in run] for is_kept, run in runs if not is_kept]
    return with_folds(groups, (joined("stretch", run[len(run) // 2].name, run) for run in stretches if len(run) > 1))
