"""The few helpers of `tensorflow.python` that tutorials have copied out of TensorFlow's own source."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.graph.nodes import Tensor, Variable
from tfsh.graph.shapes import Shape, as_shape
from tfsh.library.control_flow import cond
from tfsh.ops.core.folding import static_value
from tfsh.runtime.context import current_context
from tfsh.runtime.devices import Device

__all__ = ["as_shape", "constant_value", "list_local_devices", "scalar", "smart_cond", "unknown_shape"]


def scalar() -> Shape:
    return Shape(())


def unknown_shape(rank: int | None = None) -> Shape:
    return Shape.of_rank(rank)


def constant_value(tensor: Any) -> Any:
    """Its value, if that is known without a run, and else None."""
    if not isinstance(tensor, Tensor):
        return None if isinstance(tensor, Variable) else tensor
    value = static_value(tensor)
    return None if value is None else value.copy()[()]


def smart_cond(pred: Any, true_fn: Callable[[], Any], false_fn: Callable[[], Any], name: str | None = None) -> Any:
    """As `cond`, but only one side is built if the condition is known already."""
    known = constant_value(pred)
    return cond(pred, true_fn, false_fn, name=name) if known is None else (true_fn if known else false_fn)()


def list_local_devices() -> list[Device]:
    return current_context().hardware.devices({})
