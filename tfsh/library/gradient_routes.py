"""The way that a gradient takes: which tensors carry it, and in what order the nodes pass it back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from tfsh.errors import TfshNotImplementedError
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT
from tfsh.graph.walks import in_order, reached
from tfsh.ops.control.flow import Region, loop_of, region_of
from tfsh.ops.control.frames import Frame
from tfsh.ops.control.rewinding import Rewind

Unit = Operation | Frame


class Route:
    """A loop that lies whole between the xs and the ys counts as one unit, which has units of its own inside."""

    def __init__(self, ys: list[Tensor], xs: list[Tensor], stopped: set[Operation], home: Region | None) -> None:
        self.stopped = stopped
        ops = between(ys, xs, stopped)
        feeds: dict[Tensor, list[Tensor]] = defaultdict(list)
        fed_by: dict[Tensor, list[Tensor]] = {}
        for op in ops:
            sources = [] if op in stopped else [x for index, x in enumerate(_reads(op)) if passes(op, index)]
            results = [y for y in op.outputs if y.dtype.is_floating]
            fed_by.update(dict.fromkeys(results, sources))
            for x in sources:
                feeds[x] += results
        moved = reached((x for x in xs if x.dtype.is_floating), lambda x: feeds.get(x, ()))
        self.wanted = moved & reached(ys, lambda y: fed_by.get(y, ()))
        # Within a loop, a gradient stays in its own turn, and the nodes of that loop are like any others.
        starts = [region for region in (home, *(region_of(y.op.flow) for y in ys)) if region]
        self._open = reached(starts, lambda region: [region.outer] if region.outer else [])
        self._units: dict[Frame | None, dict[Unit, None]] = defaultdict(dict)
        for op in ops:
            self._place(op)

    def _place(self, op: Operation) -> None:
        loop = self._whole(loop_of(op))
        # The rules of a whole loop's Enter and head nodes are left to the gradient of that loop.
        if loop is None or not (op.op_def.role == "enter" or any(op is cycle.head.op for cycle in loop.cycles)):
            self._units[loop][op] = None
        if loop is not None:
            self._units[self._whole(loop.outer.loop if loop.outer else None)][loop] = None

    def _whole(self, loop: Region | None) -> Frame | None:
        return loop if isinstance(loop, Frame) and loop not in self._open else None

    def units_in(self, loop: Frame | None) -> list[Unit]:
        """Each comes after those that it reads in the same turn."""
        return in_order(list(self._units[loop]), self._before)

    def _before(self, unit: Unit) -> list[Unit]:
        if isinstance(unit, Frame):
            entering = [*(cycle.enter for cycle in unit.cycles), *unit.captured.values()]
            return [tensor.op.inputs[0].op for tensor in entering if tensor.op.op_def.role == "enter"]
        if unit.op_def.role == "exit" and (loop := self._whole(loop_of(unit.inputs[0].op))):
            return [loop]
        return [*_inputs_this_turn(unit)]

    def inputs_to_serve(self, op: Operation) -> list[int]:
        if op in self.stopped:
            return []
        return [index for index, tensor in enumerate(op.inputs) if tensor in self.wanted and passes(op, index)]


def _reads(op: Operation) -> Sequence[Tensor]:
    """A node's inputs. One that recalls a value from a loop's earlier turn reads that, though no edge shows it."""
    if op.flow is not None and isinstance(loop := op.flow.loop, Rewind) and op in loop.saved:
        return [*op.inputs, loop.saved[op]]
    return op.inputs


def between(ys: Iterable[Tensor], xs: Iterable[Tensor], stopped: Collection[Operation] = ()) -> list[Operation]:
    """The nodes on a path of data edges from an x to a y, in the order of making."""
    behind = reached((y.op for y in ys), lambda op: () if op in stopped else [x.op for x in _reads(op)])
    readers: dict[Tensor, list[Operation]] = defaultdict(list)
    for op in behind:
        for tensor in _reads(op):
            readers[tensor].append(op)
    first = (op for x in xs for op in readers.get(x, ()))
    found = reached(first, lambda op: [reader for y in op.outputs for reader in readers.get(y, ())])
    return sorted(found, key=lambda op: op.id)


def in_one_turn(ops: list[Operation]) -> list[Operation]:
    """Each node after its inputs, leaving out the edges that lead back to the start of a loop."""
    return in_order(ops, _inputs_this_turn)


def _inputs_this_turn(op: Operation) -> list[Operation]:
    return [tensor.op for tensor in op.inputs if tensor.op.op_def.role != "next"]


def passes(op: Operation, index: int) -> bool:
    """Whether a gradient goes through to this input, or would if the op had a rule."""
    rules = op.op_def.gradient
    if op.op_def.role == "exit" and isinstance(loop := op.inputs[0].op.flow, Frame):
        return loop.back_prop
    if rules is None or callable(rules):
        return True
    return rules != NO_GRADIENT and index < len(rules) and rules[index] is not None


def check_way_back(leaving: Operation, home: Region | None) -> None:
    """Refuse a gradient that has come to the Exit of a loop that it cannot go back through."""
    loop = leaving.inputs[0].op.flow
    constant = "or wrap its result in `stop_gradient(...)`"
    if not isinstance(loop, Frame):
        fault = "a loop that was imported, and a GraphDef does not say how its loops were built"
        advice = f"take the gradient before the export, {constant}"
    elif isinstance(loop, Rewind):
        fault = "the gradient of a while_loop, and a loop has no second derivative"
        advice = f"for a fixed number of turns, build the steps with a host `for` loop; {constant}"
    elif home is not None and home.loop is not None and not home.loop.contains(loop):
        fault = "an earlier while_loop, once for each turn of the loop that it is asked for in"
        advice = f"take the gradient outside both loops, {constant}"
    else:
        return
    error = TfshNotImplementedError("no-gradient", f"the gradient would go back through {fault}", help=advice)
    raise error.about(leaving.outputs[0], "comes from that loop")
