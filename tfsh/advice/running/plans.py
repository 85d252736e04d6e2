"""Decides which runs of a plan to look at, and applies the rules that need a plan or its feeds.

A plan's first runs are all looked at, and later ones more and more rarely, so that a long loop pays almost nothing.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfsh.advice.building import broadcasts
from tfsh.advice.clues import forward_node, is_optimizer, is_update, updated_variable
from tfsh.advice.running import dropout, feeds, training
from tfsh.errors import Diagnostic, Span
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.shapes import Shape
from tfsh.graph.walks import ancestors
from tfsh.ops.arrays.ranges import ONE_HOT
from tfsh.ops.input.iterators import GET_NEXT
from tfsh.ops.input.queues import DEQUEUE, DEQUEUE_MANY, DEQUEUE_UP_TO
from tfsh.ops.state.saving import RESTORE, SAVE
from tfsh.ops.state.storage import ASSIGN_SUB
from tfsh.runtime.steps import Plan

_LONGEST_GAP = 255
_MOST_SHAPES = 4
_TAKING = (GET_NEXT, DEQUEUE, DEQUEUE_MANY, DEQUEUE_UP_TO)


class Outcome(NamedTuple):
    """A value that a run has given or stored, and the node that made it."""

    result: Tensor | Variable
    op: Operation
    value: Any


class Watch:
    """What is known of one plan."""

    def __init__(self, plan: Plan) -> None:
        self.skip = 0  # how many runs may pass before the next look
        self.site: Span | None = None  # of the latest run
        self.sites: set[Span | None] = set()
        self.harmless: set[Operation] = set()  # nodes whose floating-point faults have spoiled no result
        self.searches = 0  # for the source of a nan
        self.ops = plan.operations
        self.fed = plan.feeds.keys()
        self.fetches = [fetch for fetch, _ in plan.fetches]
        self.storages = [op for op in self.ops if op.op_def.role == "variable"]
        self.masks = list(dropout.masks_among(self.ops))
        self.batches = dropout.FedBatches()
        self.updates = {op: each for op in self.ops if is_update(op) and (each := updated_variable(op))}
        self.initialized = [variable for op, variable in self.updates.items() if op is variable.initializer]
        self.changed = [variable for op, variable in self.updates.items() if op is not variable.initializer]
        self.trained = self._trained() if self.changed else {}
        self.saves = [op for op in self.ops if op.kind is SAVE]
        self.restores = any(op.kind is RESTORE for op in self.ops)
        self._one_hots = [op for op in self.ops if op.kind is ONE_HOT] if self.fed else []
        self._counted = 0
        self._shapes: set[tuple[Any, ...]] = set()

    def _trained(self) -> dict[Variable, Operation]:
        """The weights that an optimizer changes, or that a step written by hand computes from their own values."""
        read = {tensor for op in self.ops for tensor in op.inputs}
        return {
            variable: op
            for op, variable in self.updates.items()
            if is_optimizer(op)
            or (
                variable.trainable
                and variable.dtype.is_floating
                and variable.read in read
                and op is not variable.initializer
            )
        }

    @functools.cached_property
    def follows_gradients(self) -> bool:
        return bool(self.trained) and any(
            is_optimizer(op) or op.is_gradient or op.kind is ASSIGN_SUB for op in self.ops
        )

    @functools.cached_property
    def float_updates(self) -> list[Operation]:
        """The smallest variable's first, and an optimizer's own variables last."""
        floats = [op for op, variable in self.updates.items() if variable.dtype.is_floating]
        return sorted(
            floats, key=lambda op: (self.updates[op] not in self.trained, op.outputs[0].shape.num_elements() or 0)
        )

    @functools.cached_property
    def parts_taken(self) -> dict[Operation, list[Tensor]]:
        """For each node that takes an element of several parts from a dataset or a queue, the parts that are used."""
        takers = [op for op in self.ops if len(op.outputs) > 1 and op.kind in _TAKING]
        used = {*self.fetches, *(tensor for op in self.ops for tensor in op.inputs)} if takers else set()
        return {op: [part for part in op.outputs if part in used] for op in takers}

    @property
    def runs(self) -> int:
        return self._counted - self.skip

    def is_due(self, site: Span | None) -> bool:
        """Counts a run, and says whether to look at it. The first run from each place is always looked at."""
        self.site = site
        if self.skip and site in self.sites:
            self.skip -= 1
            return False
        self.sites.add(site)
        runs = self.runs + 1
        self.skip = 0 if self.initialized else min(runs // 8, _LONGEST_GAP)
        self._counted = runs + self.skip
        return True

    def look_next_time(self) -> None:
        self._counted, self.skip = self.runs, 0

    def mistakes_in_plan(self, names: Callable[[], Mapping[str, Any]]) -> Iterator[Diagnostic | None]:
        for tensor in self.fed:
            yield feeds.feed_skips_work(tensor, self.fed, names, self.site)
        yield training.seed_too_late(self.ops)
        if self.changed and not all(map(is_optimizer, self.updates)):
            from tfsh.advice.running.ordering import unordered_read

            yield unordered_read(self.ops, self.fed, self.fetches, self.site)

    def mistakes_in_feeds(self, given: Mapping[Tensor, Any]) -> Iterator[Diagnostic | None]:
        for tensor, value in given.items():
            if tensor.dtype.is_integer:
                yield feeds.truncated_feed(tensor, value, self.site)
        for op in self._one_hots:
            yield feeds.one_hot_range(op, given, self.site)
        if given and len(self._shapes) < _MOST_SHAPES and self._may_broadcast:
            shapes = tuple(map(np.shape, given.values()))
            if shapes not in self._shapes:
                self._shapes.add(shapes)
                yield from self._tables(dict(zip(given, map(Shape, shapes), strict=True)))

    @functools.cached_property
    def _may_broadcast(self) -> bool:
        return broadcasts.depends_on_feeds(self.ops)

    def _tables(self, fed: Mapping[Tensor, Shape]) -> Iterator[Diagnostic | None]:
        from tfsh.advice.running.replay import shapes_when_fed

        ops = _with_unfetched_losses(self.ops)
        tables = broadcasts.Tables(shapes_when_fed(ops, fed))
        return (tables.accidental_broadcast(op, self.site) for op in ops)


def _with_unfetched_losses(ops: Sequence[Operation]) -> list[Operation]:
    """A training step needs the gradient of its loss, and often not the last nodes of the loss itself."""
    behind = {node for op in ops if (node := forward_node(op))}
    return sorted({*ops, *ancestors(behind)}, key=lambda op: op.id)
