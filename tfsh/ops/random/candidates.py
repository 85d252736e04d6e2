"""Candidate samplers: draw a few of many classes, so that a loss need not score them all.

Each sampler also says how often a class is expected among its draws. A loss corrects its scores by that.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tfsh import limits
from tfsh.errors import InvalidArgumentError, TfshValueError
from tfsh.graph.arguments import refuse_options
from tfsh.graph.calls import function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays.gathers import check_indices
from tfsh.ops.core.building import build
from tfsh.ops.core.shape_rules import with_rank
from tfsh.ops.random.chances import Chances, Even, Listed, Zipf
from tfsh.ops.random.generators import generator_of
from tfsh.ops.random.seeds import SEEDS, seed_attrs

_COUNT = Attr("int", minimum=1)
_ATTRS = {"num_true": _COUNT, "num_sampled": _COUNT, "unique": Attr("bool"), "range_max": _COUNT}
_BLOCKS_PER_CANDIDATE = 512  # that a run sets aside, since a class that must be new may take many tries
_MOST_TRIES = 1 << 24


class Candidates(NamedTuple):
    sampled_candidates: Tensor
    true_expected_count: Tensor
    sampled_expected_count: Tensor


class Hits(NamedTuple):
    indices: Tensor
    ids: Tensor
    weights: Tensor


def _true_shape(op: Operation) -> Shape:
    classes, wanted = op.inputs[0], Shape([None, op.attrs["num_true"]])
    advice = f"give each example a row of its own: `reshape(labels, [-1, {op.attrs['num_true']}])`"
    with_rank(op, classes, 2, advice)
    if (merged := classes.shape.merge(wanted)) is None:
        message = f"num_true is {op.attrs['num_true']}, and {classes.label} has the shape {classes.shape.text}"
        raise TfshValueError("shape-mismatch", message, help="num_true is the number of classes in each row")
    return merged


def _draw(chances: Chances, generator: Any, count: int, unique: bool) -> tuple[Array, int]:
    """The classes, and the number of tries that they took. Each try uses two words, so half a block."""
    drawn, places = np.empty(0, np.int64), np.arange(0)
    while len(places) < count:
        if len(drawn) > _MOST_TRIES:
            message = f"{len(drawn)} tries have found only {len(places)} of {count} different classes"
            raise InvalidArgumentError("bad-argument", message, help="sample fewer, or pass `unique=false`")
        tries = 2 * max(count, len(drawn))
        drawn = np.concatenate([drawn, chances.pick(generator.words(2 * tries, tries // 2))])
        places = np.sort(np.unique(drawn, return_index=True)[1]) if unique else np.arange(count)
    generator.words(0, count * _BLOCKS_PER_CANDIDATE - len(drawn) // 2)
    return drawn[places[:count]], int(places[count - 1]) + 1


def _sampler(kind: str, summary: str, chances_of: Callable[..., Chances], attrs: dict[str, Attr], call: str) -> OpDef:
    def kernel(xp: Namespace, true_classes: Array, *, op: Operation, state: dict[str, Any]) -> list[Array]:
        count, unique = op.attrs["num_sampled"], op.attrs["unique"]
        limits.check_array([count], 64)
        if "chances" not in state:
            state["chances"] = chances_of(op.attrs)
        chances = state["chances"]
        if unique and count > chances.possible:
            message = f"there are only {chances.possible} classes to draw {count} different ones from"
            raise InvalidArgumentError(
                "bad-argument", message, help="make num_sampled smaller than the number of classes"
            )
        check_indices(np, true_classes, chances.size, f"there are {chances.size} classes")
        sampled, tries = _draw(chances, generator_of(op, state), count, unique)
        each = [chances.of(classes).astype(np.float32) for classes in (true_classes, sampled)]
        return [sampled, *(p * count if tries == count else -np.expm1(tries * np.log1p(-p)) for p in each)]

    return OpDef(
        f"{kind}CandidateSampler",
        "true_classes: int64 -> "
        "sampled_candidates: int64, true_expected_count: float32, sampled_expected_count: float32",
        _ATTRS | attrs | SEEDS,
        summary=summary,
        shape=lambda op: [Shape([op.attrs["num_sampled"]]), _true_shape(op), Shape([op.attrs["num_sampled"]])],
        kernel=kernel,
        gradient=NO_GRADIENT,
        host_only=True,
        stateful=True,
        example=f"drawn, _, expected = {call}, seed=1)\nrun drawn, expected",
    )


def _sample(
    op_def: OpDef, true_classes: Any, settings: tuple[Any, ...], seed: Any, name: str | None, **more: Any
) -> Candidates:
    attrs = dict(zip(_ATTRS, settings, strict=True)) | more | seed_attrs(seed)
    return Candidates(*build(op_def, true_classes, name=name, **attrs))


UNIFORM = _sampler(
    "Uniform",
    "Draws classes, each as likely as any other.",
    lambda attrs: Even(attrs["range_max"]),
    {},
    "uniform_candidate_sampler([[3]], 1, 4, true, 10",
)
LOG_UNIFORM = _sampler(
    "LogUniform",
    "Draws classes, those with low numbers most often.",
    lambda attrs: Zipf(attrs["range_max"]),
    {},
    "log_uniform_candidate_sampler([[3]], 1, 4, true, 100",
)
FIXED_UNIGRAM = _sampler(
    "FixedUnigram",
    "Draws classes in proportion to their listed counts.",
    Listed,
    {
        "vocab_file": Attr("string", ""),
        "distortion": Attr("float", 1.0),
        "num_reserved_ids": Attr("int", 0),
        "num_shards": Attr("int", 1, minimum=1),
        "shard": Attr("int", 0, minimum=0),
        "unigrams": Attr("list(float)", ()),
    },
    "fixed_unigram_candidate_sampler([[3]], 1, 2, true, 4, unigrams=[9, 5, 2, 1]",
)


@function("nn.uniform_candidate_sampler", "random.uniform_candidate_sampler", example=UNIFORM.example)
def uniform_candidate_sampler(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: Any = None,
    name: str | None = None,
) -> Candidates:
    """`num_sampled` classes below `range_max`, each as likely as any other. With `unique`, all differ.

    It also gives how often each of `true_classes`, and each sampled class, is expected in such a draw.
    """
    return _sample(UNIFORM, true_classes, (num_true, num_sampled, unique, range_max), seed, name)


@function("nn.log_uniform_candidate_sampler", "random.log_uniform_candidate_sampler", example=LOG_UNIFORM.example)
def log_uniform_candidate_sampler(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: Any = None,
    name: str | None = None,
) -> Candidates:
    """As `uniform_candidate_sampler`, with a chance near 1 / k for class k, as the kth commonest word has."""
    return _sample(LOG_UNIFORM, true_classes, (num_true, num_sampled, unique, range_max), seed, name)


@function("nn.fixed_unigram_candidate_sampler", "random.fixed_unigram_candidate_sampler", example=FIXED_UNIGRAM.example)
def fixed_unigram_candidate_sampler(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    vocab_file: str = "",
    distortion: float = 1.0,
    num_reserved_ids: int = 0,
    num_shards: int = 1,
    shard: int = 0,
    unigrams: Any = (),
    seed: Any = None,
    name: str | None = None,
) -> Candidates:
    """As `uniform_candidate_sampler`, with the chance of each class in proportion to unigrams[class] ** distortion."""
    refuse_options(
        "fixed_unigram_candidate_sampler",
        vocab_file=vocab_file or None,
        num_shards=None if num_shards == 1 else num_shards,
        shard=shard or None,
    )
    counts = {"distortion": distortion, "num_reserved_ids": num_reserved_ids, "unigrams": unigrams}
    return _sample(FIXED_UNIGRAM, true_classes, (num_true, num_sampled, unique, range_max), seed, name, **counts)


def _hits_shape(op: Operation) -> list[Shape]:
    _true_shape(op)
    with_rank(op, op.inputs[1], 1, "the sampled classes are one list, for the whole batch")
    return [Shape([None])] * 3


def _hits(xp: Namespace, true_classes: Array, sampled: Array) -> tuple[Array, Array, Array]:
    place_of = {each: place for place, each in enumerate(sampled.tolist())}  # its last, if it was drawn twice
    rows, columns = np.nonzero(np.isin(true_classes, sampled))
    places = np.array([place_of[each] for each in true_classes[rows, columns].tolist()], np.int64)
    return rows.astype(np.int32), places, np.full(len(rows), np.finfo(np.float32).min, np.float32)


ACCIDENTAL_HITS = OpDef(
    "ComputeAccidentalHits",
    "true_classes: int64, sampled_candidates: int64 -> indices: int32, ids: int64, weights: float32",
    {"num_true": Attr("int"), **SEEDS},
    summary="Finds the sampled classes that are an example's true class too.",
    shape=_hits_shape,
    kernel=_hits,
    gradient=NO_GRADIENT,
    host_only=True,
    example="rows, places, _ = compute_accidental_hits([[3], [7]], [5, 7, 1], 1)\nrun rows, places",
)


@function("nn.compute_accidental_hits", example=ACCIDENTAL_HITS.example)
def compute_accidental_hits(
    true_classes: Any, sampled_candidates: Any, num_true: int, seed: Any = None, name: str | None = None
) -> Hits:
    """For each sampled class that is also true: the example's row, the place among the samples, and a low score."""
    return Hits(
        *build(ACCIDENTAL_HITS, true_classes, sampled_candidates, num_true=num_true, name=name, **seed_attrs(seed))
    )
