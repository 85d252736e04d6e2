"""Spots what a student has put in place of the task's own nodes, where it would make a claim hold for nothing.

Students may build an input again, with another dtype or one more axis. So only a loss of substance is refused.
"""

from __future__ import annotations

import math
from collections.abc import Iterable

from tfsh.graph.nodes import Node, Operation, Tensor, Variable, operation_of
from tfsh.graph.walks import ancestors


def narrowing(now: Tensor | Variable, was: Tensor | Variable) -> str:
    """How an input has come to take fewer values than the task gave it, if it has."""
    if was.op.inputs:  # Something that the task worked out may be the very thing to repair.
        return ""
    if _is_number(was) and not _is_number(now):
        return "no longer holds numbers"
    new, old = now.shape.dims, was.shape.dims
    if new is None or old is None:
        return ""
    if None in old and None not in new:
        return "has a fixed size, where the task leaves one open"
    if _is_single(new) and not _is_single(old):
        return "holds a single value"
    if len(new) == len(old) and new.count(1) > old.count(1) and _known_size(new) < _known_size(old):
        return "has an axis of size 1"
    return ""


def has_become_constant(now: Node, was: Node) -> bool:
    """Whether numbers that were typed in have replaced something that a run works out."""
    if operation_of(was).inputs and isinstance(now, Tensor) and now.is_written_out and not now.op.is_gradient:
        return True
    return is_constant(now) and any(map(_varies, ancestors([operation_of(was)])))


def is_constant(node: Node) -> bool:
    """Whether it comes from typed numbers alone. A gradient or a shape may be constant through nobody's doing."""
    nodes = ancestors([operation_of(node)])
    return not any(_varies(op) or _is_derived(op) for op in nodes)


def ignores(tensor: Node, fed: Iterable[Node]) -> bool:
    """Whether it is a constant that none of these feeds can reach."""
    return is_constant(tensor) and set(ancestors([operation_of(tensor)])).isdisjoint(map(operation_of, fed))


def _varies(op: Operation) -> bool:
    return op.op_def.stateful or op.type.startswith("Placeholder")


def _is_derived(op: Operation) -> bool:
    return op.is_gradient or (op.op_def.role == "constant" and not op.outputs[0].is_written_out)


def _is_number(tensor: Tensor | Variable) -> bool:
    return tensor.dtype.is_floating or tensor.dtype.is_integer


def _is_single(dims: Iterable[int | None]) -> bool:
    return all(size == 1 for size in dims)


def _known_size(dims: Iterable[int | None]) -> int:
    return math.prod(size for size in dims if size is not None)
