"""Which nodes share a box.

A variable is always one box, and so is a call, such as one of `dropout`, that builds many nodes. In a larger graph,
a constant joins the one node that uses it, name scopes fold, and if that is not enough, so does the middle of
the graph.
"""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from tfsh.display.brief import shell_name
from tfsh.graph.nodes import Operation, Variable

_FEW_STEPS = 3  # a call that computes no more than this, as a dense layer does, shows its nodes
_TINY = 9  # boxes: up to here every constant has its own
_SMALL = 16  # up to here no scope folds
_COMFORTABLE = 30  # scopes open by themselves up to here,
_SPARSE = 8  # and beyond it inside one that was opened, or if there would be fewer boxes than this
_MOST = 80
_MOST_WHEN_OPENED = 600
_KEPT_AT_EACH_END = 8


class Group(NamedTuple):
    """The nodes of one box. `name` is that of the main node, or of the scope. A stretch has none."""

    kind: Literal["node", "variable", "scope", "stretch"]
    name: str
    ops: list[Operation]


def fold(ops: Sequence[Operation], opened: Collection[str] = (), everything: bool = False) -> list[Group]:
    """Share out `ops`, keeping apart the scopes, variables and nodes named in `opened`, or `everything`."""
    groups = _with_variables_whole(ops, opened)
    if not everything:
        groups = _with_calls_whole(_with_savers_whole(groups, opened), opened)
    if len(groups) > _TINY and not everything:
        groups = _with_constants_tucked(groups, opened)
    if len(groups) > _SMALL and not everything:
        groups = _with_scopes_folded(groups, opened)
    if len(groups) > (_MOST_WHEN_OPENED if opened or everything else _MOST):
        groups = _with_stretches_folded(groups, opened)
    return groups


def scopes_of(name: str) -> Iterator[str]:
    """The scopes around a node, outermost first: ``a`` and ``a/b`` for ``a/b/c``."""
    end = name.find("/")
    while end >= 0:
        yield name[:end]
        end = name.find("/", end + 1)


def _with_variables_whole(ops: Sequence[Operation], opened: Collection[str]) -> list[Group]:
    head: dict[Operation, Operation] = {}
    present = set(ops)
    for op in ops:
        if op.op_def.role == "variable" and op.name not in opened and (variable := op.outputs[0].variable):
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


def _with_calls_whole(groups: list[Group], opened: Collection[str]) -> list[Group]:
    built: defaultdict[object, list[Operation]] = defaultdict(list)
    for group in groups:
        if group.kind == "node" and group.ops[0].call is not None:
            built[group.ops[0].call].append(group.ops[0])
    box_of: dict[Operation, Group] = {}
    for ops in built.values():
        if sum(op.op_def.role != "constant" for op in ops) > _FEW_STEPS and (scope := _scope_of_call(ops)):
            names = {name for op in ops for name in (op.name, *scopes_of(op.name)) if not scope.startswith(name + "/")}
            if names.isdisjoint(opened):
                box_of.update(dict.fromkeys(ops, Group("scope", scope, ops)))
    boxes = (box_of.get(group.ops[0], group) for group in groups)
    return list({id(box): box for box in boxes}.values())


def _scope_of_call(ops: list[Operation]) -> str:
    """The innermost scope that holds most of a call's nodes and its result. Training is left to fold by its scopes."""
    if any(op.derivative or _optimizer_scopes(op) for op in ops):
        return ""
    held = Counter(scope for op in ops for scope in scopes_of(op.name + "/"))
    around_result = scopes_of(max(ops, key=lambda op: op.id).name + "/")
    shared = [scope for scope in around_result if 2 * held[scope] > len(ops)]
    return shared[-1] if shared else max(held, key=held.__getitem__)


def _with_savers_whole(groups: list[Group], opened: Collection[str]) -> list[Group]:
    """A Saver's nodes say nothing of the model. They are known by their scope, since they may have been imported."""
    savers = (group.name.rpartition("/")[0] for group in groups if group.ops[0].type == "SaveV2")
    asked = {scope for name in opened for scope in scopes_of(name + "/")}
    boxes = {scope: Group("scope", scope, []) for scope in savers if scope not in asked}
    kept = []
    for group in groups:
        box = next((boxes[scope] for scope in scopes_of(group.name) if scope in boxes), None) if boxes else None
        if box is None or group.kind != "node":
            kept.append(group)
        else:
            box.ops.extend(group.ops)
    return kept + [box for box in boxes.values() if box.ops]


