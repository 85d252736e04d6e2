"""Gradients as graphs: walk back from the results, and let each op add the nodes of its own derivative."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from tfsh.diagnosis.causes.nothing import gave_none
from tfsh.errors import Replace, TfshError, TfshLookupError, TfshTypeError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.current import CALL, current, default_graph
from tfsh.graph.nodes import Flow, Operation, Tensor, Variable
from tfsh.graph.scopes import Derivative, Within
from tfsh.graph.structures import as_list
from tfsh.library.gradient_routes import Route, between, check_way_back, in_one_turn, passes
from tfsh.library.training.sparse_gradients import as_slices, is_from_lookup, terms_of
from tfsh.memory import uncollected
from tfsh.ops.arrays import fills
from tfsh.ops.control.branches import Branch
from tfsh.ops.control.cycles import Cycle
from tfsh.ops.control.flow import Region, region_of
from tfsh.ops.control.frames import Frame
from tfsh.ops.control.rewinding import Rewind
from tfsh.ops.core import sources
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.scopes import colocate_with, name_scope
from tfsh.ops.math import arithmetic


@function("gradients", example="x = placeholder f32[]\nslope = gradients(x * x + 3 * x, x)[0]\nrun slope feed x=2")
def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str = "gradients",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: Any = None,
    stop_gradients: Any = None,
    unconnected_gradients: str = "none",
) -> list[Any]:
    """For each of `xs`, a tensor that says how the sum of `ys` changes with it.

    It adds nodes and computes nothing. Where no gradient reaches an x, the answer is `none`, or zeros
    with unconnected_gradients="zero". `grad_ys` weights the ys, and `stop_gradients` lists tensors to
    treat as constants. In a Python file, the gradient of a table that is looked up is an IndexedSlices.
    """
    if unconnected_gradients not in ("none", "zero"):
        raise TfshValueError("bad-argument", "unconnected_gradients has two choices", help='use "none" or "zero"')
    with name_scope(name, "gradients"), uncollected():
        results = [convert(y, "y") for y in as_list(ys)]
        inputs, stops = _sources(xs), _sources([] if stop_gradients is None else stop_gradients)
        weights = [None] * len(results) if grad_ys is None else as_list(grad_ys)
        if len(weights) != len(results):
            message = f"there are {len(results)} ys and {len(weights)} grad_ys"
            raise TfshValueError("bad-argument", message, help="give one weight for each y, or leave grad_ys out")
        for y in results:
            default_graph().check_member(y)
        walk = _Backward(results, inputs, stops, colocate_gradients_with_ops)
        for y, weight in zip(results, weights, strict=True):
            walk.start(y, weight)
        walk.run()
        found = [walk.total(x) for x in inputs]
        if unconnected_gradients == "zero":
            found = [walk.zeros(x) if dx is None else dx for x, dx in zip(inputs, found, strict=True)]
        lost, call = [x for x, dx in zip(inputs, found, strict=True) if dx is None], CALL.get()
        if lost and not (call and call.function == "minimize"):  # That one hands no gradient to the program.
            gave_none(lambda error: _explain_none(error, results, lost[0]))
        return [walk.rows_if_any(dx) for dx in found] if current().gives_slices else found


def _explain_none(error: TfshError, ys: list[Tensor], x: Tensor) -> None:
    whole = next((each for each in (x, *ys) if not each.dtype.is_floating), None)
    if whole is not None:
        error.note(f"{whole.label} is {whole.dtype.base_dtype.name}, and only floats have gradients")
        error.help = "compute in floats from the start: write `4.0`, not `4`"
        if whole.op.op_def.role == "constant" and whole.op.site:
            error.suggest(Replace(whole.op.site, "cast({}, f32)"))
    elif ys and (op := blocker(ys[0], [x])):
        error.at(op.site, f"{op.type} passes no gradient back")
        error.help = f"the only way from {x.label} to {ys[0].label} is through {op.type}; use something smooth there"
    elif ys:
        error.help = f"{ys[0].label} does not depend on {x.label}; the result comes first: `gradients(y, x)`"


def _sources(xs: Any) -> list[Tensor]:
    tensors = [x.ref if isinstance(x, Variable) else convert(x, "x") for x in as_list(xs)]
    for tensor in tensors:
        default_graph().check_member(tensor)
    return tensors


class _Backward:
    """One walk from `ys` back to `xs`. It builds only for the tensors that carry a gradient from one to the other."""

    def __init__(self, ys: list[Tensor], xs: list[Tensor], stops: list[Tensor], colocate: bool) -> None:
        self.scopes = default_graph().scopes
        self.ys = tuple(ys)
        self.colocate = colocate
        self.home = region_of(self.scopes.flow)  # the branch or loop in which the gradient is asked for
        self.route = Route(ys, xs, {tensor.op for tensor in stops}, self.home)
        self.wanted = self.route.wanted
        self.loops: dict[Region, Rewind] = {}  # for each loop on the way, the one that goes back through its turns
        self.parts: dict[Tensor, list[Tensor]] = defaultdict(list)

    def _beside(self, flow: Flow | None) -> Within[None]:
        """A node's gradient is built in that node's branch, so that it is skipped whenever the node is."""
        region = region_of(flow)
        if region is not None and region.loop in self.loops:
            return self.loops[region.loop].twin(region).entered()
        is_outside = self.home is not None and not self.home.contains(flow)
        return Within(self.scopes, None, flow=self.home if is_outside else flow)

    def _building_for(self, tensor: Tensor | None, node: Operation | None = None) -> Within[None]:
        return Within(self.scopes, None, derivative=Derivative(self.ys, tensor, node))

    def zeros(self, tensor: Tensor) -> Tensor:
        with self._building_for(tensor):
            return fills.zeros_like(tensor)

    def rows_if_any(self, dx: Tensor | None) -> Any:
        if dx is None or not any(map(is_from_lookup, terms_of(dx))):
            return dx
        with self._building_for(None):
            return as_slices(dx)

    def start(self, y: Tensor, weight: Any) -> None:
        """A result changes one for one with itself."""
        if y not in self.wanted:
            return
        with self._beside(y.op.flow), self._building_for(y):
            if weight is not None:
                self.parts[y].append(_checked_weight(convert(weight, "grad_y", preferred=y.dtype.base_dtype), y))
            elif y.shape.sizes is None:
                self.parts[y].append(fills.ones_like(y, name="grad_y"))
            else:
                self.parts[y].append(sources.constant(1, y.dtype, y.shape, name="grad_y"))

    def run(self, loop: Frame | None = None) -> None:
        """Walk back through one turn of a loop, or through what lies outside all loops."""
        for unit in reversed(self.route.units_in(loop)):
            if isinstance(unit, Frame):
                self._through_loop(unit)
            elif any(tensor in self.parts for tensor in unit.outputs):
                self._through_node(unit)

    def _through_node(self, op: Operation) -> None:
        if op.op_def.role == "exit" and op not in self.route.stopped:
            check_way_back(op, self.home)
        if not (served := self.route.inputs_to_serve(op)):
            return
        if op.op_def.gradient is None:
            raise _undefined(op)
        with self._beside(op.flow), colocate_with(op) if self.colocate else Within(self.scopes, None):
            dys = [self.total(tensor) for tensor in op.outputs]
            with name_scope(f"{op.name}_grad"), self._building_for(None, op):
                self._pass_back(op, served, dys)

    def _through_loop(self, frame: Frame) -> None:
        """Add a loop that goes back through the turns.

        The gradient of each loop variable is a variable of that loop. So is the gradient of each value from
        outside, such as a weight: it adds up what the turns pass back.
        """
        cycles = [cycle for cycle in frame.cycles if cycle.head in self.wanted]
        if not any(cycle.leaving in self.parts for cycle in cycles):
            return
        with self._beside(frame.outer), self._building_for(None, frame.go_on.op):
            lasts = [self._taken(cycle.leaving, like=cycle.exit) for cycle in cycles]
            scope = default_graph().scope_name(f"{frame.name.rpartition('/')[0]}_grad")
            with name_scope(scope):
                back = self.loops[frame] = Rewind(frame)
                carried = [back.carry(last, cycle.head.shape) for cycle, last in zip(cycles, lasts, strict=True)]
            for cycle, slope in zip(cycles, carried, strict=True):
                if cycle.following in self.wanted:
                    self._give(cycle.following, slope.value)
            self.run(frame)
            with name_scope(scope):
                self._leave_loop(frame, back, list(zip(cycles, carried, strict=True)))

    def _leave_loop(self, frame: Frame, back: Rewind, carried: list[tuple[Cycle, Cycle]]) -> None:
        for cycle, slope in carried:
            with back.entered():
                slope.close(self._taken(cycle.head, like=cycle.value))
            if cycle.enter in self.wanted:
                self._give(cycle.enter.op.inputs[0], slope.leave())
        for inside in list(frame.captured.values()):
            if inside in self.parts:
                outside = inside.op.inputs[0]
                total = back.carry(self.zeros(outside), outside.shape)
                with back.entered(), self._building_for(outside):
                    total.close(arithmetic.add(total.value, self._taken(inside, like=inside)))
                    self._give(outside, total.leave())
        back.finish()

    def _taken(self, tensor: Tensor, like: Tensor) -> Tensor:
        """All that has been passed back to a tensor, or else zeros. No rule sees it afterwards."""
        total = self.total(tensor)
        self.parts.pop(tensor, None)
        return self.zeros(like) if total is None else total

    def _give(self, x: Tensor, dx: Tensor) -> None:
        dx.set_shape(x.shape)
        self.parts[x].append(dx)

    def _pass_back(self, op: Operation, served: list[int], dys: list[Tensor | None]) -> None:
        rules: Any = op.op_def.gradient
        if op.op_def.role == "switch" and isinstance(op.flow, Branch) and op.flow.contains(self.home):
            # Asked for inside this very branch, the gradient has no other side to merge with.
            rules = (lambda op, *dy: dy[op.flow.side],)
        if op.op_def.is_list(op.op_def.outputs[0]):  # The pieces' gradients are joined, so none may be missing.
            dys = [self.zeros(y) if dy is None else dy for y, dy in zip(op.outputs, dys, strict=True)]
        together = rules(op, *dys) if callable(rules) else None
        for index in served:
            x = op.inputs[index]
            with self._building_for(x, op):
                dx = rules[index](op, *dys) if together is None else together[index]
            if dx is not None:
                if dx.op.derivative is self.scopes.derivative and len(dx.op.outputs) == 1:
                    dx.op.derivative = Derivative(self.ys, x, op)  # One rule built for all inputs, and this is x's.
                self._give(x, dx)

    def total(self, tensor: Tensor) -> Tensor | None:
        """A tensor that is used several times gets the sum of what each use passes back."""
        parts = self.parts.get(tensor)
        if parts and len(parts) > 1:
            with self._building_for(tensor):
                parts[:] = [arithmetic.add_n(parts)]
        return parts[0] if parts else None


def blocker(loss: Tensor, sources: Sequence[Variable | Tensor]) -> Operation | None:
    """The first node that stops the gradient on the way from the sources to the loss. None if no way exists."""
    carrying = {x.ref if isinstance(x, Variable) else x for x in sources if x.dtype.is_floating}
    for op in in_one_turn(between([loss], carrying)):
        reached = [index for index, tensor in enumerate(op.inputs) if tensor in carrying]
        onward = [tensor for tensor in op.outputs if tensor.dtype.is_floating]
        if op.op_def.role == "exit":  # What a loop's body reads gets here only on a later turn.
            reached = [0]
        if reached and onward and any(passes(op, index) for index in reached):
            carrying.update(onward)
        elif reached and not op.kind.measures:
            return op
    return None


def _checked_weight(weight: Tensor, y: Tensor) -> Tensor:
    if weight.dtype.base_dtype is not y.dtype.base_dtype:
        message = f"the weight of {y.label} is {weight.dtype.name}, and must be {y.dtype.base_dtype.name}"
        raise TfshTypeError("dtype-mismatch", message, help=f"write `cast({spelling(weight)}, {y.dtype.short})`")
    if weight.shape.ndims == 0 and y.shape.ndims != 0:
        return weight * fills.ones_like(y)
    if not weight.shape.fits(y.shape):
        message = f"the weight of {y.label} has the shape {weight.shape.text}, and must have {y.shape.text}"
        raise TfshValueError("shape-mismatch", message, help=f"multiply it by `ones_like({spelling(y)})`")
    return weight


def _undefined(op: Operation) -> TfshError:
    return TfshLookupError(
        "no-gradient",
        f"the gradient would go through {op.label}, and {op.type} has none defined",
        help=f"if it should count as a constant, wrap it: `stop_gradient({spelling(op.outputs[0])})`",
    ).about(op.outputs[0], f"is made by {op.type}")
