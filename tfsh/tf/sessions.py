"""The functions about the default graph, the default session and the devices."""

from __future__ import annotations

from typing import Any

from tfsh.graph.calls import function
from tfsh.graph.graph import Graph
from tfsh.runtime.context import current_context
from tfsh.runtime.hardware import is_installed
from tfsh.runtime.session import Session


@function("get_default_graph", example="const 1\nget_default_graph().get_operations()")
def get_default_graph() -> Graph:
    """The graph that new nodes go to."""
    return current_context().graph


@function("reset_default_graph", example="const 1\nreset_default_graph()\nget_default_graph()")
def reset_default_graph() -> None:
    """Start a new default graph, as `reset` does."""
    current_context().reset()


@function("get_default_session", example="with Session() as s { get_default_session() is s }")
def get_default_session() -> Session | None:
    """The session that `run`, `init` and `eval` use."""
    return current_context().default_session


@function("test.gpu_device_name", example="print repr(gpu_device_name())")
def gpu_device_name() -> str:
    """The name of the first GPU, or an empty string if there is none."""
    return next((f"/device:{each.short_name}" for each in current_context().hardware.of_type("GPU", {})), "")


@function("test.is_gpu_available", example="is_gpu_available()")
def is_gpu_available(cuda_only: bool = False, min_cuda_compute_capability: Any = None) -> bool:
    """Whether a session can place nodes on a GPU."""
    return bool(gpu_device_name())


@function("test.is_built_with_cuda", example="is_built_with_cuda()")
def is_built_with_cuda() -> bool:
    """Whether CuPy, which tfsh needs for a GPU, is installed."""
    return is_installed("cupy")
