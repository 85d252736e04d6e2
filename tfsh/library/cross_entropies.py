"""Cross-entropy: how surprised a classifier is by the right answer. Each function gives one loss for each example.

They take logits, the scores before softmax or sigmoid, because the logarithm of a chance that has
already been rounded to 0 is infinite.
"""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import arranging, indexing, shapes
from tfsh.ops.core import casts, seeds
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert, spelling
from tfsh.ops.core.older_names import either_name
from tfsh.ops.core.plumbing import placeholder_with_default, stop_gradient
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.shape_rules import checked_axis
from tfsh.ops.math import arithmetic, unary
from tfsh.ops.nn import activations, cross_entropy

_ARGUMENTS = "(labels=[[1.0, 0.0], [0.0, 1.0]], logits=[[2.0, -1.0], [0.5, 0.5]])"


def _named_inputs(owner: str, unnamed: Any, labels: Any, logits: Any) -> tuple[Tensor, Tensor]:
    advice = f"write `{owner}(labels=y, logits=scores)`"
    if unnamed is not None:
        message = f"{owner} takes its arguments by name only, since the two are easy to swap"
        raise TfshValueError("bad-argument", message, help=advice)
    if labels is None or logits is None:
        raise TfshValueError("missing-argument", f"{owner} needs both `labels` and `logits`", help=advice)
    labels, logits = convert(labels, "labels"), convert(logits, "logits")
    if logits.shape.ndims == 0 and "softmax" in owner:
        message = f"softmax compares several scores, and {logits.label} is one number"
        error = TfshValueError("wrong-rank", message, help="for yes or no, use sigmoid_cross_entropy_with_logits")
        raise error.about(logits, "is a scalar")
    return labels, logits


def _as_rows(x: Tensor) -> Tensor:
    """One row for each example, however many axes the examples are laid out on."""
    if x.shape.ndims == 2:
        return x
    classes = x.shape.dims[-1] if x.shape.dims else None
    return shapes.reshape(x, [-1, classes or indexing.subscript(shapes.shape(x), -1)])


def _has_open_batch(x: Tensor) -> bool:
    return x.shape.dims is None or None in x.shape.dims[:-1]


def _sizes_forgotten(rows: Tensor) -> Tensor:
    return placeholder_with_default(rows, [None, None])


def _classes_last(x: Tensor, axis: int) -> Tensor:
    if axis == -1:
        return x
    if x.shape.ndims is None:
        message = f"choosing an axis needs the rank of {x.label}"
        raise TfshValueError("wrong-rank", message, help="give the placeholder a shape, as in `placeholder f32[?, 3]`")
    last = checked_axis(axis, x.shape.ndims, x)
    order = [*(other for other in range(x.shape.ndims) if other != last), last]
    return x if order == sorted(order) else arranging.transpose(x, order)


def _dense_losses(labels: Tensor, logits: Tensor, axis: int) -> Tensor:
    labels = casts.cast(labels, logits.dtype.base_dtype)
    with seeds.counted_as(31 if axis == -1 else 53):
        return _losses_of_rows(_classes_last(labels, axis), _classes_last(logits, axis))


def _losses_of_rows(labels: Tensor, logits: Tensor) -> Tensor:
    is_flat = logits.shape.ndims == 2 and labels.shape.ndims in (1, 2)
    rows = [x if is_flat else _as_rows(x) for x in (logits, labels)]
    classes = {x.shape.dims[-1] for x in rows if x.shape.dims} - {None, 1}
    if len(classes) > 1:
        # Where the batch size is open, TensorFlow loses count of the classes, and so only the run refuses them.
        rows = [
            _sizes_forgotten(x) if _has_open_batch(given) else x
            for x, given in zip(rows, (logits, labels), strict=True)
        ]
    losses = build(cross_entropy.SOFTMAX_CROSS_ENTROPY, *rows)[0]
    if logits.shape.ndims == 2:
        return losses
    return shapes.reshape(losses, indexing.subscript(shapes.shape(logits), slice(None, -1)))