def _with_constants_tucked(groups: list[Group], opened: Collection[str]) -> list[Group]:
    lone = {group.ops[0]: group for group in groups if group.kind == "node"}
    tucked = set()
    for op in lone:
        if op.op_def.role == "constant" and len(users := op.outputs[0].users) == 1 and users[0] in lone:
            host = users[0]
            if not shell_name(op) and op.device == host.device and op.name not in opened and host.name not in opened:
                lone[host].ops.append(op)
                tucked.add(op)
    return [group for group in groups if group.ops[0] not in tucked]


def _with_scopes_folded(groups: list[Group], opened: Collection[str]) -> list[Group]:
    known = {scope for group in groups if group.kind == "node" for scope in scopes_of(group.name)}
    known.update(scope for group in groups if group.kind == "scope" for scope in scopes_of(group.name + "/"))
    paths = [_path_of(group, known) for group in groups]
    unfolded = _scopes_to_open(groups, paths, opened)
    result: dict[object, Group] = {}
    for index, (group, path) in enumerate(zip(groups, paths, strict=True)):
        scope = next((scope for scope in path if scope not in unfolded), None)
        if scope is None:
            result[index] = group
        else:
            result.setdefault(scope, Group("scope", scope, [])).ops.extend(group.ops)
    return list(result.values())


def _path_of(group: Group, known: set[str]) -> list[str]:
    """The scopes that may swallow a group. A node that bears a scope's own name is its result, and part of it."""
    if group.kind == "variable":
        variable = group.ops[0].graph.by_name[group.name].outputs[0].variable
        if variable and not variable.trainable and not variable.alias:
            for user in (*variable.ref.users, *variable.read.users):
                if scopes := _optimizer_scopes(user):  # an optimizer's own state goes with the optimizer
                    return scopes
    path = list(scopes_of(group.name))
    return [*path, group.name] if group.kind != "variable" and group.name in known else path


def _optimizer_scopes(op: Operation) -> list[str]:
    return list(scopes_of(op.name.partition("/update_")[0] + "/")) if "/update_" in op.name else []


def _scopes_to_open(groups: list[Group], paths: list[list[str]], opened: Collection[str]) -> set[str]:
    """Open the cheapest scopes while there is room. Like scopes, such as layer1 and layer2, go together."""
    # What opening each scope would show: the names of inner scopes, and the indices of groups. "" is the graph.
    inside: defaultdict[str, dict[str | int, None]] = defaultdict(dict)
    for index, path in enumerate(paths):
        for outer, inner in zip(["", *path], [*path, index], strict=True):
            inside[outer][inner] = None  # type: ignore[index]
    asked = {scope for name in opened for scope in scopes_of(name + "/")}
    machinery = {scope for group in groups for scope in _optimizer_scopes(group.ops[0])[-1:]}
    machinery.update(scope for scope in inside if _family(scope).rpartition("/")[2] == "gradients")
    unfolded: set[str] = set()
    boxes = 1
    pending = [(0, [""])]  # families of scopes, each after its cost: how many boxes opening it would add
    while pending:
        cost, family = heapq.heappop(pending)
        is_wanted = boxes < _SPARSE or any(scope in opened for scope in scopes_of(family[0]))
        is_too_much = family[0] in machinery or boxes + cost > (_MOST if is_wanted else _COMFORTABLE)
        if is_too_much and cost > 0 and boxes > 1:
            continue
        unfolded.update(family)
        boxes += sum(len(inside[scope]) - 1 for scope in family)
        families = defaultdict(list)
        for child in (child for scope in family for child in inside[scope] if isinstance(child, str)):
            families[child if child in asked else _family(child) + "*"].append(child)
        for key, members in families.items():
            cost = 0 if key in asked else sum(len(inside[scope]) - 1 for scope in members)
            heapq.heappush(pending, (cost, members))
    return unfolded


def _family(scope: str) -> str:
    return "/".join(part.rstrip("_0123456789") for part in scope.split("/"))


def _with_stretches_folded(groups: list[Group], opened: Collection[str]) -> list[Group]:
    """Keep both ends of the graph and the surroundings of what was opened, and fold each stretch between."""
    centres = [0, len(groups) - 1]
    for name in opened:
        within = [index for index, group in enumerate(groups) if (group.name + "/").startswith(name + "/")]
        centres += within[:1] + within[-1:]
    kept = {centre + offset for centre in centres for offset in range(1 - _KEPT_AT_EACH_END, _KEPT_AT_EACH_END)}
    result: list[Group] = []
    for index, group in enumerate(groups):
        if index in kept or {index - 1, index + 1} <= kept:
            result.append(group)
            continue
        if result[-1].kind != "stretch":
            result.append(Group("stretch", "", []))
        result[-1].ops.extend(group.ops)
    return result
