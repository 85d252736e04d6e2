"""The rules about dropout: on in a test, off in training, or given the share to keep in place of the share to drop."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfsh.advice.clues import mark
from tfsh.diagnosis.reading import arguments
from tfsh.errors import Diagnostic, Replace, Span, suggest, warning
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.walks import ancestors
from tfsh.ops.arrays.search import IN_TOP_K, OLD_IN_TOP_K
from tfsh.ops.control.branches import SWITCH
from tfsh.ops.control.frames import ENTER
from tfsh.ops.core.casts import CAST
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.plumbing import IDENTITY, PLACEHOLDER_WITH_DEFAULT
from tfsh.ops.math.arithmetic import ADD, REAL_DIV, SUB
from tfsh.ops.math.logic import EQUAL, NOT_EQUAL
from tfsh.ops.math.unary import FLOOR

Given = Mapping[Tensor, Any]

_PASSING_ON = (IDENTITY, SWITCH, ENTER, CAST, PLACEHOLDER_WITH_DEFAULT)
_GRADING = (EQUAL, NOT_EQUAL, OLD_IN_TOP_K, IN_TOP_K)
_OF_A_LAYER = r"\bdropout(_\d+)?/Identity(_\d+)?$"
_PLACE_OF_TRAINING = 4  # among the arguments of layers.dropout


class Mask(NamedTuple):
    """One dropout: the node that draws its ones and zeros, its chance of a one, and what switches it on."""

    op: Operation
    keep: Tensor
    switch: Tensor | None

    def is_on(self, given: Given) -> bool:
        return self.switch is None or bool(_number(self.switch, given))


def masks_among(ops: Sequence[Operation]) -> Iterator[Mask]:
    """A dropout is x / keep * floor(keep + noise)."""
    for op in ops:
        if op.kind is FLOOR and op.inputs[0].op.kind is ADD and (op.call is None or op.call.function != "floor"):
            keep = op.inputs[0].op.inputs[0]
            if scaled := next((user for user in keep.users if user.kind is REAL_DIV and not user.derivative), None):
                source = scaled.inputs[0].op
                yield Mask(op, keep, source.inputs[1] if source.op_def.role == "switch" else None)


def _number(tensor: Tensor, given: Given, depth: int = 8) -> float | None:
    """The value of a setting, which a few nodes make from feeds and constants."""
    op = tensor.op
    if tensor not in given and depth and (op.kind in _PASSING_ON or op.kind is SUB):
        first = _number(op.inputs[0], given, depth - 1)
        second = _number(op.inputs[1], given, depth - 1) if op.kind is SUB else 0
        return None if first is None or second is None else first - second
    value = np.asarray(given[tensor] if tensor in given else static_value(tensor))
    return float(value.item()) if value.size == 1 and value.dtype.kind in "biuf" else None


def _fed_behind(setting: Tensor, given: Given) -> Tensor | None:
    """It follows values only. Inside a `cond`, every node also waits for the condition."""
    pending = [setting]
    while pending:
        if (tensor := pending.pop()) in given:
            return tensor
        pending += tensor.op.inputs[: 2 if tensor.op.kind is SUB else tensor.op.kind in _PASSING_ON]
    return None


def rate_is_not_keep(mask: Mask, given: Given, run: Span | None) -> Diagnostic | None:
    if _number(mask.keep, given) != 0 or not mask.is_on(given) or (fed := _fed_behind(mask.keep, given)) is None:
        return None
    is_rate = _number(fed, given) == 1
    takes, other = ("drop", "keep") if is_rate else ("keep", "drop")
    return warning(
        "rate-is-not-keep",
        f"this dropout takes the share to {takes}, not the share to {other}, so {is_rate:d} drops everything",
        mask.op.site,
        labels=[*mark(mask.op, "nothing gets through"), *mark(run, f"this feeds {spelling(fed)} with {is_rate:d}")],
        help=f"pass `{'rate' if is_rate else 'keep_prob'}=1 - {spelling(fed)}`",
        suggestion=suggest(Replace(fed, "1 - {}")),
    )


class FedBatches:
    """What a training step has been fed, as far as that tells a test's data from it."""

    def __init__(self) -> None:
        self._first: dict[Tensor, Any] | None = None
        self._is_one_batch = True
        self._most_rows = 0
        self._count = 0

    def add(self, given: Given) -> None:
        data = _data(given)
        self._first = data if self._first is None else self._first
        self._is_one_batch = self._is_one_batch and not self._differs(data)
        self._most_rows = max([self._most_rows, *map(len, data.values())])
        self._count += 1

    def _differs(self, data: Given) -> bool:
        pairs = ((value, data[key]) for key, value in (self._first or {}).items() if key in data)
        return any(a is not b and not np.array_equal(a, b) for a, b in pairs)

    def are_unlike(self, given: Given) -> bool:
        data = _data(given)
        is_larger = self._count > 0 and any(len(value) > self._most_rows > 0 for value in data.values())
        return is_larger or (self._is_one_batch and self._count > 2 and self._differs(data))


