"""Fold name scopes, and leave open as many as there is room for."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Collection

from tfsh.display.diagram.groups import TRAINING, Group, common_scope, joined, scopes_of, with_folds
from tfsh.graph.nodes import Operation

MOST_BOXES = 80
_SPARSE = 8  # with fewer boxes than this, a scope opens as if it had been asked for


def with_scopes_folded(groups: list[Group], opened: Collection[str], room: int) -> list[Group]:
    """Scopes open by themselves for as long as there are at most `room` boxes."""
    known = {scope for group in groups if group.kind in ("node", "layer") for scope in scopes_of(group.name)}
    known.update(scope for group in groups if group.kind == "scope" for scope in scopes_of(group.name + "/"))
    paths = [_path_of(group, known) for group in groups]
    unfolded = _scopes_to_open(groups, paths, opened, room)
    members = defaultdict(list)
    for group, path in zip(groups, paths, strict=True):
        if scope := next((scope for scope in path if scope not in unfolded), None):
            members[scope].append(group)
    return with_folds(groups, (joined("scope", scope, parts) for scope, parts in members.items()))


def _path_of(group: Group, known: set[str]) -> list[str]:
    """The scopes that may swallow a group. A node that bears a scope's own name is its result, and part of it."""
    if group.kind in TRAINING:
        return []
    if group.kind == "repeat":
        return list(scopes_of(common_scope(group.steps) + "/")) if common_scope(group.steps) else []
    if group.kind == "variable":
        variable = group.ops[0].graph.by_name[group.name].outputs[0].variable
        if variable and not variable.trainable and not variable.alias:
            for user in (*variable.ref.users, *variable.read.users):
                if scopes := _optimizer_scopes(user):  # an optimizer's own state goes with the optimizer
                    return scopes
    path = list(scopes_of(group.name))
    return [*path, group.name] if group.kind != "variable" and group.name in known else path


def _optimizer_scopes(op: Operation) -> list[str]:
    """Read from names, which are all that an imported graph has."""
    return list(scopes_of(op.name.partition("/update_")[0] + "/")) if "/update_" in op.name else []


def _scopes_to_open(groups: list[Group], paths: list[list[str]], opened: Collection[str], room: int) -> set[str]:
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
        is_too_much = family[0] in machinery or boxes + cost > (MOST_BOXES if is_wanted else room)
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
