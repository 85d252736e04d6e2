"""Walks over a graph. None recurses, because a chain of nodes can be far longer than Python's stack."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from operator import attrgetter
from typing import TypeVar

from tfsh.graph.nodes import Operation, Tensor

T = TypeVar("T", bound=Hashable)


def needs(op: Operation, fed: Collection[Tensor] = ()) -> list[Operation]:
    """The nodes that must run before `op`, when the tensors in `fed` are given."""
    found = []
    for tensor in op.inputs:
        if tensor not in fed:
            found.append(tensor.op)
    if op.control_inputs:
        found += [other for other in op.control_inputs if not is_replaced(other, fed)]
    return found


def is_replaced(op: Operation, fed: Collection[Tensor]) -> bool:
    """Whether a feed stands in for the whole node. Any other node still runs when something waits for it."""
    return op.op_def.role == "placeholder" and op.outputs[0] in fed


def ancestors(roots: Iterable[Operation], fed: Collection[Tensor] = ()) -> list[Operation]:
    """The roots and all that they need, in the order of making. This is pruning."""
    seen = set(roots)
    found = list(seen)
    for op in found:
        for other in needs(op, fed) if op.inputs or op.control_inputs else ():
            if other not in seen:
                seen.add(other)
                found.append(other)
    return sorted(found, key=attrgetter("id"))


def path_to(target: Operation, roots: Iterable[Operation], fed: Collection[Tensor] = ()) -> list[Operation]:
    """A shortest chain by which one of the roots needs `target`, from that root down. Empty if none does."""
    needed_by: dict[Operation, Operation | None] = dict.fromkeys(roots)
    pending = deque(needed_by)
    while pending and target not in needed_by:
        op = pending.popleft()
        for other in needs(op, fed):
            if other not in needed_by:
                needed_by[other] = op
                pending.append(other)
    path = [target] if target in needed_by else []
    while path and (user := needed_by[path[-1]]):
        path.append(user)
    return path[::-1]


def runs_as_made(ops: Iterable[Operation]) -> bool:
    """Whether the nodes are in the order of making, and need only older ones, as they do unless one was rewired."""
    last = -1
    for op in ops:
        if op.id <= last or (op.control_inputs and any(other.id >= op.id for other in op.control_inputs)):
            return False
        last = op.id
        for tensor in op.inputs:
            if tensor.op.id >= last:
                return False
    return True


def in_order(items: Sequence[T], before: Callable[[T], Iterable[T]]) -> list[T]:
    """The items, each after those `before` it, and otherwise in the order given.

    Anything that `before` names outside the items is ignored. Items on or behind a cycle are left out.
    """
    place = {item: index for index, item in enumerate(items)}
    if not any(True for at, item in enumerate(items) for other in before(item) if place.get(other, -1) >= at):
        return list(items)
    earlier = [[place[other] for other in before(item) if other in place] for item in items]
    waiting = [len(others) for others in earlier]
    later: list[list[int]] = [[] for _ in items]
    for index, others in enumerate(earlier):
        for other in others:
            later[other].append(index)
    ready = [index for index, count in enumerate(waiting) if not count]
    ordered = []
    while ready:
        index = heapq.heappop(ready)
        ordered.append(items[index])
        for other in later[index]:
            waiting[other] -= 1
            if not waiting[other]:
                heapq.heappush(ready, other)
    return ordered


def reached(starts: Iterable[T], onward: Callable[[T], Iterable[T]]) -> set[T]:
    """The starts, and all that any number of steps `onward` lead to."""
    found = set(starts)
    pending = list(found)
    while pending:
        for item in onward(pending.pop()):
            if item not in found:
                found.add(item)
                pending.append(item)
    return found
