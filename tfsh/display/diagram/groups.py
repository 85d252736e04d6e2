"""A group is the nodes of one box. Each rule of folding takes a list of groups, and gives a shorter one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Literal

from tfsh.graph.nodes import Operation

Kind = Literal["node", "variable", "scope", "layer", "repeat", "chain", "gradients", "update", "stretch"]
TRAINING = ("gradients", "update")


class Group:
    """`name` is that of the main node, or of the scope: `open=` takes it. `parts` are the groups within it."""

    __slots__ = ("kind", "name", "ops", "parts", "times")

    def __init__(self, kind: Kind, name: str, ops: list[Operation]) -> None:
        self.kind = kind
        self.name = name
        self.ops = ops
        self.parts: Sequence[Group] = ()
        self.times = 1  # how many turns a repeat has

    @property
    def is_folded(self) -> bool:
        return self.kind not in ("node", "variable")

    @property
    def steps(self) -> list[Operation]:
        """Its nodes that work on the data, in the order of making: no constant, and nothing of a variable."""
        if self.parts:
            return sorted((op for part in self.parts for op in part.steps), key=lambda op: op.id)
        return [] if self.kind == "variable" else [op for op in self.ops if op.op_def.role != "constant"]


def joined(kind: Kind, name: str, parts: Sequence[Group]) -> Group:
    group = Group(kind, name, [op for part in parts for op in part.ops])
    group.parts = parts
    return group


def with_folds(groups: Iterable[Group], folds: Iterable[Group]) -> list[Group]:
    """Each fold takes the place of its parts."""
    fold_of = {part: fold for fold in folds for part in fold.parts}
    return list(dict.fromkeys(fold_of.get(group, group) for group in groups))


def users_of(groups: Sequence[Group]) -> Mapping[Group, list[Group]]:
    """The groups that need each one. Training needs nearly all of them, and so does not count."""
    group_of = {op: group for group in groups for op in group.ops}
    users: dict[Group, dict[Group, None]] = {group: {} for group in groups}
    for user in groups:
        for source in (group_of.get(other, user) for op in user.ops for other in op.predecessors):
            if source is not user and user.kind not in TRAINING and not user.ops[0].is_gradient:
                users[source][user] = None
    return {group: list(found) for group, found in users.items()}


def scopes_of(name: str) -> Iterator[str]:
    """The scopes around a node, outermost first: ``a`` and ``a/b`` for ``a/b/c``."""
    end = name.find("/")
    while end >= 0:
        yield name[:end]
        end = name.find("/", end + 1)


def common_scope(ops: Iterable[Operation]) -> str:
    names = [op.name for op in ops]
    last = max(names)  # What the first and the last in the alphabet share, all share.
    return max((scope for scope in scopes_of(min(names)) if last.startswith(scope + "/")), key=len, default="")


def is_opened(ops: Iterable[Operation], opened: Collection[str], scope: str = "") -> bool:
    """Whether a box of these nodes would hide what was asked for. Opening the scopes around its own leaves it shut."""
    names = (name for op in ops for name in scopes_of(op.name + "/"))
    return bool(opened) and any(name in opened and not scope.startswith(name + "/") for name in names)
