"""The measures that `backprop` and `monitor` share, and the bounds past which they are worth a remark."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tfsh.display.brief import some_of
from tfsh.display.learning.names import distinct_name
from tfsh.graph.nodes import Operation, Variable
from tfsh.graph.opdef import OpDef
from tfsh.ops.math.unary import SIGMOID, TANH
from tfsh.ops.nn.activations import RELU, RELU6

RELUS = (RELU, RELU6)
# For each activation that flattens out: the middle of its range, and how far from there its slope is under a tenth.
FLATTENING = {SIGMOID: (0.5, 0.475), TANH: (0.0, 0.95)}
NEARLY_ALL = 0.9
STEEP = 1000.0  # times, from the last layer's gradient to an earlier one's


def sum_of_squares(array: Any) -> float:
    flat = np.ravel(array)
    with np.errstate(all="ignore"):
        total = float(flat @ flat) if flat.dtype.itemsize >= 4 else math.inf
        if not 1e-30 < total < 1e30:  # Narrow floats overflow and underflow long before their elements do.
            flat = flat.astype(np.float64)
            total = float(flat @ flat)
    return total


def typical_size(array: Any) -> float:
    """The root of the mean square."""
    return math.sqrt(sum_of_squares(array) / max(np.size(array), 1))


def by_unit(activations: Any) -> Any:
    """A column for each unit or channel, and a row for each place where it was applied."""
    return np.reshape(activations, (-1, np.shape(activations)[-1]) if np.size(activations) > 1 else (-1, 1))


def saturated_share(kind: OpDef, activations: Any) -> float:
    middle, reach = FLATTENING[kind]
    return np.count_nonzero(np.abs(activations - middle) > reach) / max(np.size(activations), 1)


def names_of(variables: Iterable[Variable]) -> str:
    return some_of([distinct_name(each.ref) for each in variables], 3)


def cut_by(op: Operation, variables: Sequence[Variable]) -> str:
    place = f" on {op.site.line_in_words}" if op.site else ""
    return f"{op.type}{place} passes no gradient back, so none reaches {names_of(variables)}"


def times(ratio: float) -> str:
    """A large ratio, rounded to what is worth reading."""
    return f"{float(f'{ratio:.1g}'):,.0f} times" if ratio < 1e7 else f"{ratio:.0e} times"