@function("nn.softmax_cross_entropy_with_logits", example=f"run softmax_cross_entropy_with_logits{_ARGUMENTS}")
def softmax_cross_entropy_with_logits(
    _sentinel: Any = None, labels: Any = None, logits: Any = None, dim: int = -1, name: str | None = None
) -> Tensor:
    """-sum(labels * log(softmax(logits))) for each row, where a row of labels holds chances, usually one-hot.

    Pass both by name, and do not apply softmax first. No gradient goes to the labels.
    """
    owner = "softmax_cross_entropy_with_logits"
    with name_scope(name, owner):
        labels, logits = _named_inputs(owner, _sentinel, labels, logits)
        return _dense_losses(stop_gradient(labels), logits, dim)


@function("nn.softmax_cross_entropy_with_logits_v2", example=f"run softmax_cross_entropy_with_logits_v2{_ARGUMENTS}")
def softmax_cross_entropy_with_logits_v2(
    labels: Any, logits: Any, axis: int | None = None, name: str | None = None, dim: int | None = None
) -> Tensor:
    """As softmax_cross_entropy_with_logits, but the labels get a gradient too."""
    owner, chosen = "softmax_cross_entropy_with_logits", either_name(axis=axis, dim=dim)
    with name_scope(name, owner):
        return _dense_losses(*_named_inputs(owner, None, labels, logits), -1 if chosen is None else chosen)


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
    with name_scope(name, op_def.name):
        labels, logits = _named_inputs("sparse_softmax_cross_entropy_with_logits", _sentinel, labels, logits)
        if logits.shape.dims and not labels.shape.fits(Shape(logits.shape.dims[:-1])):
            raise cross_entropy.one_number_each(labels, logits)
        if logits.shape.ndims == 2:
            seeds.spare(1)
            return build(op_def, logits, labels)[0]
        with seeds.counted_as(36 if labels.shape.sizes is None or _has_open_batch(logits) else 18):
            losses = build(op_def, _as_rows(logits), shapes.reshape(labels, [-1]))[0]
            return shapes.reshape(losses, shapes.shape(labels))


@function("nn.sigmoid_cross_entropy_with_logits", example=f"run sigmoid_cross_entropy_with_logits{_ARGUMENTS}")
def sigmoid_cross_entropy_with_logits(
    _sentinel: Any = None, labels: Any = None, logits: Any = None, name: str | None = None
) -> Tensor:
    """The loss for yes-or-no answers: each label is 1 or 0, and sigmoid(logits) is the chance of a 1.

    Pass both by name, and do not apply sigmoid first.
    """
    with name_scope(name, "logistic_loss") as scope:
        labels, logits = _named_inputs("sigmoid_cross_entropy_with_logits", _sentinel, labels, logits)
        check_one_label_each(labels, logits)
        seeds.spare(2)
        # -log(sigmoid(z)) is softplus(-z), which neither overflows nor has a kink at 0.
        if_yes = arithmetic.multiply(activations.softplus(unary.negative(logits)), labels)
        is_no = arithmetic.subtract(convert(1, "one", labels.dtype), labels)
        return arithmetic.add(if_yes, arithmetic.multiply(activations.softplus(logits), is_no), scope)


def check_one_label_each(labels: Tensor, outputs: Tensor, word: str = "logits") -> None:
    """Refuse labels that would be broadcast against a network's outputs, and so give a wrong loss in silence."""
    if labels.shape.fits(outputs.shape):
        return
    advice = f"give {labels.label} the shape {outputs.shape.text}"
    if outputs.shape.ndims == 2 and labels.shape.ndims == 1:
        name, columns = spelling(labels), outputs.shape.as_list()[1]
        advice += f": {name}[:, none]" if columns in (1, None) else f"; for class numbers, `one_hot({name}, {columns})`"
    raise cross_entropy.labels_do_not_fit(labels, outputs, advice, word)
