"""What binding a name does to a node, in either front end. Messages and views call a node by its alias."""

from __future__ import annotations

from typing import Any

from tfsh.graph.nodes import Node, Operation, Tensor, Variable

NODES = (Tensor, Variable, Operation)


class _NamedLocally(set[object]):
    """The nodes of a graph whose alias is a local name."""


def give_alias(node: Node, name: str, *, is_global: bool) -> None:
    """A node keeps its first global name, or else its first local one."""
    named_locally = node.graph.store(_NamedLocally)
    if name == "_" or (node.alias and not (is_global and node in named_locally)):
        return
    node.graph.journal.set_attribute(node, "alias", name)
    if is_global:
        named_locally.discard(node)
    else:
        named_locally.add(node)


def is_global_name(node: Node) -> bool:
    """Whether code anywhere in the program can reach the node by its alias."""
    return bool(node.alias) and not node.superseded and node not in node.graph.store(_NamedLocally)


def rebind(name: str, before: Any, value: Any) -> None:
    """A global name has moved from one value to another."""
    if type(before) in NODES and before.alias == name:
        before.graph.journal.set_attribute(before, "superseded", True)
    if type(value) in NODES and value.superseded and value.alias == name:
        value.graph.journal.set_attribute(value, "superseded", False)
