"""Enter, Exit, NextIteration and LoopCond, which make a loop together with Switch and Merge.

A loop variable comes in through Enter, meets its own next value at a Merge, and reaches a Switch.
While LoopCond is true it goes on through the body to NextIteration, and then it leaves by Exit.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from tfsh.errors import InvalidArgumentError, TfshError, TfshNotImplementedError, TfshValueError
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Attr, type_attr
from tfsh.graph.scopes import Within
from tfsh.graph.shapes import SCALAR, UNKNOWN, Shape
from tfsh.ops.control.flow import Region, flow_op, ref_twin
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.shape_rules import unchanged

if TYPE_CHECKING:
    from tfsh.ops.control.cycles import Cycle

_EXAMPLE = "i, total = while_loop(lambda i, total: i <= 100, lambda i, total: (i + 1, total + i), [1, 0])\nrun total"


class Frame(Region):
    """The nodes that run once in each turn of a loop."""

    go_on: Tensor  # its LoopCond

    def __init__(self, parallel_iterations: int, back_prop: bool = True) -> None:
        super().__init__()
        self.loop = self
        self.name = self.graph.scope_name("while_context")[:-1]
        self.parallel_iterations = parallel_iterations
        self.back_prop = back_prop  # whether a gradient may pass
        self.cycles: list[Cycle] = []  # one for each of the program's loop variables

    def _bring_in(self, tensor: Tensor) -> Tensor:
        return self._enter(tensor, is_constant=True)

    def enter_variable(self, start: Tensor, shape: Shape) -> Tensor:
        """The Enter of a loop variable, given its first value as the enclosing region sees it."""
        entered = self._enter(start, is_constant=False)
        entered.shape = shape
        if _is_loop_constant(start) and self.outer and self.outer.pivot:
            entered.op.control_inputs = (self.outer.pivot, *entered.op.control_inputs)
        return entered

    def _enter(self, tensor: Tensor, is_constant: bool) -> Tensor:
        op_def = REF_ENTER if tensor.dtype.is_ref else ENTER
        attrs = {"frame_name": self.name, "is_constant": is_constant, "parallel_iterations": self.parallel_iterations}
        with self.doorway():
            entered = build(op_def, tensor, name=None, **attrs)
        # A `control_dependencies` block around the loop holds up its Enter nodes, and so all the rest.
        wanted = self.graph.scopes.control_inputs_for([tensor])
        entered.op.control_inputs = tuple(op for op in wanted if op.flow is None or self._lies_in(op))
        for block in self.graph.scopes.dependencies:
            block.made.add(entered.op)
        return entered

    def _lies_in(self, op: Operation) -> bool:
        return isinstance(op.flow, Region) and op.flow.contains(self.outer)

    def adopt(self, op: Operation) -> None:
        super().adopt(op)
        crossing = self.cut_edges_from_outside_loop(op)
        # Without an edge from the pivot, a node that uses no loop variable would not run once in each turn.
        if self.pivot and not op.control_inputs and all(map(_is_loop_constant, op.inputs)):
            op.control_inputs = (self.pivot,)
        with Within(self.graph.scopes, None, dependencies=()):
            op.control_inputs += tuple(identity(other.outputs[0]).op for other in crossing if other.outputs)


def _is_loop_constant(tensor: Tensor) -> bool:
    return tensor.op.op_def.role == "enter" and tensor.op.attrs["is_constant"]


def check_cycle(head: Operation) -> None:
    """Check that a loop variable keeps its dtype. As in TensorFlow, this waits until the loop is run."""
    held = head.outputs[0].dtype
    for tensor in head.inputs:
        if held in (tensor.dtype, tensor.dtype.base_dtype):
            continue
        start, result = head.inputs[0].op.inputs[0], tensor.op.inputs[0]
        error = InvalidArgumentError(
            "dtype-mismatch",
            f"a loop variable starts as {held.name}, and the body of its while_loop makes it {tensor.dtype.name}",
            help=f"start it from `identity({spelling(start)})`, which is a plain value"
            if held.is_ref
            else f"start it as `{tensor.dtype.short}`, or have the body return `cast(..., {held.short})`",
        )
        raise error.about(start, f"starts as {start.type_text}").about(result, f"is {result.type_text}")


def reaches_earlier_turns(head: Operation) -> TfshError:
    return TfshNotImplementedError(
        "no-gradient",
        "this gradient is asked for within one turn of a while_loop, and would have to go back to earlier turns",
        help="take it after the loop, of what `while_loop` returns; or wrap the loop variable in `stop_gradient(...)`",
    ).about(head.outputs[0], "is a loop variable")


_UNCHANGED = (lambda op, dy: dy,)

ENTER = flow_op(
    "Enter",
    "data: T -> output: T",
    "Brings a value into a loop: for the first turn, or for every turn if `is_constant`.",
    "enter",
    lambda op: op.inputs[0].shape if op.attrs["is_constant"] else UNKNOWN,
    _UNCHANGED,
    {
        "T": type_attr(),
        "frame_name": Attr("string"),
        "is_constant": Attr("bool", False),
        "parallel_iterations": Attr("int", 10),
    },
    example=_EXAMPLE,
)
REF_ENTER = ref_twin(ENTER, "data: ref T -> output: ref T")

EXIT = flow_op(
    "Exit",
    "data: T -> output: T",
    "Gives a loop variable's last value to the nodes after the loop.",
    "exit",
    unchanged,
    _UNCHANGED,
    example=_EXAMPLE,
)
REF_EXIT = ref_twin(EXIT, "data: ref T -> output: ref T")

NEXT_ITERATION = flow_op(
    "NextIteration",
    "data: T -> output: T",
    "Hands a loop variable's new value to the next turn.",
    "next",
    unchanged,
    _UNCHANGED,
    example=_EXAMPLE,
)
REF_NEXT_ITERATION = ref_twin(NEXT_ITERATION, "data: ref T -> output: ref T")


def check_condition(op: Operation, pred: Tensor) -> Shape:
    """The shape of the truth value that decides a branch or a loop."""
    if pred.shape.ndims not in (None, 0):
        raise TfshValueError(
            "wrong-rank",
            f"{op.type} is decided by one truth value, and {pred.label} has the shape {pred.shape.text}",
            help=f"write `reduce_all({spelling(pred)})` or `reduce_any({spelling(pred)})`; "
            "to choose element by element, use where",
        ).about(pred, "is not a scalar")
    return SCALAR


LOOP_COND = flow_op(
    "LoopCond",
    "input: bool -> output: bool",
    "Marks the truth value that decides whether a loop takes another turn.",
    "loop_cond",
    lambda op: check_condition(op, op.inputs[0]),
    NO_GRADIENT,
    {},
    example=_EXAMPLE,
)
