"""Switch and Merge, the two ops that make a branch.

Switch sends a value to one of its two outputs and marks the other dead. A node with a dead input is
skipped, and is dead in turn. Merge passes on whichever of its inputs is alive.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import Attr, type_attr
from tfsh.graph.scopes import Within
from tfsh.graph.shapes import SCALAR, UNKNOWN, Shape
from tfsh.ops.arrays import fills
from tfsh.ops.control import frames
from tfsh.ops.control.flow import Region, flow_op, ref_twin, region_of
from tfsh.ops.core.building import build
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import colocate_with, control_dependencies
from tfsh.ops.math import logic


class Branch(Region):
    """The nodes that run only when `pred` is `side`."""

    sibling: Branch

    def __init__(self, pred: Tensor, side: bool, pivot: Operation) -> None:
        super().__init__()
        self.pred = pred
        self.side = side
        self.pivot = pivot
        pivot.flow = self

    def _bring_in(self, tensor: Tensor, waits: bool = False) -> Tensor:
        with self.doorway(waits=waits):
            return switch(tensor, self.pred)[self.side]

    def result(self, tensor: Tensor) -> Tensor:
        """A tensor that the branch returns. Even one from outside must be dead when the branch is not taken."""
        if not self.contains(tensor.op.flow) and tensor not in self.captured:
            self.captured[tensor] = self._bring_in(self.from_outer(tensor), waits=True)
        return self.capture(tensor)

    def adopt(self, op: Operation) -> None:
        super().adopt(op)
        self.cut_edges_from_outside_loop(op)
        if self.pivot and not op.inputs and not any(self.contains(other.flow) for other in op.control_inputs):
            op.control_inputs += (self.pivot,)


def both_branches(pred: Any) -> tuple[Branch, Branch]:
    """The empty branches for when `pred` is true, and for when it is false."""
    if_false, if_true = build(SWITCH, pred.ref if isinstance(pred, Variable) else pred, pred)
    true_pivot, false_pivot = identity(if_true, "switch_t").op, identity(if_false, "switch_f").op
    pred = identity(pred, "pred_id")
    for op in (if_true.op, true_pivot, false_pivot, pred.op):
        op.fetchable = False
    when_true, when_false = Branch(pred, True, true_pivot), Branch(pred, False, false_pivot)
    when_true.sibling, when_false.sibling = when_false, when_true
    return when_true, when_false


def _for_gradient(branch: Branch) -> Branch:
    """The branch in which the gradients of this one's nodes go: itself, unless a loop's gradient is being built."""
    here = region_of(default_graph().scopes.flow)
    twin = here.loop.twin(branch) if here and here.loop else branch
    assert isinstance(twin, Branch)
    return twin


def _switch_shapes(op: Operation) -> tuple[Shape, Shape]:
    frames.check_condition(op, op.inputs[1])
    return op.inputs[0].shape, op.inputs[0].shape


def _switch_gradient(op: Operation, *dy: Tensor | None) -> Tensor:
    """Merge the gradients of the two sides. A side that did not use the value contributes zeros."""
    if op.inputs[1].op.op_def.role == "loop_cond":
        assert dy[1] is not None  # A loop's gradient takes care of the side that leaves.
        return dy[1]
    branch = op.flow
    if not (isinstance(branch, Branch) and op.inputs[1] is branch.pred):
        return merge([_zeros_when_alive(y) if dz is None else dz for dz, y in zip(dy, op.outputs, strict=True)])
    branch = _for_gradient(branch)
    with branch.sibling.entered():
        zeros = fills.zeros_like(op.inputs[0])
    taken = dy[branch.side]
    assert taken is not None
    with Within(default_graph().scopes, None, flow=branch.outer):
        return merge([zeros, taken] if branch.side else [taken, zeros])


def _zeros_when_alive(tensor: Tensor) -> Tensor:
    alive = identity(tensor)
    with control_dependencies([alive]):
        return fills.zeros_like(alive)


SWITCH = flow_op(
    "Switch",
    "data: T, pred: bool -> output_false: T, output_true: T",
    "Sends its input to output 1 if `pred` is true, and else to output 0. The other output is dead.",
    "switch",
    _switch_shapes,
    (_switch_gradient, None),
    example="x = placeholder f32[]\ny = cond(x > 0, lambda: x * 2, lambda: -x)\nrun y feed x=3\nrun y feed x=-4",
)
REF_SWITCH = ref_twin(SWITCH, "data: ref T, pred: bool -> output_false: ref T, output_true: ref T")


def switch(data: Tensor, pred: Tensor) -> list[Tensor]:
    """The false and the true output of a Switch, placed beside its data."""
    with colocate_with(data, ignore_existing=True):
        return build(REF_SWITCH if data.dtype.is_ref else SWITCH, data, pred, name="Switch")


def _merge_shapes(op: Operation) -> tuple[Shape, Shape]:
    """Only what holds for every input is known of the output."""
    if len({tensor.shape.ndims for tensor in op.inputs}) > 1 or op.inputs[0].shape.dims is None:
        return UNKNOWN, SCALAR
    axes = zip(*(tensor.shape.as_list() for tensor in op.inputs), strict=True)
    return Shape(sizes[0] if len(set(sizes)) == 1 else None for sizes in axes), SCALAR


def _merge_gradient(op: Operation, dy: Tensor, _: Tensor | None) -> list[Tensor]:
    """Send the gradient back along the input that was alive."""
    if op.inputs[0].op.op_def.role == "enter" and not op.inputs[0].op.attrs["is_constant"]:
        raise frames.reaches_earlier_turns(op)
    branches = [tensor.op.flow for tensor in op.inputs]
    if all(isinstance(branch, Branch) and branch.outer is op.flow for branch in branches):
        return [_for_gradient(branch).capture(dy) for branch in branches if isinstance(branch, Branch)]
    # An imported Merge does not know its condition, but its second output says which input it took.
    return [switch(dy, logic.equal(op.outputs[1], index))[1] for index in range(len(op.inputs))]


MERGE = flow_op(
    "Merge",
    "inputs: N * T -> output: T, value_index: int32",
    "Passes on whichever input is alive, and says which that was.",
    "merge",
    _merge_shapes,
    _merge_gradient,
    {"T": type_attr(), "N": Attr("int", minimum=1)},
    example=SWITCH.example,
)
REF_MERGE = ref_twin(MERGE, "inputs: N * ref T -> output: ref T, value_index: int32")


def merge(inputs: Sequence[Tensor]) -> Tensor:
    if not all(tensor.dtype.is_ref for tensor in inputs):
        return build(MERGE, inputs)[0]
    with colocate_with(inputs[0]):
        return build(REF_MERGE, inputs, name="Merge")[0]
