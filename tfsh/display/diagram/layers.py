"""The folds that bring a whole model to one screen: a box for each layer, and then for each chain of layers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from tfsh.display.diagram.groups import TRAINING, Group, is_opened, joined, users_of, with_folds
from tfsh.display.diagram.training import is_training
from tfsh.graph.aliases import is_global_name


def with_layers_folded(groups: list[Group], opened: Collection[str]) -> list[Group]:
    """A variable or a constant joins its only user. So does an unnamed step, until it meets the next weights."""
    users = users_of(groups)
    shut = {group for group in groups if group.kind not in TRAINING and not is_training(group.ops[0])}
    members = {group: [group] for group in groups if group in shut}
    only_user = {group: users[group][0] for group in members if len(users[group]) == 1 and users[group][0] in shut}
    for group, user in only_user.items():
        if not group.steps and user.steps:
            members[user] += members.pop(group)
    for group, user in only_user.items():
        is_plain = (
            group.kind == user.kind == "node" and _is_unnamed_step(group) and user.ops[0].op_def.role == "compute"
        )
        if is_plain and user in members and not (_has_weights(members[group]) and _has_weights(members[user])):
            members[user] += members.pop(group)
    layers = (_layer(main, parts) for main, parts in members.items() if len(parts) > 1)
    return with_folds(groups, (layer for layer in layers if not is_opened(layer.ops, opened)))


def _is_unnamed_step(group: Group) -> bool:
    op = group.ops[0]
    return op.op_def.role == "compute" and not (is_global_name(op) or any(map(is_global_name, op.outputs)))


def _has_weights(parts: list[Group]) -> bool:
    return any(part.kind == "variable" and (part.ops[0].outputs[0].shape.ndims or 0) > 1 for part in parts)


def _layer(main: Group, parts: list[Group]) -> Group:
    layer = joined(main.kind if main.is_folded else "layer", main.name, parts)
    layer.times = main.times
    return layer


def with_chains_folded(groups: list[Group], opened: Collection[str]) -> list[Group]:
    """Boxes that each feed only the next become the lines of one box."""
    users = users_of(groups)
    links = {group for group in groups if _is_link(group) and not is_opened(group.steps, opened)}
    sources = Counter(user for group in groups if _is_link(group) for user in users[group])
    following = {
        group: user
        for group in groups
        for user in users[group]
        if len(users[group]) == sources[user] == 1 and group in links and user in links
    }
    later = set(following.values())
    chains = [[group] for group in following if group not in later]
    for chain in chains:
        while chain[-1] in following:
            chain.append(following[chain[-1]])
    return with_folds(groups, (joined("chain", chain[0].name, chain) for chain in chains))


def _is_link(group: Group) -> bool:
    return any(op.inputs for op in group.steps) and group.kind not in TRAINING
