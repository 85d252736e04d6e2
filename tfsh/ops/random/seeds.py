"""How a random node gets its two seeds from the graph's seed and its own.

With `set_random_seed` alone, a node's second seed is the number of nodes made before it. Each forward function
builds the same nodes as TensorFlow's, so a textbook's numbers come out.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import TfshTypeError
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.opdef import Attr
from tfsh.graph.wording import shown

# The first seed of a node that has a seed of its own, in a graph that has none.
DEFAULT_GRAPH_SEED = 87654321
SEED_LIMIT = 2**31 - 1
SEEDS = {"seed": Attr("int", 0), "seed2": Attr("int", 0)}


def seed_attrs(seed: Any) -> dict[str, int]:
    """The `seed` and `seed2` of the next node. Two zeros ask for new numbers in every session."""
    graph = default_graph()
    if seed is None and graph.seed is None:
        return {"seed": 0, "seed2": 0}
    first = DEFAULT_GRAPH_SEED if graph.seed is None else graph.seed % SEED_LIMIT
    second = (len(graph.operations) if seed is None else _whole(seed)) % SEED_LIMIT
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
