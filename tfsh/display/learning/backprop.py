"""What `backprop` shows, as data: values going forward, and gradients going backward with their rules."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from tfsh.display.brief import brief_value
from tfsh.display.learning.backprop_remarks import remarks_on
from tfsh.display.learning.backward_run import Measure, run_both_ways
from tfsh.display.learning.layers import REARRANGING, ModelLayer, find_layers
from tfsh.display.learning.names import distinct_name, shortened
from tfsh.display.learning.rules import Move, Speller
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.walks import ancestors
from tfsh.library.gradient_routes import between, passes
from tfsh.ops.core.sources import PLACEHOLDER
from tfsh.ops.input.iterators import GET_NEXT
from tfsh.ops.nn.biases import BIAS_ADD
from tfsh.runtime.feeds import feed_key
from tfsh.runtime.fetches import flatten
from tfsh.runtime.session import Session

_MOST_STEPS = 16  # With more, the story is told in larger steps.
_MOST_NODES_OF_AN_OPEN_CALL = 3
_MOST_TERMS = 3


class Row(NamedTuple):
    tensor: Tensor
    name: str
    value: Measure | None  # None for a gradient that does not arrive
    formula: str = ""
    numbers: str = ""  # the formula with each scalar's value in place of its name
    remark: str = ""
    is_variable: bool = False


class Story(NamedTuple):
    forward: list[Row]
    backward: list[Row]
    ops: Sequence[Operation]  # all that the loss needs


def tell(session: Session, loss: Tensor, feeds: Any, in_full: bool = False) -> Story:
    graph = session.graph
    graph.name_nodes()
    fed = {feed_key(graph, each) for each in flatten(tuple(feeds or ()))}
    ops = ancestors([loss.op], fed)
    read = dict.fromkeys([*(x for op in ops for x in op.inputs), loss])
    givens = [x for x in read if x in fed or _is_given(x)]
    sources = _sources(givens)
    stops = [x for x in givens if x in fed and x.op.inputs]
    way = [op for op in between([loss], sources, {x.op for x in stops}) if not op.kind.measures]
    layers = find_layers(ops)
    steps = _steps([y for op in way for y in op.outputs if y in read and y not in givens], ops, layers, loss, in_full)
    shown = {*givens, *steps}
    # An op with no rule would make `gradients` fail. Here it is a place where the gradient is cut.
    stops += [op.outputs[0] for op in way if op.op_def.gradient is None and op.outputs]
    xs = [x for x in (*sources, *steps) if x.dtype.is_floating]
    bends = {op.outputs[0] for layer in layers for op in layer.activations}
    values, slopes = run_both_ways(session, loss, feeds, shown | bends | {loss}, xs, stops)
    moves = [Move(y, shown) for y in steps if y in values]
    teller = _Teller(loss, moves, values, slopes)
    forward_remarks, remarks = remarks_on(loss, moves, layers, values, slopes)
    order = dict.fromkeys([x for move in moves for x in (*move.operands, move.result)] + [loss])
    # A variable's value gets a row only where some formula names it.
    named = {x for move in moves for x in move.operands if move.op or not x.variable} | {loss, *steps, *forward_remarks}
    forward = [teller.forward(x, forward_remarks.get(x, "")) for x in order if x in values and x in named]
    wanted = set(xs)
    return Story(forward, [teller.backward(x, remarks.get(x, "")) for x in reversed(order) if x in wanted], ops)


def _is_given(x: Tensor) -> bool:
    if x.variable:
        return x is x.variable.ref
    is_input = x.op.kind in (PLACEHOLDER, GET_NEXT) or (x.op.op_def.role == "constant" and x.alias)
    return bool(is_input) and x.op.flow is None


def _sources(givens: list[Tensor]) -> list[Tensor]:
    """The gradient goes back to the trainable variables, or where there are none to the inputs."""
    floats = [x for x in givens if x.dtype.is_floating]
    return [x for x in floats if x.variable and x.variable.trainable] or floats


def _steps(
    tensors: list[Tensor], ops: Sequence[Operation], layers: list[ModelLayer], loss: Tensor, in_full: bool
) -> list[Tensor]:
    """The tensors that get a row: as many as fit, from single nodes down to whole layers."""
    needed = set(ops)
    tensors = [y for y in tensors if y is loss or (y.op.flow is None and not y.variable)]
    by_call: dict[object, list[Operation]] = defaultdict(list)
    for y in tensors:
        if y.op.kind not in REARRANGING:
            by_call[y.op.call].append(y.op)

    def is_result(y: Tensor) -> bool:
        users = (user for user in y.users if user in needed and not user.kind.measures)
        return y is loss or y.op.call is None or any(user.call is not y.op.call for user in users)

    def is_plain(y: Tensor) -> bool:
        """Whether it stands in a short call whose every node has a formula, as in a dense layer."""
        inside = by_call[y.op.call]
        is_short = 1 < len(inside) <= _MOST_NODES_OF_AN_OPEN_CALL
        return is_short and y.op in inside and all(op.op_def.derivative for op in inside)

    def is_fork(y: Tensor) -> bool:
        return len({user.call for user in y.users if user in needed and not user.kind.measures}) > 1

    results = [y for y in tensors if is_result(y)]
    outputs = {loss, *(layer.output for layer in layers)}
    cuts = {y for y in results if not any(passes(y.op, at) for at in range(len(y.op.inputs)))}
    choices = [[y for y in tensors if is_result(y) or is_plain(y)], results]
    largest = [y for y in results if y in outputs or y in cuts or y.alias or is_fork(y)] if len(layers) > 1 else results
    return next((each for each in choices if in_full or len(each) <= _MOST_STEPS), largest)


class _Teller:
    def __init__(
        self, loss: Tensor, moves: list[Move], values: dict[Tensor, Measure], slopes: dict[Tensor, Measure]
    ) -> None:
        self.loss = loss
        self.values = values
        self.slopes = slopes
        tensors = list(dict.fromkeys([loss, *values, *(x for move in moves for x in move.operands)]))
        self.names = dict(zip(tensors, shortened([distinct_name(x) for x in tensors]), strict=True))
        self.made_by = {move.result: move for move in moves}
        self.used_by: dict[Tensor, list[Move]] = defaultdict(list)
        for move in reversed(moves):
            for x in move.operands:
                self.used_by[x].append(move)

    def _name(self, x: Tensor) -> str:
        return self.names.get(x) or distinct_name(x)

    def forward(self, x: Tensor, remark: str) -> Row:
        formula = self.made_by[x].formula(self._name) if x in self.made_by else ""
        return Row(x, self._name(x), self.values[x], formula, "", remark, x.variable is not None)

    def backward(self, x: Tensor, remark: str) -> Row:
        """What each use passes back adds up."""
        slope = self.slopes.get(x)
        row = Row(x, f"d {self._name(self.loss)} / d {self._name(x)}", slope, "", "", remark, x.variable is not None)
        moves = [move for move in self.used_by[x] if move.result in self.slopes and move.carries(x)] if slope else []
        rules = [self._rule(move, x, self._name) for move in moves[:_MOST_TERMS]]
        if len(moves) > _MOST_TERMS or (len(moves) > 1 and not all(rules)):
            return row._replace(formula=f"the sum over {len(moves)} uses")
        if not any(rules):
            return row._replace(formula=f"through {moves[0].title}" if moves and moves[0].title else "")
        formula, numbers = " + ".join(rules), " + ".join(self._rule(move, x, self._number) for move in moves)
        is_scalar = all(self._is_scalar(each) for move in moves for each in (move.result, *move.operands))
        return row._replace(formula=f"= {formula}", numbers=f"= {numbers}" if is_scalar and numbers != formula else "")

    def _is_scalar(self, x: Tensor) -> bool:
        return x in self.values and not self.values[x].shape

    def _number(self, x: Tensor) -> str:
        return _scalar(self.values[x]) if self._is_scalar(x) else self._name(x)

    def _rule(self, move: Move, x: Tensor, spell: Speller) -> str:
        arriving = self.slopes[move.result]
        grad = f"d({self._name(move.result)})" if arriving.shape else _scalar(arriving)
        own, result = (math.prod(self.values[each].shape) if each in self.values else 1 for each in (x, move.result))
        rules = move.rules(x, grad, spell, own // max(result, 1))
        was_repeated = move.op and (move.op.op_def.elementwise or move.op.kind is BIAS_ADD) and own < result
        return " + ".join(f"sum({rule.removesuffix(' * 1')})" if was_repeated else rule for rule in rules)


def _scalar(value: Measure) -> str:
    text = brief_value(value.small, 12)
    return f"({text})" if text.startswith("-") else text
