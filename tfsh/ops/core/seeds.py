"""How a random node gets its two seeds from the graph's seed and its own.

With `set_random_seed` alone, a node's second seed is the number of nodes made before it. So that a
textbook's numbers still come out, a function that needs fewer nodes than TensorFlow's says how many
it stands for.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from tfsh.errors import TfshTypeError
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.wording import shown

# The first seed of a node that has a seed of its own, in a graph that has none.
DEFAULT_GRAPH_SEED = 87654321
SEED_LIMIT = 2**31 - 1
# The nodes that carry an outside tensor into a branch or a loop, whichever function first uses it.
_DOORS = ("Switch", "RefSwitch", "Enter", "RefEnter")


class _Spared:
    """How many more nodes TensorFlow would have made in this graph so far."""

    nodes = 0


def _node_count() -> int:
    """The number of nodes so far, as TensorFlow would count them."""
    graph = default_graph()
    return len(graph.operations) + graph.store(_Spared).nodes


def spare(nodes: int) -> None:
    """Note that TensorFlow would build this many more nodes here."""
    graph = default_graph()
    spared = graph.store(_Spared)
    graph.journal.set_attribute(spared, "nodes", spared.nodes + nodes)


@contextmanager
def counted_as(nodes: int | None) -> Iterator[None]:
    """Note that TensorFlow would build this many nodes for those of the block. None means that nobody knows."""
    graph = default_graph()
    first, before = len(graph.operations), _node_count()
    yield
    if nodes is not None:
        doors = sum(op.type in _DOORS for op in graph.operations[first:])
        spare(before + nodes + doors - _node_count())


def seed_attrs(seed: Any) -> dict[str, int]:
    """The `seed` and `seed2` of the next node. Two zeros ask for new numbers in every session."""
    graph = default_graph()
    if seed is None and graph.seed is None:
        return {"seed": 0, "seed2": 0}
    first = DEFAULT_GRAPH_SEED if graph.seed is None else graph.seed % SEED_LIMIT
    second = (_node_count() if seed is None else _whole(seed)) % SEED_LIMIT
    return {"seed": first, "seed2": second if first or second else SEED_LIMIT}


def _whole(seed: Any) -> int:
    if not isinstance(seed, int | float | np.integer | np.floating) or not -1e30 < seed < 1e30:
        message = f"a seed is a whole number, not {shown(seed)}"
        raise TfshTypeError("bad-argument", message, help="any number will do, such as `seed=1`")
    return int(seed)


@function("set_random_seed", "random.set_random_seed", example="set_random_seed(1)\nrun random_normal([3])")
def set_random_seed(seed: Any) -> None:
    """Make the random nodes built after this repeatable: each session then gives the same series of numbers."""
    graph = default_graph()
    graph.journal.set_attribute(graph, "seed", None if seed is None else _whole(seed))
