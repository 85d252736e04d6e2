"""Cross-entropy: how surprised a classifier is by the right answer. Each function gives one loss for each example.

They take logits, the scores before softmax or sigmoid, because the logarithm of a chance that has
already been rounded to 0 is infinite.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.shapes import Shape
from tfsh.library.run_checks import checked_in_run
from tfsh.ops.arrays import arranging, fills, indexing, joins, ranges, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.older_names import either_name
from tfsh.ops.core.plumbing import stop_gradient
from tfsh.ops.core.scopes import control_dependencies, name_scope
from tfsh.ops.core.shape_rules import checked_axis
from tfsh.ops.math import arithmetic, logic, reductions, unary
from tfsh.ops.nn import activations, cross_entropy

_ARGUMENTS = "(labels=[[1.0, 0.0], [0.0, 1.0]], logits=[[2.0, -1.0], [0.5, 0.5]])"


def _check_named(owner: str, unnamed: Any, labels: Any, logits: Any) -> None:
    advice = f"write `{owner}(labels=y, logits=scores)`"
    if unnamed is not None:
        message = f"{owner} takes its arguments by name only, since the two are easy to swap"
        raise TfshValueError("bad-argument", message, help=advice)
    if labels is None or logits is None:
        raise TfshValueError("missing-argument", f"{owner} needs both `labels` and `logits`", help=advice)


def _precise(logits: Tensor) -> Tensor:
    """The scores that softmax is to compare, in a dtype that has room for their exponentials."""
    if logits.shape.ndims == 0:
        message = f"softmax compares several scores, and {logits.label} is one number"
        error = TfshValueError("wrong-rank", message, help="for yes or no, use sigmoid_cross_entropy_with_logits")
        raise error.about(logits, "is a scalar")
    return casts.to_float(logits, None) if logits.dtype.base_dtype is dtypes.float16 else logits


def _as_rows(x: Tensor) -> Tensor:
    """One row for each example, however many axes the examples are laid out on."""
    rank = shapes.rank(x)
    classes = indexing.slice_(shapes.shape(x), [arithmetic.subtract(rank, 1)], [1])
    rows = shapes.reshape(x, joins.concat([[-1], classes], 0))
    if x.shape.dims and (count := Shape(x.shape.dims[:-1]).num_elements()) is not None:
        rows.set_shape([count, x.shape.dims[-1]])
    return rows


def _classes_last(x: Tensor, axis: int, rank: Tensor) -> Tensor:
    if x.shape.ndims is not None:
        axis = checked_axis(axis, x.shape.ndims, x)
    return arranging.transpose(x, joins.concat([ranges.range_(axis), ranges.range_(axis + 1, rank), [axis]], 0))


def _dense_losses(labels: Any, logits: Any, axis: int, name: str | None) -> Tensor:
    with name_scope(name, "softmax_cross_entropy_with_logits") as scope:
        logits, labels = convert(logits, "logits"), convert(labels, "labels")
        scores = _precise(logits)
        labels, rank = casts.cast(labels, scores.dtype.base_dtype), shapes.rank(scores)
        if axis != -1:
            scores, labels = _classes_last(scores, axis, rank), _classes_last(labels, axis, rank)
        sizes = shapes.shape(scores)
        losses = build(cross_entropy.SOFTMAX_CROSS_ENTROPY, _as_rows(scores), _as_rows(labels), name=scope)[0]
        if not losses.shape.fits(Shape([Shape(scores.shape.dims and scores.shape.dims[:-1]).num_elements()])):
            raise cross_entropy.labels_do_not_fit(labels, logits, "both need one row for each example")
        losses = shapes.reshape(losses, indexing.slice_(sizes, [0], [arithmetic.subtract(rank, 1)]))
        if logits.shape.dims:
            last = axis % len(logits.shape.dims)
            losses.set_shape([size for index, size in enumerate(logits.shape.dims) if index != last])
        return casts.cast(losses, logits.dtype.base_dtype)


@function("nn.softmax_cross_entropy_with_logits", example=f"run softmax_cross_entropy_with_logits{_ARGUMENTS}")
def softmax_cross_entropy_with_logits(
    _sentinel: Any = None, labels: Any = None, logits: Any = None, dim: int = -1, name: str | None = None
) -> Tensor:
    """-sum(labels * log(softmax(logits))) for each row, where a row of labels holds chances, usually one-hot.

    Pass both by name, and do not apply softmax first. No gradient goes to the labels.
    """
    _check_named("softmax_cross_entropy_with_logits", _sentinel, labels, logits)
    with name_scope(name, "softmax_cross_entropy_with_logits_sg") as scope:
        labels = stop_gradient(labels, "labels_stop_gradient")
    return _dense_losses(labels, logits, dim, scope)


@function("nn.softmax_cross_entropy_with_logits_v2", example=f"run softmax_cross_entropy_with_logits_v2{_ARGUMENTS}")
def softmax_cross_entropy_with_logits_v2(
    labels: Any, logits: Any, axis: int | None = None, name: str | None = None, dim: int | None = None
) -> Tensor:
    """As softmax_cross_entropy_with_logits, but the labels get a gradient too."""
    _check_named("softmax_cross_entropy_with_logits_v2", None, labels, logits)
    chosen = either_name(axis=axis, dim=dim)
    return _dense_losses(labels, logits, -1 if chosen is None else chosen, name)


@function(
    "nn.sparse_softmax_cross_entropy_with_logits",
    example="run sparse_softmax_cross_entropy_with_logits(labels=[0, 1], logits=[[2.0, -1.0], [0.5, 0.5]])",
)
def sparse_softmax_cross_entropy_with_logits(
    _sentinel: Any = None, labels: Any = None, logits: Any = None, name: str | None = None
) -> Tensor:
    """-log of the chance that softmax(logits) gives the right class, where each label is a class number.

    Pass both by name, and do not apply softmax first.
    """
    op_def = cross_entropy.SPARSE_SOFTMAX_CROSS_ENTROPY
    _check_named("sparse_softmax_cross_entropy_with_logits", _sentinel, labels, logits)
    with name_scope(name, op_def.name):
        labels, logits = convert(labels), convert(logits)
        scores, sizes = _precise(logits), shapes.shape(labels)
        batch = Shape(logits.shape.dims[:-1] if logits.shape.dims else None)
        if not labels.shape.fits(batch):
            raise cross_entropy.one_number_each(labels, logits)
        if logits.shape.ndims == 2:
            return casts.cast(build(op_def, scores, labels, name=name)[0], logits.dtype.base_dtype)
        is_settled = labels.shape.sizes is not None and batch.sizes is not None
        with control_dependencies([] if is_settled else [_assert_one_label_each(labels, logits)]):
            classes = indexing.subscript(shapes.shape(logits), shapes.rank(logits) - 1)
            rows = shapes.reshape(scores, [-1, classes])
            losses = shapes.reshape(build(op_def, rows, shapes.reshape(labels, [-1]), name=name)[0], sizes)
            losses.set_shape(labels.shape)
            return casts.cast(losses, logits.dtype.base_dtype)


def _assert_one_label_each(labels: Tensor, logits: Tensor) -> Operation:
    own, wanted = shapes.shape(labels), indexing.subscript(shapes.shape(logits), slice(None, -1))
    with name_scope("assert_equal"):
        words = ["a wrong shape", "each row of logits needs one label", "labels:", own, "rows:", wanted]
        return checked_in_run(reductions.reduce_all(logic.equal(own, wanted)), words)


@function("nn.sigmoid_cross_entropy_with_logits", example=f"run sigmoid_cross_entropy_with_logits{_ARGUMENTS}")
def sigmoid_cross_entropy_with_logits(
    _sentinel: Any = None, labels: Any = None, logits: Any = None, name: str | None = None
) -> Tensor:
    """The loss for yes-or-no answers: each label is 1 or 0, and sigmoid(logits) is the chance of a 1.

    Pass both by name, and do not apply sigmoid first.
    """
    _check_named("sigmoid_cross_entropy_with_logits", _sentinel, labels, logits)
    with name_scope(name, "logistic_loss") as scope:
        logits, labels = convert(logits, "logits"), convert(labels, "labels")
        check_one_label_each(labels, logits)
        # max(z, 0) - z * y + log(1 + exp(-|z|)) cannot overflow. With `where`, its gradient is right at 0 too.
        zeros = fills.zeros_like(logits, logits.dtype)
        is_up = logits >= zeros
        raised, lowered = logic.where(is_up, logits, zeros), logic.where(is_up, -logits, logits)
        return arithmetic.add(raised - logits * labels, unary.log1p(unary.exp(lowered)), scope)


@function(
    "nn.weighted_cross_entropy_with_logits",
    example="run weighted_cross_entropy_with_logits([1.0, 0.0], [0.5, 0.5], pos_weight=3.0)",
)
def weighted_cross_entropy_with_logits(targets: Any, logits: Any, pos_weight: Any, name: str | None = None) -> Tensor:
    """As sigmoid_cross_entropy_with_logits, but the loss of each 1 among the `targets` counts `pos_weight` times."""
    with name_scope(name, "logistic_loss") as scope:
        logits, targets = convert(logits, "logits"), convert(targets, "targets")
        check_one_label_each(targets, logits)
        weight = 1 + ((np.array(pos_weight) if isinstance(pos_weight, list | tuple) else pos_weight) - 1) * targets
        straight = (1 - targets) * logits
        bent = unary.log1p(unary.exp(-unary.abs_(logits))) + activations.relu(-logits)
        return arithmetic.add(straight, weight * bent, scope)


def check_one_label_each(labels: Tensor, outputs: Tensor, word: str = "logits") -> None:
    """Refuse labels that would be broadcast against a network's outputs, and so give a wrong loss in silence."""
    if labels.shape.fits(outputs.shape):
        return
    advice = f"give {labels.label} the shape {outputs.shape.text}"
    if outputs.shape.ndims == 2 and labels.shape.ndims == 1:
        name, columns = spelling(labels), outputs.shape.as_list()[1]
        advice += f": `{name}[:, none]`" if columns in (1, None) else f"; for classes, `one_hot({name}, {columns})`"
    raise cross_entropy.labels_do_not_fit(labels, outputs, advice, word)
