"""The ops behind a classifier's loss, and the plain penalty on large weights.

Each cross-entropy op also gives `backprop`, softmax(logits) - labels, which is its own gradient.
`tfsh.library.cross_entropies` holds the functions that build them.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, Replace, TfshError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import Array, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import shapes
from tfsh.ops.arrays.shapes import RESHAPE
from tfsh.ops.core.building import build
from tfsh.ops.core.casts import CAST
from tfsh.ops.core.checking import any_outside
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.plumbing import STOP_GRADIENT
from tfsh.ops.core.shape_rules import broadcast, scalar, with_rank
from tfsh.ops.math import arithmetic, unbroadcast
from tfsh.ops.nn import softmax

_FEW_CLASSES = 32
_ON_THE_WAY = (STOP_GRADIENT, CAST, RESHAPE)
_LOGITS = "logits = const [[2.0, 1.0, 0.0], [0.0, 1.0, 3.0]]\n"


def labels_do_not_fit(labels: Tensor, logits: Tensor, advice: str, word: str = "logits") -> TfshError:
    own, wanted = _shape_as_given(labels).text, _shape_as_given(logits).text
    error = TfshValueError("label-shape", f"labels of shape {own} do not fit {word} of shape {wanted}", help=advice)
    return error.about(_as_given(labels), f"is {own}").about(_as_given(logits), f"is {wanted}")


def _shape_as_given(x: Tensor) -> Shape:
    """The loss makes one row of a vector."""
    return Shape(x.shape.dims[-1:]) if x.shape.dims and _as_given(x).shape.ndims == 1 else x.shape


def _as_given(x: Tensor) -> Tensor:
    """The loss itself makes a few nodes, and the student knows only their input."""
    call = x.op.call
    is_own = call is not None and call.function != "reshape"
    while is_own and x.op.kind in _ON_THE_WAY and x.op.call is call and not x.op.outputs[0].alias:
        x = x.op.inputs[0]
    return x


def _dense_shape(op: Operation) -> tuple[Shape, Shape]:
    logits, labels = op.inputs
    try:
        both = broadcast(op)
    except TfshValueError:
        both = None
    if both is None or both.ndims not in (None, 2):
        classes = logits.shape[-1] if logits.shape.dims else "classes"
        advice = f"each example needs a row of chances; make it from a class number with `one_hot(labels, {classes})`"
        if _shape_as_given(labels).ndims == logits.shape.ndims == 2:
            advice = "both need a row for each example and a column for each class; check the last layer's size"
        raise labels_do_not_fit(labels, logits, advice)
    dims = both.dims or (None, None)
    return Shape(dims[:1]), Shape(dims)


def _softmax_parts(xp: Namespace, logits: Array) -> tuple[Array, Array]:
    """-log(softmax), which is how surprising each class would be, and softmax itself."""
    if not logits.size:
        return logits, logits
    shifted = softmax.below_largest(logits)
    weights = xp.exp(shifted)
    total = weights.sum(axis=1, keepdims=True)
    return xp.log(total) - shifted, weights / total


def _dense(xp: Namespace, logits: Array, labels: Array) -> tuple[Array, Array]:
    if logits.shape != labels.shape:
        logits, labels = xp.broadcast_arrays(logits, labels)
    surprise, chances = _softmax_parts(xp, logits)
    return (labels * surprise).sum(axis=1), chances - labels


def _total(terms: list[Tensor]) -> Tensor:
    return terms[0] if len(terms) == 1 else arithmetic.add(terms[0], terms[1])


def _logits_gradient(op: Operation, dloss: Tensor | None, dbackprop: Tensor | None) -> Tensor:
    terms = []
    if dloss is not None:
        terms.append(shapes.expand_dims(dloss, -1) * op.outputs[1])
    if dbackprop is not None:  # Only a second gradient comes this way.
        terms.append(softmax.through_softmax(softmax.softmax(op.inputs[0]), dbackprop))
    logits, total = op.inputs[0], _total(terms)
    return total if logits.shape.fits(total.shape) else unbroadcast.unbroadcast(total, logits)


def _labels_gradient(op: Operation, dloss: Tensor | None, dbackprop: Tensor | None) -> Tensor:
    terms = [] if dbackprop is None else [dbackprop]
    if dloss is not None:
        terms.append(shapes.expand_dims(dloss, -1) * softmax.log_softmax(op.inputs[0]))
    return unbroadcast.unbroadcast(-_total(terms), op.inputs[1])


SOFTMAX_CROSS_ENTROPY = OpDef(
    "SoftmaxCrossEntropyWithLogits",
    "features: T, labels: T -> loss: T, backprop: T",
    {"T": type_attr(dtypes.FLOATS)},
    summary="Gives -sum(labels * log(softmax(features))) for each row, and its gradient.",
    shape=_dense_shape,
    kernel=_dense,
    gradient=(_logits_gradient, _labels_gradient),
    derivative=("grad * (softmax(features) - labels)",),
    example=_LOGITS + "run softmax_cross_entropy_with_logits_v2(labels=[[1.0, 0, 0], [0, 0.5, 0.5]], logits=logits)",
)


def one_number_each(labels: Tensor, logits: Tensor) -> TfshError:
    advice = "give one class number for each row of logits"
    if logits.dtype.is_integer and (labels.shape.ndims or 0) > (logits.shape.ndims or 0):
        labels, logits = _as_given(labels), _as_given(logits)
        advice = f"they are swapped: write `labels={spelling(logits)}` and `logits={spelling(labels)}`"
        swap = (Replace(labels, logits.alias), Replace(logits, labels.alias)) if labels.alias and logits.alias else ()
        return labels_do_not_fit(labels, logits, advice).suggest(*swap, certain=True)
    if labels.shape.dims and labels.shape.ndims == logits.shape.ndims:
        name = spelling(labels)
        advice += (
            f": `squeeze({name}, -1)`" if labels.shape.dims[-1] == 1 else f"; one-hot rows need `argmax({name}, -1)`"
        )
    return labels_do_not_fit(labels, logits, advice)


def _sparse_shape(op: Operation) -> tuple[Shape, Shape]:
    logits, labels = op.inputs
    rows, classes = with_rank(op, logits, 2, "logits are a row of scores for each example")
    batch = labels.shape.merge(Shape([rows]))
    if batch is None:
        raise one_number_each(labels, logits)
    return batch, Shape((*batch.as_list(), classes))


def _sparse_by_columns(logits: Array, labels: Array) -> tuple[Array, Array]:
    """NumPy pays for each row that it reduces, so with few classes it is quicker to give each class a row."""
    shifted = logits.T.copy()
    chosen = np.ravel_multi_index((labels, np.arange(len(labels))), shifted.shape)
    shifted -= np.maximum.reduce(shifted)
    chances = np.exp(shifted)
    total = np.add.reduce(chances)
    chances /= total
    chances.reshape(-1)[chosen] -= 1
    return np.log(total) - shifted.take(chosen), chances.T.copy()


def _sparse(xp: Namespace, logits: Array, labels: Array, *, op: Operation) -> tuple[Array, Array]:
    classes = logits.shape[1]
    if xp is np and 0 < classes <= _FEW_CLASSES and logits.itemsize > 2:
        try:
            return _sparse_by_columns(logits, labels)
        except ValueError:  # A label is out of range.
            pass
    if any_outside(xp, labels, classes) or not classes:
        label = int(labels[(labels < 0) | (labels >= classes)][0]) if labels.size else 0
        error = InvalidArgumentError(
            "index-out-of-range",
            f"there is no class {label}: the logits score {classes} classes, numbered from 0",
            help="number the classes from 0, and give the last layer one output for each",
        )
        raise error.about(op.inputs[1], f"holds the label {label}").about(op.inputs[0], f"has {classes} columns")
    surprise, chances = _softmax_parts(xp, logits)
    return surprise[xp.arange(len(labels)), labels], chances - (labels[:, None] == xp.arange(classes))


SPARSE_SOFTMAX_CROSS_ENTROPY = OpDef(
    "SparseSoftmaxCrossEntropyWithLogits",
    "features: T, labels: Tlabels -> loss: T, backprop: T",
    {"T": type_attr(dtypes.FLOATS), "Tlabels": type_attr(dtypes.INDICES, dtypes.int64)},
    summary="Gives -log of the chance that softmax(features) gives each row's label, and its gradient.",
    shape=_sparse_shape,
    kernel=_sparse,
    gradient=(_logits_gradient, None),
    derivative=("grad * (softmax(features) - one_hot(labels))",),
    example=_LOGITS + "run sparse_softmax_cross_entropy_with_logits(labels=[0, 1], logits=logits)",
)


L2_LOSS = OpDef(
    "L2Loss",
    "t: T -> output: T",
    {"T": type_attr(dtypes.FLOATS)},
    summary="Gives half the sum of the squares.",
    shape=scalar,
    kernel=lambda xp, t: (t * t * 0.5).sum(),
    gradient=(lambda op, dy: op.inputs[0] * dy,),
    derivative=("grad * t",),
    example="run l2_loss([3.0, 4.0])",
)


@function("nn.l2_loss", example=L2_LOSS.example)
def l2_loss(t: Any, name: str | None = None) -> Tensor:
    """sum(t ** 2) / 2. Add a little of it to a loss to keep the weights small."""
    return build(L2_LOSS, t, name=name)
