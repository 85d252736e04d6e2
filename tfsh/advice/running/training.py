"""The rules about training: weights that start from zeros, a loss that diverges, and an `init` that undoes it all."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfsh.advice.clues import is_named_as_loss, is_optimizer, listing, mark
from tfsh.errors import Diagnostic, InsertBefore, Replace, Span, suggest, warning
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.trainable import TrainableGuesses
from tfsh.graph.walks import ancestors
from tfsh.graph.wording import first_few
from tfsh.ops.arrays.fills import FILL, ZEROS_LIKE
from tfsh.ops.arrays.shapes import RESHAPE
from tfsh.ops.core.casts import CAST
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.plumbing import IDENTITY
from tfsh.ops.core.sources import CONST
from tfsh.ops.math.arithmetic import ADD, ADD_N, MUL, REAL_DIV, SUB
from tfsh.ops.math.matrices import MAT_MUL
from tfsh.ops.math.reductions import MEAN, SUM
from tfsh.ops.math.unary import LOG, NEG, SIGMOID, SQRT, TANH
from tfsh.ops.nn.activations import ELU, LEAKY_RELU, RELU, RELU6, SOFTPLUS, SOFTSIGN
from tfsh.ops.nn.biases import BIAS_ADD
from tfsh.ops.nn.convolution import CONV2D
from tfsh.ops.nn.pooling import AVG_POOL, MAX_POOL
from tfsh.ops.state.row_updates import SCATTER_SUB

WEIGHTED = (MAT_MUL, CONV2D)
_BETWEEN_LAYERS = frozenset(
    (
        *(RELU, RELU6, LEAKY_RELU, ELU, SIGMOID, TANH, SOFTPLUS, SOFTSIGN),
        *(BIAS_ADD, MAX_POOL, AVG_POOL, RESHAPE, IDENTITY, MUL, REAL_DIV),
    )
)
_MOST_BETWEEN_LAYERS = 12
_MOST_NAMED = 100
_SIGNS = {SUB: (1, -1), NEG: (-1,), **dict.fromkeys((MEAN, SUM, IDENTITY, CAST, SQRT, LOG), (1,))}


class ZeroLayers(NamedTuple):
    """The weights of two layers in a row, and the node that applies the second."""

    first: Variable
    second: Variable
    op: Operation


def zero_layers(op: Operation) -> ZeroLayers | None:
    """One layer of zeros can learn, so softmax regression and a last layer of zeros are let pass."""
    if (upper := _zero_layer(op)) is None:
        return None
    second, tensor = upper
    for _ in range(_MOST_BETWEEN_LAYERS):
        inputs = tensor.op.inputs
        if tensor.op.kind in _BETWEEN_LAYERS:
            tensor = inputs[0]
        elif tensor.op.kind is ADD and any(each.variable for each in inputs):
            tensor = inputs[bool(inputs[0].variable)]
    lower = _zero_layer(tensor.op) if tensor.op.kind in WEIGHTED else None
    return ZeroLayers(lower[0], second, op) if lower and lower[0] is not second else None


def _zero_layer(op: Operation) -> tuple[Variable, Tensor] | None:
    for weights, other in (op.inputs[::-1], op.inputs):
        variable = weights.variable
        if (
            variable
            and variable.trainable
            and variable.initial_value is not None
            and _is_zeros(variable.initial_value.op)
        ):
            return variable, other
    return None


def _is_zeros(op: Operation) -> bool:
    if op.kind is FILL:
        op = op.inputs[1].op
    return op.kind is ZEROS_LIKE or (op.kind is CONST and not op.attrs["value"].listed.any())


def zero_weights(layers: ZeroLayers) -> Diagnostic:
    first, second, op = layers
    fix = f"{first.alias} = " * bool(first.alias) + f"var truncated_normal({first.shape.text}, stddev=0.1)"
    starts = [each.initial_value for each in (first, second) if each.initial_value is not None]
    # A call such as `zeros([2, 4])` can be replaced. One that made the variable too, as a layer does, cannot.
    apart = [each for each in starts if each.op.site and each.op.site not in (first.op.site, second.op.site)]
    edits = [Replace(each.op.site, f"truncated_normal({each.shape.text}, stddev=0.1)") for each in apart]
    return warning(
        "zero-weights",
        f"{first.label} and {second.label} both start as all zeros, so the units between them can never come to differ",
        first.op.site,
        labels=[*mark(first, "all zeros"), *mark(second, "all zeros"), *mark(op, "one layer feeds the other")],
        notes=["equal units get equal gradients, and with relu or tanh those gradients are all 0"],
        help=f"start weights at small random values (biases may stay 0): `{fix}`",
        suggestion=suggest(*edits) if edits else None,
    )


class Objectives:
    """The tensors whose gradients have been built, and their terms, with the sign that each has in the whole."""

    def __init__(self) -> None:
        self._signs: dict[Tensor, int] = {}

    def add(self, ys: Sequence[Tensor]) -> None:
        pending = [(y, 1) for y in ys]
        while pending:
            tensor, sign = pending.pop()
            if tensor not in self._signs:
                self._signs[tensor] = sign
                pending += [(term, sign * turn) for term, turn in _terms(tensor.op)]

    def should_fall(self, tensor: Tensor) -> bool:
        """Training drives up what it subtracts, whatever that is called."""
        if tensor in self._signs:
            return self._signs[tensor] > 0 and tensor.variable is None
        signs = [self._signs[term] * turn for term, turn in _terms(tensor.op) if term in self._signs]
        return min(signs) > 0 if signs else is_named_as_loss(tensor)


def _terms(op: Operation) -> list[tuple[Tensor, int]]:
    """The inputs with which a node's output rises (1) or falls (-1)."""
    if op.kind in (ADD, ADD_N):
        return [(tensor, 1) for tensor in op.inputs]
    if op.kind in (MUL, REAL_DIV):
        pairs = (op.inputs, op.inputs[::-1]) if op.kind is MUL else (op.inputs,)
        factors = ((term, static_value(other)) for term, other in pairs if other.shape.ndims == 0)
        return [(term, 1 if factor > 0 else -1) for term, factor in factors if factor is not None]
    return list(zip(op.inputs, _SIGNS.get(op.kind, ()), strict=False))


