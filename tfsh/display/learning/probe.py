"""Take one sample of a training run: its loss, and each layer's gradient, update and idle units.

It only looks on. What the run has no need to compute, as is often so of the loss itself, is worked out afterwards.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfsh.advice.running.replay import values_from
from tfsh.display.learning.layers import ModelLayer
from tfsh.display.learning.symptoms import FLATTENING, RELUS, by_unit, saturated_share, sum_of_squares
from tfsh.graph.nodes import Operation, Tensor, Variable, variables_among
from tfsh.graph.opdef import Array
from tfsh.graph.walks import ancestors
from tfsh.runtime.observer import UNSET, Observer
from tfsh.runtime.session import Session
from tfsh.runtime.steps import DEAD, Cluster, Loop, Plan, Step

_MOST_BENDS = 8  # of one layer; an unrolled cell has hundreds


class Reading(NamedTuple):
    """Of one layer in one run. Each is None where there is nothing to measure."""

    gradient: float | None  # the typical size of an element
    weight: float
    update: float | None  # the size of the change, over that of the weights
    saturated: float | None
    active: Any  # for each relu unit, whether it was ever on
    places: int  # how often each unit was applied


class Probe(Observer):
    """Knows where the runs of one plan have the values of a sample."""

    wants_clusters = True  # Compiled steps must stay compiled, or they might round in another way.

    def __init__(
        self, plan: Plan, loss: Tensor | None, layers: list[ModelLayer], updates: dict[Variable, Operation]
    ) -> None:
        self.loss = loss
        self.layers = layers
        self.trained = set(updates)
        self.slopes = _gradients_in(plan, updates, set(ancestors([] if loss is None else [loss.op])))
        self.bends = [_bends(layer) for layer in layers]
        wanted = {*self.slopes.values(), *(y for bends in self.bends for y in bends)} | (
            {loss} if loss is not None else set()
        )
        seen = {*plan.feeds, *(y for step in _outer_steps(plan.steps) for y in step.op.outputs)}
        seen |= {variable.ref for variable in variables_among(plan.operations)}
        self._rest = ancestors((y.op for y in wanted - seen if y.op.flow is None), seen)
        self._wanted = wanted | {x for op in self._rest for x in op.inputs}
        self._values: dict[Tensor, Any] = {}
        self._before: dict[Variable, Any] = {}

    def begin(self, session: Session) -> None:
        """While the old values are held here, an update writes its result into a copy."""
        self._before = {each: session.value_of(each.op) for layer in self.layers for each in layer.variables}
        self._values = {x: session.value_of(x.op) for x in self._wanted if x.op.op_def.role == "variable"}

    def start(self, plan: Plan, fed: Mapping[Tensor, Array]) -> None:
        self._values.update((x, value) for x, value in fed.items() if x in self._wanted)

    def after(self, step: Step, outputs: Sequence[Array], ran: bool) -> None:
        if step.kind == "op" and not self._wanted.isdisjoint(step.op.outputs):
            for y, place, value in zip(step.op.outputs, step.outputs, outputs, strict=True):
                if value is not DEAD and value is not UNSET and (y.op.flow is not None or y not in self._values):
                    self._values[y] = place.device.fetch(value)

    def finish(self, session: Session) -> tuple[float | None, list[Reading]]:
        values = values_from(self._rest, {x: value for x, value in self._values.items() if value is not None})
        before, self._before, self._values = self._before, {}, {}
        with np.errstate(all="ignore"):
            loss = float(np.mean(values[self.loss])) if self.loss in values and np.size(values[self.loss]) else None
            pairs = zip(self.layers, self.bends, strict=True)
            return loss, [self._read(layer, bends, values, before, session) for layer, bends in pairs]

    def _read(
        self,
        layer: ModelLayer,
        bends: list[Tensor],
        values: dict[Tensor, Any],
        before: dict[Variable, Any],
        session: Session,
    ) -> Reading:
        after = {each: session.value_of(each.op) for each in layer.variables if each in self.trained}
        trained = [each for each in after if before[each] is not None and before[each].shape == after[each].shape]
        count = sum(np.size(before[each]) for each in trained) or 1
        slopes = [sum_of_squares(values[dx]) for each in trained if (dx := self.slopes.get(each)) in values]
        weight = sum(sum_of_squares(before[each]) for each in trained)
        change = sum(sum_of_squares(after[each] - before[each]) for each in trained)
        # Weights that start at zero have no size to compare with.
        update = (math.sqrt(change / weight) if weight else None) if trained else None
        found = [(y.op.kind, values[y]) for y in bends if np.size(values.get(y, ()))]
        flat = [saturated_share(kind, value) for kind, value in found if kind in FLATTENING]
        relus = [by_unit(value) for kind, value in found if kind in RELUS]
        relus = [each for each in relus if each.shape[1] == relus[0].shape[1]]
        active = np.any([each.max(axis=0) != 0 for each in relus], axis=0) if relus else None
        gradient = math.sqrt(sum(slopes) / count) if slopes else None
        saturated = sum(flat) / len(flat) if flat else None
        return Reading(gradient, math.sqrt(weight / count), update, saturated, active, sum(map(len, relus)))


def _outer_steps(steps: Sequence[Step]) -> list[Step]:
    """The nodes' steps that an observer sees one by one, with the Exits that give a loop's results."""
    flat = [inner for step in steps for inner in (step.exit if isinstance(step, Loop) else [step])]
    return [step for step in flat if step.kind == "op" and not isinstance(step, Cluster)]


def _bends(layer: ModelLayer) -> list[Tensor]:
    return [op.outputs[0] for op in layer.activations if op.kind in (*RELUS, *FLATTENING)][-_MOST_BENDS:]


def _gradients_in(plan: Plan, updates: dict[Variable, Operation], forward: set[Operation]) -> dict[Variable, Tensor]:
    """Each variable's gradient, before any clipping. Of a sparse one, this is its rows."""
    found: dict[Variable, Tensor] = {}
    for variable, op in updates.items():
        for argument, given in zip(op.op_def.input_arguments(op.attrs), op.inputs, strict=True):
            if argument.name in ("grad", "delta"):
                found[variable] = given
    slopes: dict[Tensor | Variable, Tensor] = {}
    for op in sorted(plan.operations, key=lambda op: op.id):
        x = op.derivative.tensor if op.derivative and op.flow is None else None
        if x is not None and len(op.outputs) == 1 and op.outputs[0].dtype.is_floating:
            slopes[x.variable or x] = op.outputs[0]
    for variable in updates:
        # With no node of its own, it has the gradient of what is made from it, as a lookup's table has.
        x = variable.read if variable not in found else None
        while x is not None and (x.variable or x) not in slopes:
            users = (op for op in x.users if op in forward and op.flow is None and op.outputs)
            x = next((op.outputs[0] for op in users if op.outputs[0].dtype.is_floating), None)
        if (slope := slopes.get(variable if x is None else x.variable or x)) is not None:
            found[variable] = slope
    return found
