"""What a run asks for, and how its results come back in the same nesting."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from tfsh import limits
from tfsh.errors import LimitError, TfshError, TfshTypeError, TfshValueError
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Node, Operation, Tensor, operation_of
from tfsh.graph.slices import IndexedSlices, IndexedSlicesValue
from tfsh.graph.wording import shown
from tfsh.runtime import failures
from tfsh.runtime.steps import DEAD, Place, Slots

_NESTED = (list, tuple, dict, IndexedSlices)
_UNUSUAL_DEPTH = 2


class RunRequest(NamedTuple):
    """`fetches` and `targets` are nodes or their names, alone or in lists, tuples and dicts."""

    fetches: Any
    feeds: Mapping[Any, Any] | None = None
    targets: Any = ()


def flatten(nested: Any, depth: int = 0) -> tuple[Any, ...]:
    """The leaves. Unlike `tfsh.graph.structures`, a run keeps a dict's own order, so its keys need not sort."""
    if not isinstance(nested, _NESTED):
        return (nested,)
    if type(nested) is list and len(nested) == 1 and type(nested[0]) in (Tensor, Operation):  # as `run z` gives
        return (nested[0],)
    if isinstance(nested, IndexedSlices):
        return nested.parts()
    if depth == _UNUSUAL_DEPTH:
        limits.check_nesting(nested)
    if depth > limits.NESTING_DEPTH:
        raise LimitError("too-deep", "these fetches nest too deeply", help="check for a list that holds itself")
    leaves: list[Any] = []
    for item in nested.values() if isinstance(nested, dict) else nested:
        if isinstance(item, _NESTED):
            leaves += flatten(item, depth + 1)
        else:
            leaves.append(item)
    return tuple(leaves)


def nest_like(nested: Any, values: Iterator[Any]) -> Any:
    if not isinstance(nested, _NESTED):
        return next(values)
    if isinstance(nested, IndexedSlices):
        return IndexedSlicesValue(next(values), next(values), None if nested.dense_shape is None else next(values))
    if isinstance(nested, dict):
        fetched = {key: nest_like(item, values) for key, item in nested.items()}
        return OrderedDict(fetched) if isinstance(nested, OrderedDict) else fetched
    items = [nest_like(item, values) for item in nested]
    if isinstance(nested, list):
        return items
    return getattr(nested, "FETCHED_AS", type(nested))(*items) if hasattr(nested, "_fields") else tuple(items)


def fetch_element(graph: Graph, fetch: object) -> Tensor | Operation:
    if not isinstance(fetch, Node | str):
        raise _not_a_node(fetch)
    try:
        element = graph.element(fetch)
    except KeyError as fault:
        assert isinstance(fault, TfshError)
        raise TfshValueError(fault.name, fault.message, help=fault.help) from None
    if not operation_of(element).fetchable:
        raise TfshValueError(
            "bad-fetch",
            f"{element.label} was built inside a branch or a loop, so a run may have no one value for it",
            help="return it from the branch or the loop's body, and fetch that result",
        ).about(element, "is inside a cond or while_loop")
    return element


def _not_a_node(fetch: object) -> TfshError:
    if fetch is None:
        message = "`run` was given `none` in place of a node"
        advice = "a function with no `return` gives `none`, and so does `gradients` where there is no gradient"
    elif callable(fetch):
        message, advice = (
            "`run` was given a function in place of a node",
            "call it to build the node, with () after its name",
        )
    elif isinstance(fetch, int | float | np.generic | np.ndarray):
        given = "this array" if isinstance(fetch, np.ndarray) else str(fetch)
        message = f"{given} is a value already, and `run` evaluates nodes"
        advice = "use it as it is, with no `run`; if it was meant for a placeholder, write it after `feed`: `feed x=3`"
    else:
        message = f"`run` evaluates tensors, variables and operations, not {shown(fetch)}"
        advice = "it is known already, so print it; the node `shape(x)` gives a tensor's sizes during a run"
        if hasattr(fetch, "minimize"):
            advice = "run the operation that it builds: `train = optimizer.minimize(loss)`"
    return TfshTypeError("bad-fetch", message, help=advice).about(fetch, "is not a node")


def result(element: Tensor | Operation, place: Place, slots: Slots) -> Any:
    """The program's own copy of a fetched value. A variable is read now, at the end of the run."""
    value = slots[place.slot]
    if isinstance(value, np.generic):
        return value
    if value is DEAD:
        assert isinstance(element, Tensor)
        raise failures.dead_fetch(element)
    value = place.device.fetch(value.value if place.is_cell else value)
    if isinstance(value, np.ndarray):
        return value.copy() if value.ndim else value[()]
    return value