class LossCurve:
    """Some of the values that a loss has had since the last `init`, each after further training."""

    def __init__(self, value: float, step: int, feeds: Mapping[Tensor, Any]) -> None:
        self.first = self._last = value
        self.step = step
        self._feeds = feeds
        self._early = self._before_rise = self._highest = max(abs(value), 1.0)
        self._count = 1
        self._rises = 0

    def diverges(self, value: float, step: int, feeds: Mapping[Tensor, Any]) -> bool:
        """It takes a steady hundredfold rise on the same data. Batches differ, so with them it takes far more."""
        is_rise = value > 1.05 * abs(self._last) and _are_equal(feeds, self._feeds)
        self._rises = self._rises + 1 if is_rise else 0
        self._highest = max(self._highest, value)
        self._count += 1
        self._last, self.step, self._feeds = value, step, feeds
        if not is_rise:
            self._before_rise = self._highest
        if self._count <= 3:
            self._early = self._highest
        is_steady = self._rises >= 3 and value > 100 * self._before_rise
        return is_steady or (value > 1e6 * self._early and (self._rises > 0 or self._count > 6))


def _are_equal(a: Mapping[Tensor, Any], b: Mapping[Tensor, Any]) -> bool:
    return a.keys() == b.keys() and all(a[key] is b[key] or np.array_equal(a[key], b[key]) for key in a)


