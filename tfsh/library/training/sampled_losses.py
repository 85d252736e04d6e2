"""Losses for very many classes, such as words. They score only the true classes and a sample of the others."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.library.cross_entropies import sigmoid_cross_entropy_with_logits, softmax_cross_entropy_with_logits_v2
from tfsh.library.embeddings import embedding_lookup
from tfsh.ops.arrays import fills
from tfsh.ops.arrays.indexing import slice_
from tfsh.ops.arrays.joins import concat, stack
from tfsh.ops.arrays.shapes import expand_dims, reshape, shape
from tfsh.ops.arrays.spreading import SPARSE_TO_DENSE
from tfsh.ops.core.building import build
from tfsh.ops.core.casts import cast
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import stop_gradient
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.math import arithmetic, unary
from tfsh.ops.math.matrices import matmul
from tfsh.ops.random.candidates import compute_accidental_hits, log_uniform_candidate_sampler


def _example(loss: str) -> str:
    return (
        "weights = var random_normal([50, 2], seed=1)\nbiases = var zeros([50])\n"
        "vectors = const [[0.5, -1.0], [2.0, 0.0]]\n"
        f"loss = {loss}(weights, biases, const [[7], [3]], vectors, 5, 50)\ninit\nrun loss"
    )


@function("nn.nce_loss", example=_example("nce_loss"))
def nce_loss(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = False,
    partition_strategy: str = "mod",
    name: str = "nce_loss",
) -> Tensor:
    """For each row of `inputs`, how badly it tells its class in `labels` from `num_sampled` random ones.

    `weights` has a row for each class, and `labels` the shape [batch, num_true]. Low classes are sampled most often,
    so number the commonest first, or pass another sampler's result as `sampled_values`.
    """
    with name_scope(name, "compute_sampled_logits"):
        labels, flat, drawn = _drawn(labels, inputs, num_true, num_sampled, num_classes, sampled_values, None)
        scores = _scores(weights, biases, flat, drawn[0], inputs, num_true, partition_strategy)
        logits, wanted = _corrected(*scores, labels, drawn, num_true, num_sampled, remove_accidental_hits)
    return _row_sums(sigmoid_cross_entropy_with_logits(labels=wanted, logits=logits, name="sampled_losses"))


@function("nn.sampled_softmax_loss", example=_example("sampled_softmax_loss"))
def sampled_softmax_loss(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = True,
    partition_strategy: str = "mod",
    name: str = "sampled_softmax_loss",
    seed: Any = None,
) -> Tensor:
    """For each row of `inputs`, the softmax cross-entropy among its true class and `num_sampled` random ones.

    Its arguments are those of `nce_loss`. It is for training: measure with the softmax over all classes.
    """
    with name_scope(name, "compute_sampled_logits"):
        labels, flat, drawn = _drawn(labels, inputs, num_true, num_sampled, num_classes, sampled_values, seed)
        scores = _scores(weights, biases, flat, drawn[0], inputs, num_true, partition_strategy)
        logits, wanted = _corrected(*scores, labels, drawn, num_true, num_sampled, remove_accidental_hits)
    return softmax_cross_entropy_with_logits_v2(labels=stop_gradient(wanted, "labels_stop_gradient"), logits=logits)


def _drawn(
    labels: Any, inputs: Any, num_true: int, count: int, classes: int, given: Any, seed: Any
) -> tuple[Tensor, Tensor, list[Tensor]]:
    """The labels as a matrix and as a vector, and what the sampler gives."""
    labels = convert(labels, "labels")
    if labels.dtype.is_floating and isinstance(inputs, Tensor) and inputs.dtype.base_dtype in dtypes.INDICES:
        message = f"the labels {labels.label} are floats, and the inputs {inputs.label} whole numbers"
        raise TfshTypeError(
            "dtype-mismatch", message, help="the labels come first; pass `labels=` and `inputs=` by keyword"
        )
    labels = cast(labels, dtypes.int64)
    flat = reshape(labels, [-1])
    if given is None:
        given = log_uniform_candidate_sampler(labels, num_true, count, True, classes, seed)
    if not isinstance(given, list | tuple) or len(given) != 3:
        message = "`sampled_values` is the three tensors that a candidate sampler gives"
        raise TfshValueError("bad-argument", message, help="pass the whole result of `uniform_candidate_sampler(...)`")
    sampled, *expected = map(stop_gradient, given)
    return labels, flat, [cast(sampled, dtypes.int64), *expected]


def _scores(
    weights: Any, biases: Any, true: Tensor, sampled: Tensor, inputs: Any, num_true: int, strategy: str
) -> tuple[Tensor, Tensor]:
    """Each example's logits for its own true classes, and for all the sampled ones."""
    ids = concat([true, sampled], 0)
    rows = embedding_lookup(weights, ids, strategy)
    true_rows = slice_(rows, [0, 0], stack([shape(true)[0], -1]))
    sampled_rows = slice_(rows, stack([shape(true)[0], 0]), [-1, -1])
    sampled_logits = matmul(inputs, sampled_rows, transpose_b=True)
    offsets = embedding_lookup(biases, ids, strategy)
    true_offsets, sampled_offsets = slice_(offsets, [0], shape(true)), slice_(offsets, shape(true), [-1])
    width = shape(true_rows)[1:2]
    by_example = concat([[-1, num_true], width], 0)
    products = arithmetic.multiply(expand_dims(inputs, 1), reshape(true_rows, by_example))
    true_logits = reshape(_row_sums(reshape(products, concat([[-1], width], 0))), [-1, num_true])
    return true_logits + reshape(true_offsets, [-1, num_true]), sampled_logits + sampled_offsets


def _corrected(
    true: Tensor, sampled: Tensor, labels: Tensor, drawn: list[Tensor], num_true: int, count: int, drops_hits: bool
) -> tuple[Tensor, Tensor]:
    """All the logits, less the head start that a class has from being sampled often, and the labels for them."""
    dtype = sampled.dtype
    if drops_hits:
        rows, places, lowest = compute_accidental_hits(labels, drawn[0], num_true)
        hits = concat([reshape(rows, [-1, 1]), reshape(cast(places, dtypes.int32), [-1, 1])], 1, "sparse_indices")
        sizes = concat([shape(labels)[:1], expand_dims(count, 0)], 0)
        sampled += build(SPARSE_TO_DENSE, hits, sizes, cast(lowest, dtype), 0.0, validate_indices=False)
    true -= cast(unary.log(drawn[1]), dtype)
    sampled -= cast(unary.log(drawn[2]), dtype)
    return concat([true, sampled], 1), concat([fills.ones_like(true) / num_true, fills.zeros_like(sampled)], 1)


def _row_sums(x: Tensor) -> Tensor:
    return reshape(matmul(x, fills.ones(stack([shape(x)[1], 1]), x.dtype)), [-1])
