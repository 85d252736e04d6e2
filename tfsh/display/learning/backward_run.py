"""Run a loss and the gradients of many tensors once, and leave the graph and its variables as they were."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfsh.display.learning.symptoms import FLATTENING, RELUS, by_unit, saturated_share, typical_size
from tfsh.errors import TfshError
from tfsh.graph.events import Events
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array
from tfsh.graph.walks import ancestors
from tfsh.library.gradients import gradients
from tfsh.ops.core.conversion import convert
from tfsh.runtime.fetches import RunRequest
from tfsh.runtime.observer import UNSET, Listener, Observer
from tfsh.runtime.session import Session
from tfsh.runtime.steps import DEAD, Plan, Step

_SMALL = 12  # elements


class Measure(NamedTuple):
    """What is kept of a value."""

    shape: tuple[int, ...]
    small: Any  # the value itself, if it is small
    size: float  # the root of the mean square; nan or inf if any element is
    is_float: bool
    idle: float = 0.0  # for an activation, the share of its units that are off or saturated


class _Measurer(Observer):
    """Measures each value as it appears, so that the run frees its memory as any other does."""

    def __init__(self, wanted: set[Tensor]) -> None:
        self.wanted = wanted
        self.found: dict[Tensor, Measure] = {}

    def start(self, plan: Plan, fed: Mapping[Tensor, Array]) -> None:
        for tensor, value in fed.items():
            self.found[tensor] = _measure(tensor, value)

    def after(self, step: Step, outputs: Sequence[Array], ran: bool) -> None:
        if step.kind == "op":
            for tensor, place, value in zip(step.op.outputs, step.outputs, outputs, strict=True):
                if tensor in self.wanted and tensor not in self.found and value is not DEAD and value is not UNSET:
                    self.found[tensor] = _measure(tensor, place.device.fetch(value))


def _measure(tensor: Tensor, value: Any) -> Measure:
    array, kind, idle = np.asarray(value), tensor.op.kind, 0.0
    if array.size and kind in RELUS:
        idle = 1 - float(by_unit(array).any(axis=0).mean())
    elif kind in FLATTENING:
        idle = saturated_share(kind, array)
    size = typical_size(array) if tensor.dtype.is_floating else 0.0
    return Measure(array.shape, array.copy() if array.size <= _SMALL else None, size, tensor.dtype.is_floating, idle)


def run_both_ways(
    session: Session, loss: Tensor, feeds: Any, watched: set[Tensor], xs: list[Tensor], stops: list[Tensor]
) -> tuple[dict[Tensor, Measure], dict[Tensor, Measure]]:
    """The values of the watched tensors, and the gradients of those `xs` that one reaches."""
    with _leaving_no_trace(session):
        _settle_shapes(loss, feeds or {})
        found = gradients(loss, xs, name="backprop", stop_gradients=stops)
        slopes = {x: convert(dx) for x, dx in zip(xs, found, strict=True) if dx is not None}
        measurer = _Measurer(watched | set(slopes.values()))
        targets: list[Operation] = [loss.op, *(dx.op for dx in slopes.values())]
        session.execute(RunRequest((), feeds, targets), measurer)
    values = measurer.found
    return {x: values[x] for x in watched if x in values}, {x: values[dx] for x, dx in slopes.items() if dx in values}


def _settle_shapes(loss: Tensor, feeds: Mapping[Any, Any]) -> None:
    """With the fed sizes in place of each `?`, the gradient needs a third of the nodes."""
    # If the sizes do not fit, the run will say so in its usual words.
    with contextlib.suppress(TfshError), loss.graph.journal.shared.all_or_nothing():
        for key, value in feeds.items():
            if isinstance(key, Tensor) and key.op.flow is None and isinstance(value, np.ndarray):
                key.set_shape(value.shape)
        for op in ancestors([loss.op], {key for key in feeds if isinstance(key, Tensor)}):
            if op.flow is None and op.op_def.role in ("compute", "forward") and not op.op_def.is_foreign and op.inputs:
                for y, shape in zip(op.outputs, op.op_def.output_shapes(op), strict=False):
                    if y not in feeds:
                        y.set_shape(shape)


@contextlib.contextmanager
def _leaving_no_trace(session: Session) -> Iterator[None]:
    """The nodes built inside are taken back, and no warning hears of them."""
    context, graph = session.context, session.graph
    journal = graph.journal.shared
    values = {cell: cell.value for cell in session.cells.values() if cell.initialized}
    try:
        with journal.all_or_nothing(keep=False):
            journal.set_attribute(context, "events", Events())
            journal.set_attribute(context, "listener", Listener())
            journal.set_attribute(graph, "finalized", False)
            with graph.as_default(), graph.control_dependencies(None):
                yield
    finally:
        for cell, value in values.items():  # The loss may wait for an update, as with batch normalization.
            cell.value = value
