"""`while_loop`: a cycle in the graph, whose body is built once and run many times within one run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.graph.shapes import SCALAR, Shape, as_shape
from tfsh.graph.structures import as_list, check_alike, flatten, is_nested, pack
from tfsh.graph.wording import shown
from tfsh.library.control_flow import checked_function
from tfsh.ops.control.cycles import Cycle, open_loop
from tfsh.ops.control.frames import ENTER, Frame
from tfsh.ops.control.tensor_array import TensorArray, as_flow, like
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.sources import constant
from tfsh.ops.math import logic, operators

# The condition and the body, as functions of the flat list of loop variables.
Condition = Callable[[list[Any]], Any]
Body = Callable[[list[Any]], list[Any]]


@function("while_loop", example=ENTER.example)
def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: Any = None,
    return_same_structure: bool = False,
) -> Any:
    """The last values of `loop_vars`, after `body` has replaced them for as long as `cond` is true.

    Both functions are called once, now, with a tensor for each loop variable. A loop variable keeps
    its dtype and its shape, unless `shape_invariants` gives it a looser one such as ``[?, 2]``.
    `maximum_iterations` ends the loop after that many turns. Gradients go back through every turn,
    unless `back_prop` is false. To keep a value from each turn, make a TensorArray a loop variable.
    """
    with name_scope(name, "while"):
        _check_arguments(cond, body, loop_vars, parallel_iterations)
        returned = loop_vars

        def flat_cond(values: list[Any]) -> Any:
            return cond(*pack(loop_vars, values))

        def flat_body(values: list[Any]) -> list[Any]:
            nonlocal returned
            returned = body(*pack(loop_vars, values))
            return _next_values(loop_vars, returned)

        starts, shapes = flatten(loop_vars), _invariants(shape_invariants, loop_vars)
        frame = Frame(parallel_iterations, back_prop)
        if maximum_iterations is not None:
            exits = _counted_loop(flat_cond, flat_body, starts, shapes, frame, _limit(maximum_iterations))
            return pack(returned, exits)
        exits = _loop(flat_cond, flat_body, starts, shapes, frame)
        results = pack(returned if is_nested(returned) else [returned], exits)
        # A lone loop variable comes back without the list around it.
        return results if return_same_structure or len(exits) > 1 else flatten(results, like=[0])[0]


def _check_arguments(cond: Any, body: Any, loop_vars: Any, parallel_iterations: Any) -> None:
    advice = "list the first value of each, as in `while_loop(cond, body, [0])`"
    if not isinstance(loop_vars, list | tuple):
        raise TfshTypeError("bad-argument", "`loop_vars` of while_loop is a list, even for one variable", help=advice)
    if not flatten(loop_vars):
        raise TfshValueError("bad-argument", "a while_loop needs at least one loop variable", help=advice)
    checked_function("while_loop", "cond", cond, "lambda i: i < 10", len(loop_vars))
    checked_function("while_loop", "body", body, "lambda i: i + 1", len(loop_vars))
    if not isinstance(parallel_iterations, int) or parallel_iterations < 1:
        message = f"`parallel_iterations` is a whole number, 1 or more, not {shown(parallel_iterations)}"
        raise TfshTypeError("bad-argument", message, help="leave it out: tfsh runs one turn at a time")


def _next_values(loop_vars: Any, returned: Any) -> list[Any]:
    values = as_list(returned)
    message = "the loop variables are {}, and the body of the while_loop returns {}"
    advice = "return a new value for every loop variable, in order: lambda i, total: (i + 1, total + i)"
    check_alike(list(loop_vars), values, message, advice)
    return flatten(values)


def _invariants(stated: Any, loop_vars: Any) -> list[Shape | None]:
    count = len(flatten(loop_vars))
    if stated is None:
        return [None] * count
    shapes = flatten(stated, loop_vars)
    if len(shapes) != count:
        raise TfshValueError(
            "structure-mismatch",
            f"the loop has {count} variables, and `shape_invariants` lists {len(shapes)} shapes",
            help="give one shape for each, as in `shape_invariants=[i.shape, [?, 2]]`",
        )
    return [as_shape(shape) for shape in shapes]


def _limit(maximum_iterations: Any) -> Tensor:
    limit = convert(maximum_iterations, "maximum_iterations")
    if limit.shape.ndims != 0:
        message = f"`maximum_iterations` is one number, and {limit.label} has the shape {limit.shape.text}"
        raise TfshValueError("wrong-rank", message, help="pass a scalar, such as 100 or a `placeholder i32[]`")
    return limit


def _counted_loop(
    cond: Condition, body: Body, starts: list[Any], shapes: list[Shape | None], frame: Frame, limit: Tensor
) -> list[Any]:
    """A loop with one more variable in front, which counts the turns up to `limit`."""
    return _loop(
        lambda values: logic.logical_and(operators.binary("<", values[0], limit), cond(values[1:])),
        lambda values: [operators.binary("+", values[0], 1), *body(values[1:])],
        [constant(0, limit.dtype, name="iteration_counter"), *starts],
        [SCALAR, *shapes],
        frame,
    )[1:]


def _loop(cond: Condition, body: Body, starts: list[Any], shapes: Sequence[Shape | None], frame: Frame) -> list[Any]:
    firsts = [as_flow(start) for start in starts]
    with frame.entered():
        firsts = [frame.from_outer(first) for first in firsts]
        stated = [
            None if isinstance(start, TensorArray) else shape for start, shape in zip(starts, shapes, strict=True)
        ]
        invariants = list(map(_invariant, firsts, stated))
        frame.cycles = open_loop(frame, firsts, invariants, lambda heads: cond(list(map(like, starts, heads))))
        results = body([like(start, cycle.value) for start, cycle in zip(starts, frame.cycles, strict=True)])
        for cycle, result in zip(frame.cycles, [as_flow(result) for result in results], strict=True):
            _check_shape(cycle, result)
            cycle.close(result)
    return list(map(like, results, [cycle.leave() for cycle in frame.cycles]))


def _invariant(first: Tensor, stated: Shape | None) -> Shape:
    if stated is not None and not _covers(stated, first.shape):
        raise TfshValueError(
            "shape-mismatch",
            f"a loop variable starts with the shape {first.shape.text}, which its invariant {stated.text} rules out",
            help="write ? in the invariant for each size that is unknown or that changes",
        ).about(first, f"is {first.type_text}")
    return first.shape if stated is None else stated


def _covers(invariant: Shape, shape: Shape) -> bool:
    """Whether every tensor of this static shape is sure to fit the invariant."""
    return invariant.merge(shape) == shape


def _check_shape(cycle: Cycle, result: Tensor) -> None:
    if not _covers(cycle.head.shape, result.shape):
        error = TfshValueError(
            "shape-mismatch",
            f"a loop variable has the shape {cycle.head.shape.text}, and the body gives it {result.shape.text}",
            help="to allow it, pass `shape_invariants=[...]` with a shape for each variable, and ? for such sizes",
        )
        first = cycle.enter.op.inputs[0]
        raise error.about(first, f"starts as {first.type_text}").about(result, f"is {result.type_text}")
