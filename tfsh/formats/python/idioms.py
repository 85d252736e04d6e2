"""Groups of nodes that one TensorFlow call builds: a variable, a summary, or scaled random numbers."""

from __future__ import annotations

from typing import NamedTuple

from tfsh.formats.python import spelling
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import OpDef
from tfsh.ops.core.sources import CONST
from tfsh.ops.math.arithmetic import ADD, MUL, SUB
from tfsh.ops.random.distributions import RANDOM_STANDARD_NORMAL, RANDOM_UNIFORM, TRUNCATED_NORMAL
from tfsh.ops.random.seeds import DEFAULT_GRAPH_SEED, SEED_LIMIT
from tfsh.ops.reporting.summaries import HISTOGRAM_SUMMARY, IMAGE_SUMMARY, SCALAR_SUMMARY

_NORMAL = {RANDOM_STANDARD_NORMAL: "tf.random_normal", TRUNCATED_NORMAL: "tf.truncated_normal"}
_SUMMARIES = {
    SCALAR_SUMMARY: "tf.summary.scalar",
    HISTOGRAM_SUMMARY: "tf.summary.histogram",
    IMAGE_SUMMARY: "tf.summary.image",
}


class Idiom(NamedTuple):
    function: str
    arguments: dict[str, Tensor]  # by the name that the function gives to a constant there
    options: list[str]
    parts: list[Operation]  # the other nodes that the call builds
    name_first: bool = False


def variable_idiom(variable: Variable) -> Idiom | None:
    op, read, initializer, start = variable.op, variable.read.op, variable.initializer, variable.initial_value
    if initializer is None or start is None or variable.shape.sizes is None or start.shape != variable.shape:
        return None
    if (initializer.name, read.name) != (f"{op.name}/Assign", f"{op.name}/read"):
        return None
    if any(each.control_inputs for each in (op, read, initializer)):
        return None
    options = [] if variable.trainable else ["trainable=False"]
    return Idiom("tf.Variable", {"initial_value": initializer.inputs[1]}, options, [initializer, read])


def idiom_ending_at(op: Operation, graph_seed: int | None) -> Idiom | None:
    if op.op_def.is_foreign:
        return None
    return _summary_idiom(op) if op.kind in _SUMMARIES else _random_idiom(op, graph_seed)


def _summary_idiom(op: Operation) -> Idiom | None:
    tag_name, value_name = (argument.name for argument in op.op_def.inputs)
    tag = _part(op, op, 0, CONST, tag_name)
    if tag is None or tag.attrs["value"].sizes or tag.attrs["value"].array.item() != op.name.encode():
        return None
    options = [f"max_outputs={op.attrs['max_images']}"] if "max_images" in op.attrs else []
    return Idiom(_SUMMARIES[op.kind], {value_name: op.inputs[1]}, options, [tag], name_first=True)


def _random_idiom(op: Operation, graph_seed: int | None) -> Idiom | None:
    """Recognise ``draw * scale + offset``, if `op` is its last node."""
    product = _part(op, op, 0, MUL, "mul") if op.kind is ADD else None
    if product is None:
        return None
    kind = product.inputs[0].op.kind
    draw = _part(op, product, 0, kind, kind.name) if kind in (*_NORMAL, RANDOM_UNIFORM) else None
    seed = _seed_option(draw, graph_seed) if draw else None
    if draw is None or seed is None:
        return None
    options = [f"dtype={spelling.attr(draw.attrs['dtype'])}", *seed]
    if kind in _NORMAL:
        arguments = {"shape": draw.inputs[0], "mean": op.inputs[1], "stddev": product.inputs[1]}
        return Idiom(_NORMAL[kind], arguments, options, [draw, product])
    span = _part(op, product, 1, SUB, "sub")
    if span is None or span.inputs[1] is not op.inputs[1]:
        return None
    arguments = {"shape": draw.inputs[0], "min": span.inputs[1], "max": span.inputs[0]}
    return Idiom("tf.random_uniform", arguments, options, [draw, span, product])


def usable_seed(seed: int | None) -> int | None:
    """The graph's seed, if TensorFlow puts it into its nodes unchanged."""
    return seed if seed is not None and 0 < seed < SEED_LIMIT else None


def _part(whole: Operation, user: Operation, index: int, kind: OpDef, name: str) -> Operation | None:
    """The node behind an input of `user`, if it is as the call that makes `whole` would build it."""
    op = user.inputs[index].op
    alone = len(user.inputs[index].users) == 1 and not op.control_inputs and not op.op_def.is_foreign
    return op if alone and op.device == whole.device and op.kind is kind and op.name == f"{whole.name}/{name}" else None


def _seed_option(draw: Operation, graph_seed: int | None) -> list[str] | None:
    first, second = draw.attrs["seed"], draw.attrs["seed2"]
    if graph_seed is None and first == second == 0:
        return []
    if first == (graph_seed or DEFAULT_GRAPH_SEED) and 0 <= second < SEED_LIMIT:
        return [f"seed={second}"]
    return None