def _data(given: Given) -> dict[Tensor, Any]:
    return {key: value for key, value in given.items() if isinstance(value, list) or np.ndim(value) > 0}


def dropout_at_test(
    mask: Mask, fetches: Sequence[Tensor | Operation], given: Given, batches: FedBatches, run: Span | None
) -> Diagnostic | None:
    """Programs report on their training batches with dropout on, and sample predictions with it, so those pass."""
    keep = _number(mask.keep, given)
    if keep is None or not 0 < keep < 1 or not mask.is_on(given):
        return None
    fed, is_test = _fed_behind(mask.keep, given), batches.are_unlike(given)
    is_fixed = mask.switch is None and static_value(mask.keep) is not None
    if not is_test and not is_fixed:
        return None
    for fetch in fetches:
        if isinstance(fetch, Tensor) and fetch.dtype.is_floating and fetch.shape.ndims in (0, None):
            behind = ancestors([fetch.op])
            if mask.op in behind and (is_test or _is_only_accuracy(behind, mask)):
                return _still_on(mask, fetch, fed, given, run)
    return None


def _is_only_accuracy(behind: Collection[Operation], mask: Mask) -> bool:
    """A graph that grades answers in two places has a second network for the test."""
    graders = [op for op in mask.op.graph.operations if op.kind in _GRADING and _is_direct(op)]
    return len(graders) == 1 and graders[0] in behind and graders[0].id > mask.op.id


def _is_direct(op: Operation) -> bool:
    """Whether the program itself asked for this comparison, which a loss did not make for its own use."""
    return not op.derivative and all(user.call is not op.call or op.call is None for user in op.outputs[0].users)


def _still_on(mask: Mask, measure: Tensor, fed: Tensor | None, given: Given, run: Span | None) -> Diagnostic:
    advice = "make its `keep_prob` a placeholder and feed 1 to test; for `layers.dropout`, do so with `training`"
    if mask.switch is not None and (flag := _fed_behind(mask.switch, given)) is not None:
        advice = f"feed {flag.label} with `false` to test"
    elif fed is not None:
        advice = f"feed {fed.label} with {int(_number(mask.keep, {**given, fed: 1}) == 1)} to test"
    return warning(
        "dropout-at-test",
        f"dropout is still on while {measure.label} is measured, so that comes out worse, and differs from run to run",
        mask.op.site,
        labels=[*mark(mask.op, "this drops units at random"), *mark(run, "measured here")],
        help=advice,
    )


def left_off(op: Operation) -> Diagnostic | None:
    """`op` is a node of a training step. A layer that is not training builds only an Identity."""
    if op.kind is not IDENTITY or op.flow is not None or op.site is None or op.call is None:
        return None
    is_function = op.call.function == "layers.dropout"
    if not is_function and not (op.call.function == "__call__" and re.search(_OF_A_LAYER, op.name)):
        return None
    written = arguments(op.site) or []
    names = [each.name.text if each.name else each.value.text[0] for each in written]
    unnamed = sum(not each.name for each in written)
    if "training" in names or "*" in names or unnamed > (_PLACE_OF_TRAINING if is_function else 1):
        return None
    return warning(
        "dropout-never-on",
        "this dropout does nothing, even in training: `training` is false unless it is given",
        op.site,
        labels=mark(op, "this hands its input on unchanged"),
        help="pass `training=` a bool placeholder, and feed that `true` to train and `false` to test",
    )


def never_switched_on(mask: Mask, fed: Collection[Tensor], run: Span | None) -> Diagnostic | None:
    """`fed` has all that any run has fed."""
    flag = mask.switch
    while flag is not None and flag.op.kind is IDENTITY and flag not in fed:
        flag = flag.op.inputs[0]
    if flag is None or flag in fed or flag.op.kind is not PLACEHOLDER_WITH_DEFAULT or _number(flag, {}) != 0:
        return None
    return warning(
        "dropout-never-on",
        f"this dropout has done nothing: {flag.label} is false by default, and no training step fed it",
        mask.op.site,
        labels=[*mark(mask.op, "this was never on"), *mark(run, "trained here")],
        help=f"feed {flag.label} with `true` in each training step",
    )
