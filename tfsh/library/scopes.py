"""The `with` blocks that mark the nodes made inside them, and a graph's named collections."""

from __future__ import annotations

from typing import Any

from tfsh.catalog import Constant, function
from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph import graph
from tfsh.graph.graph import Graph
from tfsh.graph.scopes import Within
from tfsh.graph.wording import shown
from tfsh.ops.reporting import summaries

GLOBAL_VARIABLES = Constant("GraphKeys.GLOBAL_VARIABLES", graph.GLOBAL_VARIABLES)
VARIABLES = Constant("GraphKeys.VARIABLES", graph.GLOBAL_VARIABLES)
TRAINABLE_VARIABLES = Constant("GraphKeys.TRAINABLE_VARIABLES", graph.TRAINABLE_VARIABLES)
LOCAL_VARIABLES = Constant("GraphKeys.LOCAL_VARIABLES", "local_variables")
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


@function("name_scope", example='with name_scope("layer") { y = const 1 + 2 }\ny.name')
def name_scope(g: Graph, name: str | None, default_name: str | None = None, values: Any = None) -> Within[str]:
    """For `with`: the names of the nodes made inside start with ``name/``, and a drawing groups them."""
    if name is None and default_name is None and values is not None:
        raise TfshValueError("missing-argument", "name_scope needs a name", help='write name_scope("layer")')
    return g.name_scope(name, default_name)


@function("device", example='with device("/cpu:0") { a = const 1 }\na.device')
def device(g: Graph, device_name_or_function: str | None) -> Within[None]:
    """For `with`: the nodes made inside ask to run on this device, such as "/cpu:0" or "/gpu:0"."""
    if not isinstance(device_name_or_function, str | None):
        message = f"a device is named by a string, not {shown(device_name_or_function)}"
        raise TfshTypeError("bad-argument", message, help='write device("/cpu:0"); `devices` lists the names')
    return g.device(device_name_or_function)


@function(
    "control_dependencies",
    example="n = var 1\nwith control_dependencies([assign_add(n, 1)]) { after = n * 10 }\ninit\nrun after",
)
def control_dependencies(g: Graph, control_inputs: Any) -> Within[None]:
    """For `with`: each node made inside runs only after these. A node made earlier is not affected."""
    if not isinstance(control_inputs, list | tuple | None):
        message = "control_dependencies takes a list of the nodes to wait for"
        raise TfshTypeError("bad-argument", message, help="use square brackets: control_dependencies([update])")
    return g.control_dependencies(control_inputs)


_COLLECTION_EXAMPLE = (
    'add_to_collection("losses", const 1.0)\nadd_to_collection("losses", const 0.5)\n'
    'run add_n(get_collection("losses"))'
)


@function("add_to_collection", example=_COLLECTION_EXAMPLE)
def add_to_collection(g: Graph, name: Any, value: Any) -> None:
    """Keep a value in one of the graph's named lists, where `get_collection` finds it."""
    g.add_to_collection(name, value)


@function("get_collection", example=_COLLECTION_EXAMPLE)
def get_collection(g: Graph, key: Any, scope: str | None = None) -> list[Any]:
    """A copy of one of the graph's named lists. `scope` keeps the items whose names start with that pattern."""
    return g.get_collection(key, scope)
