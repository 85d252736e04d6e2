"""The rules about what a cross-entropy is given as its logits, and about what else is done with them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from tfsh.advice.clues import as_written, code_or_gap, mark
from tfsh.errors import Diagnostic, Replace, SetArgument, suggest, warning
from tfsh.graph.aliases import is_global_name
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.ops.arrays.shapes import RESHAPE, SQUEEZE
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.plumbing import IDENTITY
from tfsh.ops.math.arithmetic import MUL
from tfsh.ops.math.logic import GREATER_EQUAL
from tfsh.ops.math.unary import SIGMOID
from tfsh.ops.nn.activations import RELU, RELU6
from tfsh.ops.nn.cross_entropy import SOFTMAX_CROSS_ENTROPY, SPARSE_SOFTMAX_CROSS_ENTROPY


def _is_sigmoid_loss(op: Operation) -> bool:
    """That loss is many nodes, of which one multiplies the logits by the labels."""
    if op.kind is not MUL or op.call is None or "sigmoid_cross_entropy" not in op.call.function:
        return False
    return any(user.kind is GREATER_EQUAL and user.call is op.call for user in op.inputs[0].users)


def _is_loss(op: Operation) -> bool:
    """Whether its two inputs are the logits and the labels of a cross-entropy."""
    return op.kind in (SOFTMAX_CROSS_ENTROPY, SPARSE_SOFTMAX_CROSS_ENTROPY) or _is_sigmoid_loss(op)


def _unshaped(tensor: Tensor) -> Tensor:
    while tensor.op.kind in (IDENTITY, RESHAPE, SQUEEZE):
        tensor = tensor.op.inputs[0]
    return tensor


def _variables_behind(tensor: Tensor) -> Iterator[Variable]:
    """The nearest come first, so that a question about a deep model is answered at its last layer."""
    seen, pending = {tensor}, deque([tensor])
    while pending:
        current = pending.popleft()
        if (variable := current.variable) is not None:
            yield variable
        fresh = [each for each in current.op.inputs if each not in seen]
        seen.update(fresh)
        pending += fresh


def _is_learned(tensor: Tensor) -> bool:
    return any(variable.trainable for variable in _variables_behind(tensor))


def wrong_logits(op: Operation) -> Diagnostic | None:
    if not _is_loss(op):
        return None
    given, labels = (as_written(tensor, op) for tensor in op.inputs)
    last = _unshaped(given).op
    if last.kind is SIGMOID and op.kind is MUL:
        return _sigmoid_twice(op, given, last)
    if last.kind in (RELU, RELU6) and _is_learned(given):
        return _relu_on_logits(op, given, last)
    if labels.dtype.is_floating and is_data(given) and _is_learned(labels) and labels.op.call is not op.call:
        return _swapped_labels(op, given, labels)
    return None


def is_data(tensor: Tensor) -> bool:
    return next(_variables_behind(tensor), None) is None


def _sigmoid_twice(op: Operation, given: Tensor, first: Operation) -> Diagnostic:
    scores = first.inputs[0]
    is_plain = given.op is first and is_global_name(scores)
    return warning(
        "sigmoid-twice",
        f"{given.label} is a sigmoid already, and this loss applies another",
        op.site,
        labels=[*mark(op, "the second sigmoid"), *mark(first, "the first sigmoid")],
        notes=["a sigmoid of a chance lies between 0.5 and 0.73, so the loss can never get near 0"],
        help=f"pass the scores from before the sigmoid: `logits={scores.alias or 'scores'}`",
        suggestion=suggest(Replace(given, scores.alias), certain=True) if is_plain else None,
    )


def _relu_on_logits(op: Operation, given: Tensor, relu: Operation) -> Diagnostic:
    return warning(
        "relu-on-logits",
        f"{given.label} comes from a relu, so a score that goes below 0 gets no gradient and may never recover",
        op.site,
        labels=[*mark(op, "this takes it as logits"), *mark(relu, "the relu")],
        help="give the last layer no activation",
        suggestion=suggest(SetArgument(relu.site, "activation", "")),
    )


def _swapped_labels(op: Operation, logits: Tensor, labels: Tensor) -> Diagnostic:
    return warning(
        "swapped-labels",
        f"the labels, {labels.label}, come from the weights, and the logits, {logits.label}, do not",
        op.site,
        labels=mark(op, "the two seem to be swapped"),
        help=f"swap them: `labels={code_or_gap(logits)}` and `logits={code_or_gap(labels)}`",
        suggestion=suggest(Replace(logits, labels.alias), Replace(labels, logits.alias))
        if logits.alias and labels.alias
        else None,
    )


def round_logits(op: Operation) -> Diagnostic | None:
    scores = op.inputs[0]
    loss = next((user for user in scores.users if _is_sigmoid_loss(user) and user.inputs[0] is scores), None)
    if loss is None or _unshaped(scores).op.kind is SIGMOID:
        return None
    return warning(
        "round-logits",
        f"{scores.label} holds logits, which may be any number, so rounding them does not give 0 or 1",
        op.site,
        labels=[*mark(op, "rounded here"), *mark(loss, "this takes them as logits")],
        help=f"round the chances: `tf.round(sigmoid({spelling(scores)}))`",
        suggestion=suggest(Replace(scores, "sigmoid({})"), certain=True),
    )
