"""Where in one run a gradient is cut, dies, shrinks away or explodes. Each fault is told once, where it begins."""

from __future__ import annotations

import math
from collections.abc import Iterator

from tfsh.display.learning.backward_run import Measure
from tfsh.display.learning.layers import ModelLayer
from tfsh.display.learning.names import distinct_name
from tfsh.display.learning.rules import Move
from tfsh.display.learning.symptoms import FLATTENING, NEARLY_ALL, RELUS, STEEP, cut_by, times
from tfsh.graph.nodes import Tensor
from tfsh.library.gradients import blocker

Measures = dict[Tensor, Measure]
Remarks = dict[Tensor, str]


def remarks_on(
    loss: Tensor, moves: list[Move], layers: list[ModelLayer], values: Measures, slopes: Measures
) -> tuple[Remarks, Remarks]:
    """The remarks for the rows that go forward, and for those that go backward."""
    spoiled = [x for move in moves for x in (*move.operands, move.result) if _is_spoiled(values.get(x))]
    forward = {x: f"the first value that holds {values[x].size}" for x in spoiled[:1]}
    backward = dict(_cuts(loss, moves, values, slopes))
    for find in (
        _exploding(moves, slopes),
        _dying(moves, layers, values, slopes),
        _drifting(layers, slopes),
        _compounding(layers, slopes),
    ):
        if found := dict(find):
            return forward, {**found, **backward}
    return forward, backward


def _is_spoiled(value: Measure | None) -> bool:
    return value is not None and not math.isfinite(value.size)


def _cuts(loss: Tensor, moves: list[Move], values: Measures, slopes: Measures) -> Iterator[tuple[Tensor, str]]:
    """A `stop_gradient` is worth a word only if it leaves some variable with no gradient at all."""
    operands = dict.fromkeys(x for move in moves for x in move.operands)
    left = [x.variable for x in operands if x.variable and x.variable.trainable and x not in slopes]
    left = [variable for variable in left if variable.dtype.is_floating]
    if left and (op := blocker(loss, left)):
        near = [x for move in moves if op in move.ops for x in move.operands if x.dtype.is_floating and x not in slopes]
        yield (near or [left[-1].ref])[0], "cut: " + cut_by(op, left)


def _exploding(moves: list[Move], slopes: Measures) -> Iterator[tuple[Tensor, str]]:
    for move in reversed(moves):
        for x in move.operands:
            if _is_spoiled(slopes.get(x)):
                yield x, f"explodes: the first gradient that holds {slopes[x].size}"
                return


def _dying(
    moves: list[Move], layers: list[ModelLayer], values: Measures, slopes: Measures
) -> Iterator[tuple[Tensor, str]]:
    hidden = {op for layer in layers[:-1] for op in layer.activations}
    for move in reversed(moves):
        arriving, onward = slopes.get(move.result), [x for x in move.operands if x in slopes]
        if not arriving or not arriving.size or not onward:
            continue
        is_zero = not any(slopes[x].size for x in onward)
        for op in move.ops:
            value = values.get(op.outputs[0]) if op.kind in (*RELUS, *FLATTENING) else None
            if value and value.idle >= NEARLY_ALL and (is_zero or op in hidden):
                state = "off" if op.kind in RELUS else "saturated"
                units = f"{value.idle:.0%} of the {op.type.lower()}s of {distinct_name(op.outputs[0])} are"
                text = f"{units if value.shape else f'the {op.type.lower()} is'} {state} for this input"
                yield onward[0], f"dies: {text}, so {'nothing' if is_zero else 'little'} gets back"
                return
        # At a loss's lowest point all gradients are zero, which is no fault. Then no variable has one.
        if is_zero and any(x.variable and slope.size for x, slope in slopes.items()) and not onward[0].variable:
            yield onward[0], "dies: the local rule gives zero everywhere, so nothing gets back"
            return
        for x in onward:
            if not slopes[x].size and not x.variable and any(_is_zero_weight(w, values) for w in move.operands):
                yield x, "dies: it is multiplied by weights that are all zero"
                return


def _is_zero_weight(x: Tensor, values: Measures) -> bool:
    return x.variable is not None and x in values and len(values[x].shape) > 1 and not values[x].size


def _drifting(layers: list[ModelLayer], slopes: Measures) -> Iterator[tuple[Tensor, str]]:
    """Each layer multiplies the gradient by a little, and many of them by a lot."""
    sizes = [(layer, slopes[layer.output].size) for layer in layers if layer.variables and layer.output in slopes]
    if len(sizes) < 3 or not sizes[0][1] or not sizes[-1][1]:
        return
    (first, early), (last, late) = sizes[0], sizes[-1]
    # A wide layer shares the gradient among more elements, so the totals are compared.
    ratio = early / late * math.sqrt(math.prod(slopes[first.output].shape) / math.prod(slopes[last.output].shape))
    if not 1 / STEEP < ratio < STEEP:
        word, change = (
            ("vanishes", f"{times(1 / ratio)} smaller") if ratio < 1 else ("explodes", f"{times(ratio)} larger")
        )
        yield first.output, f"{word}: {change} than at {last.name}, after going back through {len(sizes) - 1} layers"


def _compounding(layers: list[ModelLayer], slopes: Measures) -> Iterator[tuple[Tensor, str]]:
    """An unrolled cell multiplies by the same weights at each step. That it forgets is usual, and gets no remark."""
    for layer in layers:
        steps = [y for op in layer.activations if (y := op.outputs[0]) in slopes]
        if len(steps) > 2 and slopes[steps[0]].size > STEEP * slopes[steps[-1]].size > 0:
            ratio = slopes[steps[0]].size / slopes[steps[-1]].size
            yield steps[0], f"explodes: {times(ratio)} larger, after going back through {len(steps) - 1} steps"
