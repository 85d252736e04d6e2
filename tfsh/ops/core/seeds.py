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

from tfsh.catalog import function
from tfsh.errors import TfshTypeError
from tfsh.graph.graph import Graph
from tfsh.graph.wording import shown

# The first seed of a node that has a seed of its own, in a graph that has none.
DEFAULT_GRAPH_SEED = 87654321
SEED_LIMIT = 2**31 - 1
# The nodes that carry an outside tensor into a branch or a loop, whichever function first uses it.
_DOORS = ("Switch", "RefSwitch", "Enter", "RefEnter")


class _Spared:
    """How many more nodes TensorFlow would have made in this graph so far."""

    nodes = 0


def _node_count(g: Graph) -> int:
    """The number of nodes so far, as TensorFlow would count them."""
    return len(g.operations) + g.store(_Spared).nodes


def spare(g: Graph, nodes: int) -> None:
    """Note that TensorFlow would build this many more nodes here."""
    spared = g.store(_Spared)
    g.journal.set_attribute(spared, "nodes", spared.nodes + nodes)


@contextmanager
def counted_as(g: Graph, nodes: int | None) -> Iterator[None]:
    """Note that TensorFlow would build this many nodes for those of the block. None means that nobody knows."""
    first, before = len(g.operations), _node_count(g)
    yield
    if nodes is not None:
        doors = sum(op.type in _DOORS for op in g.operations[first:])
        spare(g, before + nodes + doors - _node_count(g))


def seed_attrs(g: Graph, seed: Any) -> dict[str, int]:
    """The `seed` and `seed2` of the next node. Two zeros ask for new numbers in every session."""
    if seed is None and g.seed is None:
        return {"seed": 0, "seed2": 0}
    first = DEFAULT_GRAPH_SEED if g.seed is None else g.seed % SEED_LIMIT
    second = (_node_count(g) if seed is None else _whole(seed)) % SEED_LIMIT
    return {"seed": first, "seed2": second if first or second else SEED_LIMIT}


def _whole(seed: Any) -> int:
    if not isinstance(seed, int | float | np.integer | np.floating) or not -1e30 < seed < 1e30:
        message = f"a seed is a whole number, not {shown(seed)}"
        raise TfshTypeError("bad-argument", message, help="any number will do, such as seed=1")
    return int(seed)


@function("set_random_seed", "random.set_random_seed", example="set_random_seed(1)\nrun random_normal([3])")
def set_random_seed(g: Graph, seed: Any) -> None:
    """Make the random nodes built after this repeatable: each session then gives the same series of numbers."""
    g.journal.set_attribute(g, "seed", None if seed is None else _whole(seed))
