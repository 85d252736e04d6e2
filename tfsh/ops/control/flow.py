"""What the branches of a `cond` and the frame of a `while_loop` have in common.

A graph has no `if` and no `while`. It has regions of ordinary nodes, and special nodes at their
edges through which every value comes and goes: see `tfsh.ops.control.branches` and `tfsh.ops.control.frames`.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, cast

from tfsh.errors import TfshValueError
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Flow, Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Gradient, OpDef, Role, ShapeRule, type_attr
from tfsh.graph.scopes import Within
from tfsh.ops.core.shape_rules import no_outputs, unchanged

_REF_EXAMPLE = "n = var 0.0\nrun while_loop(lambda n: n < 3, lambda n: assign_add(n, 1), [assign(n, 0)])"


class Region:
    """A part of a graph that may run once, many times or not at all in one run."""

    forward: Region | None = None  # in a loop's gradient, the region whose turns this one goes back through

    def __init__(self) -> None:
        self.graph = default_graph()
        self.outer = region_of(self.graph.scopes.flow)
        self.loop: Region | None = self.outer.loop if self.outer else None  # the innermost loop around its nodes
        self.pivot: Operation | None = None  # a node that runs exactly when the region does
        self.captured: dict[Tensor, Tensor] = {}  # for each tensor from outside, its stand-in

    def entered(self) -> Within[None]:
        return Within(self.graph.scopes, None, flow=self)

    def contains(self, flow: Flow | None) -> bool:
        region = region_of(flow)
        while region is not None and region is not self:
            region = region.outer
        return region is self

    def capture(self, tensor: Tensor) -> Tensor:
        """The tensor as nodes inside see it. One from outside is brought in the first time that it is used."""
        if self.contains(tensor.op.flow):
            return tensor
        if tensor not in self.captured:
            self.graph.journal.set_item(self.captured, tensor, self._stand_in(tensor))
        return self.captured[tensor]

    def _stand_in(self, tensor: Tensor) -> Tensor:
        if self.forward is not None and tensor.op.flow is self.forward:
            assert self.loop is not None
            return self.loop.recall(tensor, self)
        return self._bring_in(self.from_outer(tensor))

    def recall(self, tensor: Tensor, here: Region) -> Tensor:
        """Only the loop of a gradient has this: the value that a tensor had in the turn that is being undone."""
        raise NotImplementedError

    def twin(self, region: Region) -> Region:
        """The region in which this loop builds the gradients of that one's nodes."""
        return region

    def from_outer(self, tensor: Tensor) -> Tensor:
        return self.outer.capture(tensor) if self.outer else tensor

    def _bring_in(self, tensor: Tensor) -> Tensor:
        raise NotImplementedError

    def doorway(self, *, waits: bool = False) -> Within[None]:
        """A block for the nodes at the edge, which belong inside but take their inputs from outside."""
        scopes = self.graph.scopes
        return Within(scopes, None, flow=_Doorway(self), dependencies=scopes.dependencies if waits else ())

    def adopt(self, op: Operation) -> None:
        for index, tensor in enumerate(op.inputs):
            inside = self.capture(tensor)
            if inside is not tensor:
                op.replace_input(index, inside)
        op.fetchable = False

    def cut_edges_from_outside_loop(self, op: Operation) -> list[Operation]:
        """Remove and give the control inputs that would cross into a loop, which only Enter may do."""
        if self.loop is None:
            return []
        crossing = [other for other in op.control_inputs if loop_of(other) is not self.loop]
        op.control_inputs = tuple(other for other in op.control_inputs if other not in crossing)
        return crossing

    def check_use(self, tensor: Tensor, user: Flow | None) -> None:
        region = region_of(user)
        while region is not None and self.loop not in (region, region.forward):
            region = region.outer
        if self.loop is not None and region is None:
            raise TfshValueError(
                "inside-loop",
                f"{tensor.label} was made inside a while_loop, so it has no single value outside that loop",
                help="make it a loop variable, and use what while_loop returns",
            ).about(tensor, "has a new value in each turn")


class _Doorway(Region):
    def __init__(self, region: Region) -> None:
        self.outer = region
        self.loop = region.loop

    def adopt(self, op: Operation) -> None:
        op.flow = self.outer
        op.fetchable = False
        self.cut_edges_from_outside_loop(op)


def region_of(flow: Flow | None) -> Region | None:
    return cast("Region | None", flow)


def loop_of(op: Operation) -> Region | None:
    """The frame of the innermost `while_loop` that built a node."""
    region = region_of(op.flow)
    return region.loop if region else None


def was_rewired(op: Operation, tensor: Tensor) -> bool:
    """Whether a branch or a loop put this input in after the node was made. TensorFlow then spells it ``name:0``."""
    region = region_of(op.flow)
    if region is None or tensor.op.flow is not region:
        return False
    return tensor.op.op_def.role == "next" or tensor in region.captured.values()


def as_written(tensor: Tensor) -> Tensor:
    """The tensor that the program named, where a branch or a loop has brought it in through a node of its own."""
    while tensor.op.flow is not None and tensor.op.op_def.role in ("switch", "enter"):
        tensor = tensor.op.inputs[0]
    return tensor


def ref_twin(plain: OpDef, signature: str) -> OpDef:
    """The op type that does for a variable's storage what `plain` does for a value."""
    return flow_op(
        f"Ref{plain.name}",
        signature,
        f"{plain.name}, for a variable itself rather than its value.",
        plain.role,
        plain.shape,
        plain.gradient,
        attrs=plain.attrs,
        example=_REF_EXAMPLE,
    )


def flow_op(
    name: str,
    signature: str,
    summary: str,
    role: Role,
    shape: ShapeRule,
    gradient: tuple[Gradient | None, ...] | Gradient | None,
    attrs: Mapping[str, Any] | None = None,
    **shown_by: Any,
) -> OpDef:
    """An op type that the executor carries out itself. Unless `attrs` says otherwise, it takes any dtype."""
    attrs = {"T": type_attr()} if attrs is None else attrs
    return OpDef(name, signature, attrs, summary=summary, shape=shape, gradient=gradient, role=role, **shown_by)


REF_IDENTITY = flow_op(
    "RefIdentity",
    "input: ref T -> output: ref T",
    "Passes on a variable itself rather than its value.",
    "forward",
    unchanged,
    (lambda op, dy: dy,),
    example=_REF_EXAMPLE,
)

CONTROL_TRIGGER = OpDef(
    "ControlTrigger",
    "->",
    {},
    summary="Does nothing, but runs even when the nodes that it waits for are in a branch not taken.",
    shape=no_outputs,
    kernel=lambda xp: (),
    gradient=NO_GRADIENT,
    sample=((), {}),
)