def diverging_loss(evidence: str, update: Operation, subject: Operation, runs: Sequence[Span | None]) -> Diagnostic:
    """`subject` is the loss, or the node that overflowed."""
    rate, fix = _learning_rate(update), "try a learning rate ten times smaller"
    if rate:
        fix = f"try a learning rate of {rate / 10:.3g} in place of {rate:.3g}"
    return warning(
        "diverging-loss",
        f"training is diverging: {evidence}",
        update.site,
        labels=[
            *mark(update, "each step overshoots further than the last"),
            *(mark(subject, "this keeps growing") if subject.site != update.site else ()),
            *(label for run in dict.fromkeys(runs) for label in mark(run, "in this run")),
        ],
        help=f"{fix}; if the inputs are large, scale them first: `(X - X.mean(0)) / X.std(0)`",
    )


def rate_of(update: Operation) -> Tensor | None:
    if update.kind is SCATTER_SUB and is_optimizer(update):  # It subtracts rows * rate.
        return update.inputs[2].op.inputs[1] if update.inputs[2].op.kind is MUL else None
    pairs = zip(update.op_def.inputs, update.inputs, strict=True) if is_optimizer(update) else ()
    return next((tensor for argument, tensor in pairs if argument.name in ("alpha", "lr")), None)


def _learning_rate(update: Operation) -> float | None:
    rate = None if (tensor := rate_of(update)) is None else static_value(tensor)
    return None if rate is None or rate.size != 1 else float(rate.item())


def has_fed_rate(update: Operation, fed: Collection[Tensor]) -> bool:
    rate = rate_of(update)
    return rate is not None and any(tensor in fed for op in ancestors([rate.op]) for tensor in op.outputs)


def guessed_trainable(graph: Graph, site: Span | None) -> Diagnostic | None:
    guesses = graph.store(TrainableGuesses)
    taken, guesses.taken = guesses.taken, []
    if not taken:
        return None
    names = first_few([f"`{each.op.name}`" for each in taken], _MOST_NAMED)
    return warning(
        "guessed-trainable",
        f"the imported graph does not say which variables are trainable, so this trains {names}",
        site,
        help=f'choose them with `var_list=`, as in `var_list=global_variables("{taken[0].name}")`',
    )


def seed_too_late(ops: Sequence[Operation]) -> Diagnostic | None:
    """A random node takes its seeds when it is built. One that was imported came with its own."""
    if not ops or ops[0].graph.seed is None:
        return None
    unseeded = (op for op in ops if op.op_def.stateful and op.attrs.get("seed") == 0 == op.attrs.get("seed2"))
    op = next((op for op in unseeded if op.call and "import" not in op.call.function and "Queue" not in op.type), None)
    if op is None:
        return None
    return warning(
        "seed-too-late",
        "this random node was built before the graph's seed was set, so its numbers differ each time",
        op.site,
        labels=mark(op, "this has no seed"),
        help="a seed reaches only the nodes built after it: move `set_random_seed(...)` above this line",
        suggestion=suggest(InsertBefore(op.site, f"set_random_seed({op.graph.seed})")),
    )


def init_wipes_training(
    variables: list[Variable], init: Span | None, train: Span | None, read: Span | None
) -> Diagnostic:
    return warning(
        "init-wipes-training",
        f"this put {listing(variables)} back to the start, and what training had learned is gone",
        init,
        labels=[
            *mark(init, "initialized again here"),
            *mark(train, "trained here"),
            *mark(read, "this uses the untrained values"),
        ],
        help="initialize once, before training; `init new=true` starts only the variables that were made later",
    )


def init_in_training_loop(variables: list[Variable], init: Span | None, train: Span | None) -> Diagnostic:
    return warning(
        "init-wipes-training",
        f"this puts {listing(variables)} back to the start after every step, so training gets nowhere",
        init,
        labels=[*mark(init, "initialized on each turn"), *mark(train, "one step of training")],
        help="move it above the loop: `init`, and then `for step in range(...) { run train }`",
    )
