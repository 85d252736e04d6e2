"""Follows one session's variables from `init` through training, and applies the rules that need a run's results."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfsh.advice.clues import forward_node, is_optimizer, listing
from tfsh.advice.running import training
from tfsh.advice.running.plans import Outcome, Watch
from tfsh.errors import Diagnostic, Span
from tfsh.graph.cell import Cell
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.runtime.feeds import feeder
from tfsh.runtime.session import Session

Faults = Mapping[Operation, Sequence[Any]]

# Fewer single steps from a fresh start than this are a comparison of settings.
_RESTARTS = 10
_LARGE_TABLE = 1 << 20  # elements
_MOST_SEARCHES = 3


class _Wipe(NamedTuple):
    """An `init` after training. It is a mistake unless training, `restore` or an assignment follows."""

    left: dict[Variable, tuple[Cell, Any]]  # what it left in each trained variable
    init: Span | None
    train: Span | None
    has_reason: bool  # it also started new variables, follows a new optimizer, or is part of a loop
    reads: list[Span | None]


class SessionHistory:
    """What one session's variables have been through. It does not hold the session, which may be dropped."""

    def __init__(self) -> None:
        self._trainers: dict[Watch, int] = {}  # the plans that have trained since `init`, and their runs before that
        self._trainer: Watch | None = None  # the latest
        self._steps = 0  # grows with training
        self._curves: dict[Tensor, training.LossCurve] = {}
        self._started: set[Variable] = set()
        self._restarts = 0
        self.is_ruined = False  # a nan or a divergence has been reported, and all that follows is its echo
        self.wipe: _Wipe | None = None

    def after_run(self, session: Session, watch: Watch, in_loop: Callable[[], bool]) -> Diagnostic | None:
        if watch.initialized:
            return self._after_init(session, watch, in_loop())
        if watch.saves:
            self.saved()
        if watch.trained:
            self._trainers.setdefault(watch, watch.runs - 1)
            self._trainer = watch
            self._steps += 1
        elif self.wipe and not self.wipe.reads and any(each.op in watch.ops for each in self.wipe.left):
            self.wipe.reads.append(watch.site)
        return None

    def _after_init(self, session: Session, watch: Watch, in_loop: bool) -> Diagnostic | None:
        started = set(watch.initialized)
        has_reason = in_loop or not started <= self._started
        self._started |= started
        self.is_ruined, was_ruined = False, self.is_ruined
        undone = [each for each in self._trainers if not started.isdisjoint(each.trained)]
        if not undone:
            return None
        steps = sum(each.runs - self._trainers.pop(each) for each in undone)
        for each in undone:
            each.look_next_time()
        self._curves = {}
        learners = [each for each in undone if each.follows_gradients]
        if was_ruined or not learners:
            return None
        variables = list({variable: None for each in learners for variable in each.trained if variable in started})
        has_reason = has_reason or any(self._has_new_step(variable, learners) for variable in variables)
        cells = {variable: session.cell(variable.op) for variable in variables}
        left = {variable: (cell, cell.value) for variable, cell in cells.items()}
        self.wipe = _Wipe(left, watch.site, learners[-1].site, has_reason, [])
        # One step from the same start with each of many rates is a comparison of them.
        compares = any(training.has_fed_rate(op, each.fed) for each in learners for op in each.trained.values())
        self._restarts = self._restarts + 1 if steps == 1 and in_loop and not compares else 0
        if self._restarts == _RESTARTS:
            return training.init_in_training_loop(variables, watch.site, learners[-1].site)
        return None

    @staticmethod
    def _has_new_step(variable: Variable, learners: Sequence[Watch]) -> bool:
        """Whoever builds another optimizer and then types `init` is trying another learning rate."""
        latest = max(each.trained[variable].id for each in learners if variable in each.trained)
        return any(is_optimizer(op) and op.id > latest for op in variable.ref.users)

    def saved(self) -> None:
        """The trained values are in a file, so an `init` loses nothing."""
        for each in self._trainers:
            each.look_next_time()
        self._trainers, self._curves = {}, {}

    def settle_wipe(self) -> Diagnostic | None:
        wipe = self.wipe
        if wipe is None or (wipe.has_reason and not wipe.reads):
            return None
        self.wipe = None
        lost = [variable for variable, (cell, value) in wipe.left.items() if cell.value is value]
        if len(lost) < len(wipe.left):
            return None
        return training.init_wipes_training(lost, wipe.init, wipe.train, next(iter(wipe.reads), None))

    def divergence(
        self, watch: Watch, given: Mapping[Tensor, Any], results: Mapping[Tensor, Any], losses: training.Objectives
    ) -> Diagnostic | None:
        if self._trainer is None or self.is_ruined:
            return None
        for tensor, value in results.items():
            if not value.ndim and math.isfinite(value) and losses.should_fall(tensor):
                curve = self._curves.get(tensor)
                if curve is None:
                    self._curves[tensor] = training.LossCurve(float(value), self._steps, given)
                elif curve.step < self._steps and curve.diverges(float(value), self._steps, given):
                    return self._diverged(
                        f"{tensor.label} has grown from {curve.first:.3g} to {value:.3g}", tensor.op, watch
                    )
        return None

    def _diverged(self, evidence: str, subject: Operation, watch: Watch) -> Diagnostic:
        assert self._trainer is not None
        self.is_ruined = True
        update = next(iter(self._trainer.trained.values()))
        return training.diverging_loss(evidence, update, subject, [self._trainer.site, watch.site])

    def spoiled(
        self, session: Session, watch: Watch, given: Mapping[Tensor, Any], results: Mapping[Tensor, Any], faults: Faults
    ) -> Diagnostic | None:
        """A fault matters only once it reaches a result or a variable: a mask or a guard may stop it on the way."""
        if self.is_ruined or (watch.searches >= _MOST_SEARCHES and faults.keys() <= watch.harmless):
            return None
        fetched = [Outcome(tensor, tensor.op, value) for tensor, value in results.items() if not _is_finite(value)]
        # A nan soon reaches every variable, so with no other sign of one the smallest will do.
        updates = watch.float_updates if faults or fetched else filter(_is_cheap, watch.float_updates[:1])
        spoiled = (op for op in updates if _is_spoiled(session, watch.updates[op].op))
        stored = [Outcome(watch.updates[op], op, session.value_of(watch.updates[op].op)) for op in spoiled]
        stored = [each for each in stored if not _is_finite(each.value)]  # The host's own look has the last word.
        watch.searches += bool(fetched or stored)
        for outcome in [*fetched[:_MOST_SEARCHES], *stored[:_MOST_SEARCHES]]:
            if found := self._explained(session, watch, given, faults, outcome):
                self.is_ruined |= bool(stored and watch.trained)
                return found
        return None

    def _explained(
        self, session: Session, watch: Watch, given: Mapping[Tensor, Any], faults: Faults, outcome: Outcome
    ) -> Diagnostic | None:
        from tfsh.advice.running import nans

        noticed = nans.origin_among(faults, outcome.op, watch.fed)
        origin = noticed or nans.search(watch, _starting_values(session, watch, given), outcome)
        if not isinstance(origin, nans.Origin):
            return origin
        if self._trainer and self._trainer.follows_gradients and self._steps > 1 and origin.is_overflow:
            evidence = f"{listing(list(self._trainer.trained))} grew until the numbers overflowed"
            return self._diverged(evidence, forward_node(origin.op) or origin.op, watch)
        return nans.first_nan(origin, outcome.result, outcome.value, watch.site)


def _is_cheap(update: Operation) -> bool:
    """Whether a look at its variable costs little beside the update, which may have touched a few rows of many."""
    return "Tindices" not in update.attrs or (update.outputs[0].shape.num_elements() or 0) < _LARGE_TABLE


def _is_spoiled(session: Session, op: Operation) -> bool:
    """Whether a variable holds a nan or an inf."""
    cell = session.cells.get(op)
    return bool(cell and cell.initialized and not session.device_of(op).is_finite(cell.value))


def _is_finite(value: Any) -> bool:
    return bool(np.isfinite(value).all()) if value.ndim else math.isfinite(value)


def _starting_values(session: Session, watch: Watch, given: Mapping[Tensor, Any]) -> dict[Tensor, Any]:
    """The feeds, and the variables that the run has left as they were."""
    changed = {variable.op for variable in watch.updates.values()}
    kept = [op for op in watch.ops if op.op_def.role == "variable" and op not in changed]
    values = {op.outputs[0]: value for op in kept if (value := session.value_of(op)) is not None}
    with np.errstate(all="ignore"):
        return values | {tensor: feeder(tensor)(value) for tensor, value in given.items()}
