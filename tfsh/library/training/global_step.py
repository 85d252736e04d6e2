"""The global step: the variable that counts training steps, so that a restored model knows how far it has come."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.graph import GLOBAL_VARIABLES, Graph
from tfsh.graph.later import later
from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.wording import shown
from tfsh.library.initializers import Zeros
from tfsh.library.variable_scopes import get_variable

_NAME = "global_step"  # of the variable, and of its collection
_EXAMPLE = (
    "w = var 1.0\nsteps = train.{}()\nupdate = sgd(0.1).minimize(w * w, global_step=steps)\ninit\nrun update\nrun steps"
)


@function("train.get_global_step", example=_EXAMPLE.format("create_global_step") + "\ntrain.get_global_step().name")
def get_global_step(graph: Graph | None = None) -> Any:
    """The graph's count of training steps, or `none` if it has not been made."""
    graph = graph or default_graph()
    if listed := graph.get_collection(_NAME):
        return listed[0] if len(listed) == 1 else None
    return graph.get_tensor_by_name(f"{_NAME}:0") if _NAME in graph.by_name else None


@function("train.create_global_step", example=_EXAMPLE.format("create_global_step"))
def create_global_step(graph: Graph | None = None) -> Any:
    """Make the graph's count of training steps. `minimize` adds one to it, if it is passed as `global_step`."""
    graph = graph or default_graph()
    if get_global_step(graph) is not None:
        advice = "use `train.get_or_create_global_step()`"
        raise TfshValueError("variable-sharing", "this graph has a global step already", help=advice)
    with graph.as_default(), graph.name_scope(None):
        keys = [GLOBAL_VARIABLES, _NAME]
        return get_variable(_NAME, [], dtypes.int64, Zeros(), trainable=False, collections=keys)


@function("train.get_or_create_global_step", example=_EXAMPLE.format("get_or_create_global_step"))
def get_or_create_global_step(graph: Graph | None = None) -> Any:
    """The graph's count of training steps, which is made if there is none yet."""
    found = get_global_step(graph)
    return create_global_step(graph) if found is None else found


@function("train.global_step", example="steps = var 7\ninit\ntrain.global_step(get_default_session(), steps)")
def global_step(sess: Any, global_step_tensor: Any) -> int:
    """The present value of a count of steps, as a whole number."""
    if not isinstance(global_step_tensor, Tensor | Variable) or global_step_tensor.shape.ndims != 0:
        message = f"a count of steps is a scalar variable, not {shown(global_step_tensor)}"
        raise TfshTypeError("bad-argument", message, help="`train.get_or_create_global_step()` gives one")
    return int(later.run(global_step_tensor, None, sess))
