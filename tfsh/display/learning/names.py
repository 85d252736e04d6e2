"""Blackboard names: `d loss / d w3` for the tensor that holds that gradient."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from tfsh.display.brief import node_name
from tfsh.display.view import escape
from tfsh.graph.aliases import is_global_name
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Tensor, Variable

_LONGEST = 24


def gradient_name(tensor: Tensor) -> str:
    """``d loss / d w``, or ``part of d loss / d w`` for what one of several uses of w passes back.

    It is empty for any other tensor, and so for the steps on the way to a gradient.
    """
    purpose = tensor.op.derivative
    if purpose is None or purpose.tensor is None or not tensor.dtype.is_floating:
        return ""
    onward = [user.derivative for user in tensor.users if user.derivative]
    if purpose in onward:
        return ""
    is_part = purpose._replace(node=None) in onward
    ys = " + ".join(map(distinct_name, purpose.ys))
    return "part of " * is_part + f"d {ys if len(purpose.ys) == 1 else f'({ys})'} / d {distinct_name(purpose.tensor)}"


def distinct_name(tensor: Tensor) -> str:
    """Its shell name, unless other tensors have had that too, as each layer's `h` has. Else its node's name."""
    variable = tensor.variable
    return _own_alias(variable or tensor) or _own_alias(tensor) or node_name(variable.ref if variable else tensor)


def shortened(names: Sequence[str]) -> list[str]:
    """Long names lose their outer scopes, or else their middles, as far as they can still be told apart."""
    found = list(names)
    for shorten in (_clipped, _without_outer_scopes):
        tried = [shorten(name) if len(name) > _LONGEST else name for name in names]
        claims = Counter(tried)
        found = [
            new if claims[new] == 1 and len(new) <= _LONGEST else old for new, old in zip(tried, found, strict=True)
        ]
    return found


def _without_outer_scopes(name: str) -> str:
    return "…" + name[name.find("/", len(name) - _LONGEST + 1) :] if "/" in name[1 - _LONGEST :] else name


def _clipped(name: str) -> str:
    """It keeps the numbers in its middle, which tell `cell_0` from `cell_1`."""
    numbers = "".join(re.findall(r"_\d+/", name[9:-12]))[-5:]
    return f"{name[: 9 - len(numbers) // 2]}…{numbers}{name[-12:]}"


def _own_alias(node: Tensor | Variable) -> str:
    """Its alias, if that tells it from all others."""
    if is_global_name(node):
        return escape(node.alias)
    is_alone = node.alias and not node.superseded and node.graph.store(_Aliases).count(node.graph, node.alias) == 1
    return escape(node.alias) if is_alone else ""


class _Aliases:
    """How many of a graph's tensors and variables have each alias. They are counted again when the graph changes."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._state = (0, 0)

    def count(self, graph: Graph, alias: str) -> int:
        state = len(graph.operations), graph.revision
        if state != self._state or alias not in self._counts:
            aliases = [variable.alias for variable in set(graph.variable_of.values())]
            aliases += [tensor.alias for op in graph.operations for tensor in op.outputs]
            self._counts, self._state = Counter(aliases), state
        return self._counts[alias]
