"""Put the nodes of a run in order, and gather the nodes of each loop into a frame."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from tfsh import limits
from tfsh.errors import InvalidArgumentError, LimitError, OpError
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.walks import in_order, needs, runs_as_made


class FrameNodes:
    """The nodes of one loop, or of the whole run. An inner loop counts as one unit of it."""

    def __init__(self, name: str, outer: FrameNodes | None) -> None:
        self.name = name
        self.outer = outer
        self.depth: int = outer.depth + 1 if outer else 0
        self.units: list[Operation | FrameNodes] = []
        self.inner: dict[str, FrameNodes] = {}
        self.enters: list[Operation] = []


def arrange(ops: Sequence[Operation], fed: Collection[Tensor]) -> FrameNodes:
    """Each node comes after those it needs. Where that leaves a choice, the node made first comes first."""
    ordered = ops if runs_as_made(ops) else in_order(ops, lambda op: _forward_needs(op, fed))
    if len(ordered) < len(ops):
        raise malformed(min(set(ops) - set(ordered), key=lambda op: op.id), "needs its own result, outside any loop")
    top = FrameNodes("", None)
    if not any(op.op_def.role in ("enter", "exit", "next") for op in ops):
        top.units = list(ordered)
        return top
    frame_of: dict[Operation, FrameNodes] = {}
    for op in ordered:
        frame_of[op] = _frame_for(op, [_output_frame(other, frame_of) for other in _forward_needs(op, fed)] or [top])
    listed = {top}
    for op in ops:
        frame = frame_of[op]
        frame.units.append(op)
        while frame.outer and frame not in listed:  # A loop takes the place of its first node.
            listed.add(frame)
            frame.outer.units.append(frame)
            frame = frame.outer
    for frame in listed:
        _sort(frame, frame_of, fed)
    return top


def _forward_needs(op: Operation, fed: Collection[Tensor]) -> list[Operation]:
    found = needs(op, fed)
    return [other for other in found if other.op_def.role != "next"] if op.op_def.role == "merge" else found


def _output_frame(op: Operation, frame_of: dict[Operation, FrameNodes]) -> FrameNodes:
    frame = frame_of[op]
    return frame.outer if op.op_def.role == "exit" and frame.outer else frame


def _frame_for(op: Operation, sources: list[FrameNodes]) -> FrameNodes:
    frame = sources[0]
    if any(other is not frame for other in sources):
        raise malformed(op, "has inputs from inside and from outside a loop")
    if op.op_def.role in ("exit", "next") and frame.outer is None:
        raise malformed(op, "is part of a loop, and its input comes from outside any")
    if op.op_def.role != "enter":
        return frame
    if frame.depth >= limits.NESTING_DEPTH:
        raise LimitError("too-deep", f"loops nest at most {limits.NESTING_DEPTH} deep", help="use fewer levels")
    name = op.attrs["frame_name"]
    inner = frame.inner.setdefault(name, FrameNodes(name, frame))
    inner.enters.append(op)
    return inner


def _sort(frame: FrameNodes, frame_of: dict[Operation, FrameNodes], fed: Collection[Tensor]) -> None:
    def before(unit: Operation | FrameNodes) -> list[Operation | FrameNodes]:
        members = unit.enters if isinstance(unit, FrameNodes) else [unit]
        sources = (other for op in members for other in _forward_needs(op, fed))
        return [other if frame_of[other] is frame else frame_of[other] for other in sources]

    ordered = in_order(frame.units, before)
    if len(ordered) < len(frame.units):
        stuck = next(unit for unit in frame.units if isinstance(unit, FrameNodes) and unit not in ordered)
        raise malformed(stuck.enters[0], "enters a loop that needs its own result")
    frame.units = ordered


def malformed(op: Operation, fault: str) -> OpError:
    return InvalidArgumentError(
        "malformed-loop",
        f"{op.label} {fault}",
        help="a value inside a loop exists once for each turn: feed and fetch only what goes into and comes out of it",
    ).in_node(op)
