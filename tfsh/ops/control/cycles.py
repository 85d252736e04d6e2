"""A loop variable: the cycle of nodes that carries one value from each turn to the next."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tfsh.graph.nodes import Tensor
from tfsh.graph.opdef import OpDef
from tfsh.graph.shapes import Shape
from tfsh.ops.control.branches import merge, switch
from tfsh.ops.control.flow import REF_IDENTITY
from tfsh.ops.control.frames import EXIT, LOOP_COND, NEXT_ITERATION, REF_EXIT, REF_NEXT_ITERATION, Frame
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import IDENTITY


class Cycle:
    following: Tensor  # from NextIteration, once it is closed
    exit: Tensor  # its last value, once it has left

    def __init__(self, frame: Frame, head: Tensor, leaving: Tensor, value: Tensor) -> None:
        self.frame = frame
        self.enter = head.op.inputs[0]
        self.head = head  # from Merge: what the condition sees
        self.leaving = leaving  # the false side of its Switch
        self.value = value  # what the body sees

    def close(self, result: Tensor) -> None:
        """Make `result` the value of the next turn."""
        with self.frame.entered():
            self.following = _pass_on(NEXT_ITERATION, REF_NEXT_ITERATION, result)
        self.head.op.replace_input(1, self.following)

    def leave(self) -> Tensor:
        with self.frame.entered():
            self.exit = _pass_on(EXIT, REF_EXIT, self.leaving)
        self.exit.op.flow, self.exit.op.fetchable = self.frame.outer, self.frame.outer is None
        return self.exit


def open_loop(
    frame: Frame, firsts: Sequence[Tensor], shapes: Sequence[Shape], cond: Callable[[list[Tensor]], Any]
) -> list[Cycle]:
    """Build a loop as far as the start of its body, one kind of node after another, as TensorFlow does."""
    with frame.entered():
        enters = list(map(frame.enter_variable, firsts, shapes))
        heads = list(map(_head, enters))
        frame.pivot = heads[0].op
        frame.go_on = build(LOOP_COND, convert(cond(heads)))
        cycles = _forks(frame, heads)
    frame.pivot = cycles[0].value.op
    return cycles


def add_cycle(frame: Frame, first: Tensor, shape: Shape) -> Cycle:
    """One more variable for a loop whose condition is built already."""
    with frame.entered():
        return _forks(frame, [_head(frame.enter_variable(frame.from_outer(first), shape))])[0]


def _head(enter: Tensor) -> Tensor:
    return merge([enter, enter])  # The second input is a stand-in, until the cycle is closed.


def _forks(frame: Frame, heads: list[Tensor]) -> list[Cycle]:
    switches = [switch(head, frame.go_on) for head in heads]
    return [
        Cycle(frame, head, leaving, _pass_on(IDENTITY, REF_IDENTITY, staying))
        for head, (leaving, staying) in zip(heads, switches, strict=True)
    ]


def _pass_on(plain: OpDef, for_refs: OpDef, tensor: Tensor) -> Tensor:
    return build(for_refs if tensor.dtype.is_ref else plain, tensor)
