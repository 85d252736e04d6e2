"""Summary ops. Each gives one string: a Summary message that a FileWriter passes on to TensorBoard."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

import numpy as np

from tfsh.diagnosis.causes.nothing import gave_none
from tfsh.diagnosis.reading import may_repeat, names_bound
from tfsh.errors import HERE, InsertBefore, InvalidArgumentError, Span, TfshError, TfshTypeError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.current import current, default_graph
from tfsh.graph.literal import Literal
from tfsh.graph.naming import check_is_text
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.ops.core import shape_rules
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.reporting import summary_values

SUMMARIES = "summaries"


def _encoded(values: list[Any]) -> Array:
    from tfsh.graph.messages import Summary

    return np.array(Summary(value=values).SerializeToString(), object)


def decoded(summary: bytes) -> Any:
    """The Summary message in these bytes, or None if they hold none."""
    from google.protobuf.message import DecodeError

    from tfsh.graph.messages import Summary

    try:
        return Summary.FromString(summary)
    except DecodeError:
        return None


def _tags(tags: Array) -> list[str]:
    return [tag.decode("utf-8", "replace") for tag in np.asarray(tags, object).ravel()]


def _one_tag(tag: Array) -> str:
    if np.size(tag) != 1:
        raise InvalidArgumentError("wrong-rank", "this summary takes one tag", help="pass a single string")
    return _tags(tag)[0]


def _scalars(xp: Namespace, tags: Array, values: Array, *, op: Operation) -> Array:
    if np.shape(tags) != np.shape(values):
        value = op.inputs[1]
        raise InvalidArgumentError(
            "wrong-rank",
            f"a scalar summary records one number, and {value.label} has the shape {list(np.shape(values))}",
            help=f"record `reduce_mean({spelling(value)})`, or all its values with summary.histogram",
        ).about(value, "is not a scalar")
    pairs = zip(_tags(tags), np.ravel(values).astype(np.float32).tolist(), strict=True)
    return _encoded([{"tag": tag, "simple_value": value} for tag, value in pairs])


SCALAR_SUMMARY = OpDef(
    "ScalarSummary",
    "tags: string, values: T -> summary: string",
    {"T": type_attr(dtypes.NUMBERS)},
    summary="Records a number under a tag, for a curve in TensorBoard.",
    shape=shape_rules.scalar,
    kernel=_scalars,
    gradient=NO_GRADIENT,
    host_only=True,
    example='loss = const 0.5\nwriter = summary.FileWriter("logs")\n'
    'writer.add_summary((run summary.scalar("loss", loss)), 0)',
)


@function("summary.scalar", example=SCALAR_SUMMARY.example)
def scalar(name: str, tensor: Any, collections: Any = None, family: str | None = None) -> Tensor:
    """A node that records one number. Run it and give the result to a FileWriter, to see a curve."""
    return _summary(SCALAR_SUMMARY, name, tensor, collections, family)


def _histogram(xp: Namespace, tag: Array, values: Array, *, op: Operation) -> Array:
    if not np.isfinite(values).all():
        raise InvalidArgumentError(
            "not-finite",
            f"the histogram {_one_tag(tag)!r} has no bucket for {'nan' if np.isnan(values).any() else 'inf'}",
            help="if training has blown up, lower the learning rate; `trace` shows where the values went wrong",
        ).about(op.inputs[1], "is not finite")
    return _encoded([{"tag": _one_tag(tag), "histo": summary_values.histogram_fields(np.asarray(values))}])


HISTOGRAM_SUMMARY = OpDef(
    "HistogramSummary",
    "tag: string, values: T -> summary: string",
    {"T": type_attr(dtypes.NUMBERS, dtypes.float32)},
    summary="Records how a tensor's values are spread.",
    shape=shape_rules.scalar,
    kernel=_histogram,
    gradient=NO_GRADIENT,
    host_only=True,
    example='spread = summary.histogram("weights", [0.1, -0.2, 0.3])\n'
    'summary.FileWriter("logs").add_summary((run spread), 0)',
)


@function("summary.histogram", example=HISTOGRAM_SUMMARY.example)
def histogram(name: str, values: Any, collections: Any = None, family: str | None = None) -> Tensor:
    """A node that records how the values of a tensor of any shape are spread."""
    return _summary(HISTOGRAM_SUMMARY, name, values, collections, family)


def _images(xp: Namespace, tag: Array, batch: Array, *, max_images: int, bad_color: Literal, op: Operation) -> Array:
    shape = np.shape(batch)
    if len(shape) != 4 or shape[3] not in summary_values.COLOUR_TYPES or 0 in shape:
        raise InvalidArgumentError(
            "wrong-rank",
            f"images have the shape [count, height, width, 1, 3 or 4 colours], none of them 0, not {list(shape)}",
            help=f"for flat 28 by 28 grey pictures, pass `reshape({spelling(op.inputs[1])}, [-1, 28, 28, 1])`",
        ).about(op.inputs[1], f"is {list(shape)}")
    values = []
    for index, picture in enumerate(batch[:max_images]):
        png = summary_values.to_png(summary_values.to_pixels(picture, bad_color.array))
        fields = {"height": shape[1], "width": shape[2], "colorspace": shape[3], "encoded_image_string": png}
        values.append({"tag": f"{_one_tag(tag)}/image" + (f"/{index}" if max_images > 1 else ""), "image": fields})
    return _encoded(values)


IMAGE_SUMMARY = OpDef(
    "ImageSummary",
    "tag: string, tensor: T -> summary: string",
    {
        "max_images": Attr("int", 3, minimum=1),
        "T": type_attr((dtypes.uint8, *dtypes.FLOATS), dtypes.float32),
        "bad_color": Attr("tensor", Literal(dtypes.uint8, (4,), np.array([255, 0, 0, 255], np.uint8))),
    },
    summary="Records the first few pictures of a batch.",
    shape=shape_rules.scalar,
    kernel=_images,
    gradient=NO_GRADIENT,
    host_only=True,
    example='pictures = summary.image("ramp", reshape(linspace(0.0, 1.0, 16), [1, 4, 4, 1]))\n'
    'summary.FileWriter("logs").add_summary((run pictures), 0)',
)


@function("summary.image", example=IMAGE_SUMMARY.example)
def image(name: str, tensor: Any, max_outputs: int = 3, collections: Any = None, family: str | None = None) -> Tensor:
    """A node that records up to `max_outputs` pictures from a [count, height, width, colours] batch."""
    return _summary(IMAGE_SUMMARY, name, tensor, collections, family, max_images=max_outputs)


def _merged(xp: Namespace, *summaries: Array) -> Array:
    messages = [decoded(each) for summary in summaries for each in np.asarray(summary, object).ravel()]
    if any(message is None for message in messages):
        advice = "merge what summary.scalar, summary.histogram and summary.image give"
        raise InvalidArgumentError("bad-argument", "one of the merged strings is not a summary", help=advice)
    values = [value for message in messages for value in message.value]
    for tag, count in Counter(value.tag for value in values if value.tag).items():
        if count > 1:
            raise InvalidArgumentError("bad-argument", f"the summary {tag!r} is merged twice", help="list each once")
    return _encoded(values)


MERGE_SUMMARY = OpDef(
    "MergeSummary",
    "inputs: N * string -> summary: string",
    {"N": Attr("int", minimum=1)},
    summary="Joins several summaries into one.",
    shape=shape_rules.scalar,
    kernel=_merged,
    gradient=NO_GRADIENT,
    host_only=True,
    example='both = summary.merge([summary.scalar("a", 1.0), summary.scalar("b", 2.0)])\n'
    'summary.FileWriter("logs").add_summary((run both), 0)',
)


@function("summary.merge", example=MERGE_SUMMARY.example)
def merge(inputs: Any, collections: Any = None, name: str | None = None) -> Tensor:
    """One node that records all of these summaries."""
    name = None if name is None else _cleaned(name)
    with name_scope(name, "Merge"):
        return _collected(build(MERGE_SUMMARY, inputs, name=name), () if collections is None else collections)


@function(
    "summary.merge_all",
    example='summary.scalar("a", 1.0); summary.scalar("b", 2.0)\n'
    'summary.FileWriter("logs").add_summary((run summary.merge_all()), 0)',
)
def merge_all(key: Any = SUMMARIES, scope: str | None = None, name: str | None = None) -> Tensor | None:
    """One node that records every summary made so far, or `none` if there is none."""
    found = default_graph().get_collection(key, scope)
    if not found:
        site = current().site
        gave_none(lambda error: _explain_none(error, site))
    return merge(found, name=name) if found else None


def _explain_none(error: TfshError, site: Span | None) -> None:
    error.help = "merge_all gives `none` while there is no summary to merge, so call it after the summaries are made"
    run = current().site
    if site and run and not may_repeat(run) and default_graph().get_collection(SUMMARIES):
        error.suggest(*(InsertBefore(HERE, f"{name} = summary.merge_all()") for name in names_bound(site)))


def _summary(op_def: OpDef, name: str, value: Any, collections: Any, family: str | None, **attrs: Any) -> Tensor:
    if name is None:
        raise TfshValueError("bad-node-name", "a summary needs a name", help='`summary.scalar("loss", loss)`')
    # TensorBoard groups charts by the first part of the tag, so a family goes in front of every scope.
    prefix = "" if family is None else f"{_cleaned(family)}/"
    with name_scope(prefix + _cleaned(name)) as scope:
        node = build(op_def, prefix + scope.rstrip("/"), value, name=scope, **attrs)
    return _collected(node, [SUMMARIES] if collections is None else collections)


def _cleaned(name: str) -> str:
    check_is_text(name)
    return re.sub(r"[^-/\w.]", "_", name).lstrip("/")


def _collected(node: Tensor, keys: Any) -> Tensor:
    if not isinstance(keys, list | tuple) or not all(isinstance(key, str) for key in keys):
        raise TfshTypeError("bad-argument", "`collections` is a list of names", help='write `collections=["train"]`')
    for key in keys:
        default_graph().add_to_collection(key, node)
    return node
