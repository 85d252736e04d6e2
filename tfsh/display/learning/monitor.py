"""Hears every run, and samples those that train. `context.monitor` holds it while it is switched on."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from tfsh.advice.running.plans import Watch
from tfsh.display.brief import shell_name
from tfsh.display.learning.layers import ModelLayer, find_layers, forward_ops, weights_behind
from tfsh.display.learning.names import distinct_name
from tfsh.display.learning.probe import Probe
from tfsh.display.learning.symptoms import cut_by
from tfsh.display.learning.training import LayerFacts, Training
from tfsh.display.learning.verdicts import Report, report_on
from tfsh.display.view import escape
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.library.gradient_routes import Route
from tfsh.library.gradients import blocker
from tfsh.runtime.observer import Listener, Observer
from tfsh.runtime.session import Session
from tfsh.runtime.steps import Plan

_MOST_TRAININGS = 4
_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.2

# What makes runs one training, whatever else they fetch: the loss, and the variables that they change.
_Key = tuple[Tensor | None, frozenset[Variable]]


class _Kind:
    """What is known of one plan."""

    def __init__(self, plan: Plan) -> None:
        watch = Watch(plan)
        self.restarted = set(watch.initialized)
        self.probe: Probe | None = None
        self.training: Training | None = None
        if watch.follows_gradients:
            loss = _loss_of(plan)
            ops = forward_ops([loss.op] if loss is not None else watch.trained.values(), plan.feeds)
            self.key: _Key = loss, frozenset(watch.trained)
            self.probe = Probe(plan, loss, _layers(ops, list(watch.trained)), watch.trained)


class _Notes:
    """What one monitor knows of a graph's sessions. The graph holds it, so that the monitor keeps no graph alive."""

    def __init__(self) -> None:
        self.monitor: Monitor | None = None
        self.kinds: WeakKeyDictionary[Plan, _Kind] = WeakKeyDictionary()
        self.trainings: WeakKeyDictionary[Session, dict[_Key, Training]] = WeakKeyDictionary()


class Monitor(Listener):
    """`show_live` is called with the reports now and then, while training goes on."""

    def __init__(self, show_live: Callable[[list[Report]], None] | None = None) -> None:
        self._trainings: deque[Training] = deque(maxlen=_MOST_TRAININGS)
        self._show_live = show_live
        self._thread = threading.get_ident()
        self._under_way: tuple[Plan, Training, Probe | None] | None = None
        self._redraw = 0.0

    def reports(self) -> list[Report]:
        return [report_on(each) for each in self._trainings if each.samples]

    def before_run(self, session: Session, plan: Plan, given: Sequence[Any]) -> Observer | None:
        if threading.get_ident() != self._thread:  # Samples that overlap would mix.
            return None
        notes = session.graph.store(_Notes)
        if notes.monitor is not self:
            notes.monitor, notes.kinds, notes.trainings = self, WeakKeyDictionary(), WeakKeyDictionary()
        kind = notes.kinds.get(plan) or notes.kinds.setdefault(plan, _Kind(plan))
        self._under_way = None
        if kind.probe is None:
            for (_, variables), each in notes.trainings.get(session, {}).items() if kind.restarted else ():
                each.is_over |= variables <= kind.restarted
            return None
        training = kind.training
        if training is None or training.is_over:
            known = notes.trainings.setdefault(session, {})
            if kind.key not in known or known[kind.key].is_over:
                known[kind.key] = self._begin(plan, kind.probe)
            training = kind.training = known[kind.key]
        probe = kind.probe if training.steps + 1 >= training.due else None
        self._under_way = plan, training, probe
        if probe:
            probe.begin(session)
        return probe

    def after_run(self, session: Session, plan: Plan, values: Sequence[Any]) -> None:
        if self._under_way is None or self._under_way[0] is not plan or threading.get_ident() != self._thread:
            return
        (_, training, probe), self._under_way = self._under_way, None
        training.steps += 1
        if probe:
            training.add(*probe.finish(session))
        if self._show_live:
            now = time.monotonic()
            if training.steps == 1:
                self._redraw = now + _QUIET_SECONDS
            elif now >= self._redraw:
                self._redraw = now + _REDRAW_SECONDS
                self._show_live([report_on(each) for each in self._trainings if each.samples and not each.is_over])

    def _begin(self, plan: Plan, probe: Probe) -> Training:
        loss = probe.loss
        ops = [*plan.targets, *(each for each, _ in plan.fetches if isinstance(each, Operation))]
        name = (shell_name(ops[0]) or escape(ops[0].name)) if ops else "training"
        cuts = _cuts(loss, probe)
        facts = [LayerFacts(layer.name, _bend(layer), cuts.get(layer, "")) for layer in probe.layers]
        self._trainings.append(Training(name, "loss" if loss is None else distinct_name(loss), facts))
        return self._trainings[-1]


def _loss_of(plan: Plan) -> Tensor | None:
    """What the newest gradient is of. For a step written without `gradients`, a scalar that the run fetches."""
    if gradients := [op for op in plan.operations if op.derivative]:
        newest = max(gradients, key=lambda op: op.id).derivative
        return newest.ys[0] if newest else None
    scalars = (each for each, _ in plan.fetches if isinstance(each, Tensor) and each.shape.ndims == 0)
    return next((each for each in scalars if each.dtype.is_floating and not each.dtype.is_ref), None)


def _layers(ops: list[Operation], trained: list[Variable]) -> list[ModelLayer]:
    """A variable that stands in no layer, as in `square(w - 3)`, is a row of its own."""
    needed = set(weights_behind(ops).values())
    layers = [layer for layer in find_layers(ops) if any(each.trainable for each in layer.variables)]
    placed = {each for layer in layers for each in layer.variables}
    for variable in trained:
        if variable not in placed and variable in needed:
            layers.append(ModelLayer())
            layers[-1].name, layers[-1].variables = distinct_name(variable.ref), [variable]
    return layers


def _bend(layer: ModelLayer) -> str:
    return next((op.type.lower() + "s" for op in layer.activations), "units")


def _cuts(loss: Tensor | None, probe: Probe) -> dict[ModelLayer, str]:
    """The last layer that no gradient can reach. One that `var_list` leaves out has nothing in its way."""
    left = [each for layer in probe.layers for each in layer.variables if each.trainable and each not in probe.trained]
    if loss is None or not left:
        return {}
    reached = Route([loss], [each.ref for each in left], set(), None).wanted
    left = [each for each in left if each.ref not in reached]
    op = blocker(loss, left) if left else None
    layers = [layer for layer in probe.layers if not set(left).isdisjoint(layer.variables)]
    return {layers[-1]: "the gradient is cut: " + cut_by(op, left)} if op else {}
