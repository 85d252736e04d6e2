"""A graph's named lists, and the keys of those that TensorFlow keeps itself."""

from __future__ import annotations

from typing import Any

from tfsh.catalog import Constant
from tfsh.graph import graph
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.ops.reporting import summaries

GLOBAL_VARIABLES = Constant("GraphKeys.GLOBAL_VARIABLES", graph.GLOBAL_VARIABLES)
VARIABLES = Constant("GraphKeys.VARIABLES", graph.GLOBAL_VARIABLES)
TRAINABLE_VARIABLES = Constant("GraphKeys.TRAINABLE_VARIABLES", graph.TRAINABLE_VARIABLES)
LOCAL_VARIABLES = Constant("GraphKeys.LOCAL_VARIABLES", graph.LOCAL_VARIABLES)
MODEL_VARIABLES = Constant("GraphKeys.MODEL_VARIABLES", "model_variables")
MOVING_AVERAGE_VARIABLES = Constant("GraphKeys.MOVING_AVERAGE_VARIABLES", "moving_average_variables")
SUMMARIES = Constant("GraphKeys.SUMMARIES", summaries.SUMMARIES)
LOSSES = Constant("GraphKeys.LOSSES", "losses")
REGULARIZATION_LOSSES = Constant("GraphKeys.REGULARIZATION_LOSSES", "regularization_losses")
WEIGHTS = Constant("GraphKeys.WEIGHTS", "weights")
BIASES = Constant("GraphKeys.BIASES", "biases")
ACTIVATIONS = Constant("GraphKeys.ACTIVATIONS", "activations")
UPDATE_OPS = Constant("GraphKeys.UPDATE_OPS", "update_ops")
GLOBAL_STEP = Constant("GraphKeys.GLOBAL_STEP", "global_step")
INIT_OP = Constant("GraphKeys.INIT_OP", "init_op")
TRAIN_OP = Constant("GraphKeys.TRAIN_OP", "train_op")


_COLLECTION_EXAMPLE = (
    'add_to_collection("losses", const 1.0)\nadd_to_collection("losses", const 0.5)\n'
    'run add_n(get_collection("losses"))'
)


@function("add_to_collection", example=_COLLECTION_EXAMPLE)
def add_to_collection(name: Any, value: Any) -> None:
    """Keep a value in one of the graph's named lists, where `get_collection` finds it."""
    default_graph().add_to_collection(name, value)


@function("get_collection", example=_COLLECTION_EXAMPLE)
def get_collection(key: Any, scope: str | None = None) -> list[Any]:
    """A copy of one of the graph's named lists. `scope` keeps the items whose names start with that pattern."""
    return default_graph().get_collection(key, scope)


def collect(value: Any, keys: Any) -> None:
    """Add it under one key, or under each of a list. None is no key."""
    for key in [keys] if isinstance(keys, str) else keys or ():
        default_graph().add_to_collection(key, value)
