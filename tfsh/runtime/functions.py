"""The language's functions for graphs and sessions."""

from __future__ import annotations

from typing import Any

from tfsh.catalog import function
from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.graph import Graph
from tfsh.runtime.config import Config
from tfsh.runtime.context import Context
from tfsh.runtime.hardware import is_installed
from tfsh.runtime.session import Session


@function("Graph", example="g = Graph()\nwith g.as_default() { x = const 1 }\nx.graph is g")
def new_graph(context: Context) -> Graph:
    """A new, empty graph. Build in it inside `with g.as_default() { }`."""
    return context.new_graph()


@function("get_default_graph", example="const 1\nget_default_graph().get_operations()")
def get_default_graph(context: Context) -> Graph:
    """The graph that new nodes go to."""
    return context.graph


@function("reset_default_graph", example="const 1\nreset_default_graph()\nget_default_graph()")
def reset_default_graph(context: Context) -> None:
    """Start a new default graph, as `reset` does."""
    context.reset()


@function("Session", example="x = placeholder f32\nwith Session() as s { s.run(x * 2, feed_dict={x: 3}) }")
def new_session(context: Context, target: Any = "", graph: Any = None, config: Any = None) -> Session:
    """A session on a graph, with variables' values of its own. A `with` block closes it at the end."""
    return _open(context, target, graph, config, places_all=True)


@function("InteractiveSession", example="s = InteractiveSession()\n(const 2 + 3).eval()")
def interactive_session(context: Context, target: Any = "", graph: Any = None, config: Any = None) -> Session:
    """A session that is the default one until it is closed, or until `reset`."""
    session = _open(context, target, graph, config, places_all=False)
    still_open = (each for each in context.interactive if not each.closed)
    context.journal.set_attribute(context, "interactive", (*still_open, session))
    return session


def _open(context: Context, target: Any, graph: Any, config: Any, places_all: bool) -> Session:
    if not isinstance(target, str | None):
        keyword = "config" if isinstance(target, Config) else "graph"
        message = "a session's first argument is `target`, the address of a server"
        raise TfshTypeError("bad-argument", message, help=f"pass this one by its keyword: Session({keyword}=...)")
    if target:
        raise TfshValueError("not-supported", "tfsh runs graphs on this machine only", help="leave `target` out")
    if not isinstance(graph, Graph | None):
        raise TfshTypeError("bad-argument", "`graph` must be a graph", help="pass a Graph(), or a tensor's .graph")
    if not isinstance(config, Config | None):
        advice = "write config=ConfigProto(allow_soft_placement=true)"
        raise TfshTypeError("bad-argument", "`config` must be a ConfigProto", help=advice)
    return Session(context, graph or context.graph, config or Config(), places_all)


@function("get_default_session", example="with Session() as s { get_default_session() is s }")
def get_default_session(context: Context) -> Session:
    """The session that `run`, `init` and `eval` use."""
    return context.session


@function("test.gpu_device_name", example="print repr(gpu_device_name())")
def gpu_device_name(context: Context) -> str:
    """The name of the first GPU, or an empty string if there is none."""
    return next((f"/device:{each.short_name}" for each in context.hardware.of_type("GPU", {})), "")


@function("test.is_gpu_available", example="is_gpu_available()")
def is_gpu_available(context: Context, cuda_only: bool = False, min_cuda_compute_capability: Any = None) -> bool:
    """Whether a session can place nodes on a GPU."""
    return bool(gpu_device_name(context))


@function("test.is_built_with_cuda", example="is_built_with_cuda()")
def is_built_with_cuda() -> bool:
    """Whether CuPy, which tfsh needs for a GPU, is installed."""
    return is_installed("cupy")
