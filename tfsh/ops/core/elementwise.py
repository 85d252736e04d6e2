"""What the ops that work on one element at a time have in common: their signature, shape rule and binding."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation
from tfsh.graph.opdef import Namespace, OpDef, type_attr
from tfsh.ops.core.shape_rules import broadcast, unchanged

Bind = Callable[[Namespace, Operation], Callable[..., Any]]


def unary_op(name: str, allowed: tuple[DType, ...], summary: str, result: str = "T", **rest: Any) -> OpDef:
    """An op type whose result has the shape of its one input."""
    attrs = {"T": type_attr(allowed)}
    return OpDef(name, f"x: T -> y: {result}", attrs, summary=summary, shape=unchanged, elementwise=True, **rest)


def binary_op(name: str, allowed: tuple[DType, ...], summary: str, result: str = "T", **rest: Any) -> OpDef:
    """An op type whose two inputs have one dtype and are broadcast to one shape."""
    attrs = {"T": type_attr(allowed)}
    return OpDef(name, f"x: T, y: T -> z: {result}", attrs, summary=summary, shape=broadcast, elementwise=True, **rest)


def by_operator(compute: Callable[..., Any]) -> Bind:
    """Compute with a Python operator. Every array library has them, and on scalars they are far quicker."""
    return lambda xp, op: compute


def by_library(name: str) -> Bind:
    """Compute with the array library's function of this name."""
    return lambda xp, op: getattr(xp, name)
