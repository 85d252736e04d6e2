"""Which value in a file of saved variables belongs to which variable of a graph.

Node names do not settle that. ``Variable_1`` or ``dense_2/kernel`` only counts what was made before, so a retyped
line or another order moves it to another variable. `save` therefore notes what the program itself calls each one.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from tfsh.graph.graph import Graph
from tfsh.graph.naming import ADDED_NUMBER, without_numbers
from tfsh.graph.nodes import Node, Operation, Tensor, Variable, operation_of

_UNNAMED = "Variable"
_MAY_HOLD_NODES = (Operation, Tensor, Variable, list, tuple, dict)


class Identity(NamedTuple):
    """An optimizer's slot has the `shell` and `holder` of the variable that it serves."""

    stem: str  # the node's name, without the numbers that made it unique
    shell: str  # such as ``w`` or ``weights['out']``, if it has one
    holder: str  # where no shell name is bound to it, the first name that needs it
    trainer: str  # for a slot, the name of its training step
    abandoned: bool  # its line was typed again, and no name needs it any more
    place: str = ""  # such as "2 of 3", among those that are alike in all of the above

    @property
    def is_named(self) -> bool:
        return _UNNAMED not in self.stem.split("/")


def identities(graph: Graph, names: Mapping[str, Any]) -> dict[str, Identity]:
    """For each of the graph's variables, by its node's name, in the order of making."""
    variables = {each.op.name: each for each in graph.variable_of.values()}
    starts = {each.initializer for each in variables.values()}  # `init = ...` needs every variable, and uses none.
    held = [(path, node) for path, node in _nodes_in(names) if node.graph is graph]
    paths = {node: path for path, node in reversed(held)}
    computed = [pair for pair in held if not isinstance(pair[1], Variable)]
    holders = _first_users(sorted(computed, key=lambda pair: _rank(pair[1])), starts)
    nodes: list[Node] = [*graph.operations, *(tensor for op in graph.operations for tensor in op.outputs)]
    once_used = _first_users([("", node) for node in nodes if node.superseded], starts)

    found: dict[str, Identity] = {}
    for name, variable in variables.items():
        stem, holder = _stem(variable), holders.get(variable.op, "")
        is_abandoned = not holder and (variable.superseded or variable.op in once_used)
        if not variable.trainable and (owner := found.get(name.rpartition("/")[0])):
            stem = f"{owner.stem}/{stem.rpartition('/')[2]}"
            found[name] = Identity(stem, owner.shell, owner.holder, holder, is_abandoned or owner.abandoned)
        elif names.get(variable.alias) is variable:
            found[name] = Identity(stem, variable.alias, "", "", False)
        elif variable in paths and (variable.alias or _UNNAMED in stem.split("/")):
            found[name] = Identity(stem, variable.alias or paths[variable], paths[variable], "", False)
        else:
            found[name] = Identity(stem, variable.alias, holder, "", is_abandoned and variable not in paths)
    counts, seen = Counter(found.values()), Counter[Identity]()
    for name, identity in found.items():
        seen[identity] += 1
        found[name] = identity._replace(place=f"{seen[identity]} of {counts[identity]}")
    return found


def _nodes_in(names: Mapping[str, Any]) -> Iterator[tuple[str, Node]]:
    """The nodes that shell names hold, and then those in lists and dicts, each with the code that gives it."""
    waiting, seen = [pair for pair in names.items() if pair[0] != "_"], set()
    for path, value in waiting:
        if isinstance(value, Node) and not operation_of(value).removed:
            yield path, value
        elif isinstance(value, list | tuple | dict) and id(value) not in seen and len(path) < 100:
            seen.add(id(value))
            items = value.items() if isinstance(value, dict) else enumerate(value)
            waiting += [(f"{path}[{key!r}]", item) for key, item in items if isinstance(item, _MAY_HOLD_NODES)]


def _rank(node: Node) -> tuple[bool, int]:
    return isinstance(node, Operation), operation_of(node).id


def _first_users(roots: Iterable[tuple[str, Node]], skipped: Collection[Operation | None]) -> dict[Operation, str]:
    """For each node, the name of the first root that needs it."""
    users: dict[Operation, str] = {}
    for name, root in roots:
        waiting = [operation_of(root)]
        while waiting:
            if (op := waiting.pop()) not in users and op not in skipped:
                users[op] = name
                waiting += op.predecessors
    return users


def _stem(variable: Variable) -> str:
    """A number is made up if the name without it was taken, unless the program spells it out."""
    name, site = variable.op.name, variable.op.site

    def unless_made_up(number: re.Match[str]) -> str:
        word = name[: number.end()].rpartition("/")[2]
        is_spelled = site is not None and re.search(rf"""["'/]{re.escape(word)}["'/]""", site.text)
        is_taken = name[: number.start()].lower() in variable.graph.names.uses
        return "" if is_taken and not is_spelled else number[0]

    return re.sub(ADDED_NUMBER, unless_made_up, name)


def paired(mine: Mapping[str, Identity], saved: Mapping[str, Identity]) -> dict[str, str]:
    """From the graph's node names to the file's, wherever it is clear. The surest evidence is used first."""
    pairs: dict[str, str] = {}

    def pair_by(key: Callable[[Identity], Hashable], *, is_order_enough: bool) -> None:
        taken = set(pairs.values())
        groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, (table, done) in enumerate(((mine, pairs), (saved, taken))):
            for name, identity in table.items():
                if name not in done and (is_order_enough or identity.is_named):
                    groups[identity.stem, key(identity)][side].append(name)
        for here, there in groups.values():
            if len(here) == len(there) and (is_order_enough or len(here) == 1):
                pairs.update(zip(here, there, strict=True))

    pair_by(lambda each: None, is_order_enough=False)
    pair_by(lambda each: each, is_order_enough=True)
    pair_by(lambda each: (each.abandoned, each.shell, each.holder), is_order_enough=True)
    pair_by(lambda each: (each.abandoned, each.shell), is_order_enough=True)
    pair_by(lambda each: each.abandoned, is_order_enough=False)

    # The same graph under no shell names, as after `import`, has nothing but its node names to go by.
    unlike = {each.stem for name, each in {**mine, **saved}.items() if name not in mine or name not in saved}
    taken = set(pairs.values())
    for name, here in mine.items():
        is_open = name not in pairs and name not in taken and here.stem not in unlike
        if is_open and (here.is_named or not here.shell or not saved[name].shell):
            pairs[name] = name
    return pairs


def rival_of(name: str, mine: Mapping[str, Identity], alike: Collection[str], held: Collection[str]) -> str | None:
    """For a file with nothing but node names: another of its values that may well be this variable's own.

    `held` has all of the file's names, and `alike` those whose values have the variable's shape.
    """
    stem = mine[name].stem
    family = [other for other, identity in mine.items() if identity.stem == stem]
    is_shifted = any(mine[other].abandoned for other in family) and not all(other in held for other in family)
    rivals = (other for other in alike if other != name and (is_shifted or other not in mine))
    return next((other for other in rivals if stem in (other, without_numbers(other))), None)
