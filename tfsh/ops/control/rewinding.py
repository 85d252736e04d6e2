"""The loop of a gradient, which goes back through another loop's turns, from the last to the first.

A gradient rule uses the forward tensors as it would anywhere. For each that it does use, the forward loop
gains a stack, on which every turn pushes its value, and the backward loop pops them.
"""

from __future__ import annotations

from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.scopes import Within
from tfsh.graph.shapes import SCALAR, Shape
from tfsh.ops.control.branches import Branch, both_branches
from tfsh.ops.control.cycles import Cycle, add_cycle, open_loop
from tfsh.ops.control.flow import CONTROL_TRIGGER, Region, region_of
from tfsh.ops.control.frames import Frame
from tfsh.ops.control.stacks import POP, PUSH, STACK
from tfsh.ops.core.building import build
from tfsh.ops.core.sources import CONST, constant
from tfsh.ops.math import arithmetic, logic


class Rewind(Frame):
    forward: Frame

    def __init__(self, forward: Frame) -> None:
        super().__init__(forward.parallel_iterations)
        self.forward = forward
        self.saved: dict[Operation, Tensor] = {}  # for each pop, the forward tensor whose values it gives
        self._pushes: list[Operation] = []
        self._twins: dict[Region, Region] = {forward: self}
        with self._in(forward.outer):
            self._done = add_cycle(forward, constant(0, name="no_turns"), SCALAR)
            turns = self._done.leave()
        [self._left] = open_loop(self, [self.from_outer(turns)], [SCALAR], lambda left: logic.greater(left[0], 0))

    def _in(self, region: Region | None) -> Within[None]:
        """A block for nodes that wait for nothing that the gradient waits for, since they may be a part of that."""
        return Within(self.graph.scopes, None, flow=region, dependencies=(), colocation=())

    def carry(self, last: Tensor, shape: Shape) -> Cycle:
        """A loop variable that starts from `last`."""
        last.set_shape(shape)
        return add_cycle(self, last, shape)

    def twin(self, region: Region) -> Region:
        """A branch of the forward loop has a twin here, which is taken in the turns in which that was."""
        if region not in self._twins and region.loop is self.forward:
            assert isinstance(region, Branch) and region.outer is not None
            with self._in(self.twin(region.outer)):
                pair = both_branches(region.pred)
            for twin in pair:
                twin.forward = region if twin.side == region.side else region.sibling
                self._twins[twin.forward] = twin
        return self._twins.get(region, region)

    def recall(self, tensor: Tensor, here: Region) -> Tensor:
        op = tensor.op
        if _only_brings_in(op):
            return here.capture(op.inputs[0])
        if op.op_def is CONST:
            with self._in(here):
                return constant(op.attrs["value"].array, tensor.dtype, name="same")
        dtype = tensor.dtype.base_dtype
        # Inside an outer loop, each turn of that one makes a stack of its own, and saves it like any other value.
        with self._in(self.forward.outer):
            stack = build(STACK, -1, elem_type=dtype, name="saved")
        with self._in(region_of(op.flow)):
            push = build(PUSH, stack, tensor, name="save").op
        with self._in(here):
            value = build(POP, stack, elem_type=dtype, name="recall")
        value.shape = tensor.shape
        self._pushes.append(push)
        self.saved[value.op] = tensor
        return value

    def finish(self) -> None:
        """Close the two counters: the turns done, and the turns left to undo."""
        self._count(self._done, 1, self._pushes)
        self._count(self._left, -1, list(self.saved))

    def _count(self, counter: Cycle, step: int, stack_ops: list[Operation]) -> None:
        """TensorFlow lets turns overlap. So each push or pop waits for its turn's count, and the next count for it."""
        with self._in(counter.frame):
            counter.close(arithmetic.add(counter.value, step, name="count"))
            if stack_ops:
                trigger = build(CONTROL_TRIGGER, name="turn_done")  # It runs even if a push's branch does not.
                trigger.control_inputs = tuple(stack_ops)
                counter.following.op.control_inputs += (trigger,)
        for op in stack_ops:
            op.control_inputs = tuple(dict.fromkeys((*op.control_inputs, counter.value.op)))


def _only_brings_in(op: Operation) -> bool:
    """Whether the node gives a value from further out, which need not be saved here."""
    if op.op_def.role == "enter":
        return bool(op.attrs["is_constant"])
    return op.op_def.role == "switch" and isinstance(op.flow, Branch) and op.inputs[1] is op.flow.pred
