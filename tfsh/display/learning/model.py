"""What `model` shows, as data: each layer's output, variables, parameters and cost."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from posixpath import commonpath, dirname
from typing import NamedTuple

from tfsh.advice.clues import is_update
from tfsh.advice.running.replay import shapes_when_fed
from tfsh.display.learning.layers import LOOKUPS, ModelLayer, find_layers, forward_ops, weights_behind
from tfsh.display.learning.names import distinct_name
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.shapes import Shape
from tfsh.graph.walks import ancestors, reached
from tfsh.ops.core.sources import PLACEHOLDER
from tfsh.ops.input.iterators import GET_NEXT
from tfsh.ops.math.arithmetic import MUL
from tfsh.ops.math.unary import RSQRT
from tfsh.ops.nn.convolution import CONV2D, CONV2D_BACKPROP_INPUT
from tfsh.ops.nn.normalization import FUSED_BATCH_NORM
from tfsh.ops.nn.pooling import AVG_POOL, MAX_POOL

_KINDS = {
    CONV2D: "conv", CONV2D_BACKPROP_INPUT: "deconv", FUSED_BATCH_NORM: "norm", MAX_POOL: "max pool",
    AVG_POOL: "average pool", MUL: "scale", **dict.fromkeys(LOOKUPS, "lookup"),
}  # fmt: skip


class Weight(NamedTuple):
    name: str
    shape: str
    size: int | None
    trainable: bool


class LayerRow(NamedTuple):
    name: str
    kind: str
    output: str
    weights: Sequence[Weight] = ()
    cost: int | None = 0  # multiply-adds for one example; None where sizes are unknown
    in_loop: bool = False  # the cost is then that of one turn


class ModelSummary(NamedTuple):
    loss: str
    rows: list[LayerRow]
    unused: list[Weight]  # the trainable variables that the loss does not need


def summarize(graph: Graph, loss: Tensor | None) -> ModelSummary:
    """Of all that the loss needs, or with no loss of the whole graph."""
    ops = forward_ops([loss.op]) if loss is not None else _without_training(graph)
    layers = find_layers(ops)
    needed = ancestors(op for layer in layers for op in layer.ops)
    inputs = [x for op in needed if op.kind in (PLACEHOLDER, GET_NEXT) for x in op.outputs]
    inputs = [x for x in inputs if x.shape.ndims != 0 and x.users]
    # With a batch fed, the rules of shapes settle the sizes that the graph leaves open.
    batched = [x.shape.dims for x in (*inputs, *(layer.output for layer in layers)) if len(x.shape.dims or ()) > 1]
    batch = next((dims[0] for dims in batched if dims and dims[0]), 1)
    shape_of = shapes_when_fed(ops, {x: Shape([batch, *d[1:]]) for x in inputs if (d := x.shape.dims) and d[0] is None})
    rows = [LayerRow(distinct_name(x), "input", x.shape.text) for x in inputs]
    rows += [_row(layer, shape_of, batch) for layer in layers]
    used = dict.fromkeys(weights_behind(ops).values())
    placed = {variable for layer in layers for variable in layer.variables}
    if loose := [_weight(each) for each in used if each not in placed]:
        rows.append(LayerRow("others" if layers else "variables", "", "", loose))
    unused = [
        _weight(each) for each in dict.fromkeys(graph.variable_of.values()) if each.trainable and each not in used
    ]
    return ModelSummary("" if loss is None else distinct_name(loss), rows, unused)


def _without_training(graph: Graph) -> list[Operation]:
    """The nodes that compute with trainable variables, less those that follow from a gradient or an update."""
    # The order of making will not do for a walk: the node that brings a weight into a loop comes after its user.
    followers: defaultdict[Operation, list[Operation]] = defaultdict(list)
    for op in graph.operations:
        for other in op.predecessors:
            followers[other].append(op)
    training = reached((op for op in graph.operations if op.is_gradient or is_update(op)), followers.__getitem__)

    def users(op: Operation) -> Iterator[Operation]:
        return (user for y in op.outputs for user in y.users if user.outputs and user not in training)

    return forward_ops(reached((variable.op for variable in graph.variable_of.values() if variable.trainable), users))


def _weight(variable: Variable) -> Weight:
    return Weight(distinct_name(variable.ref), variable.shape.text, variable.shape.num_elements(), variable.trainable)


def _row(layer: ModelLayer, shape_of: Callable[[Tensor], Shape], batch: int) -> LayerRow:
    costs = [_cost(op, shape_of, batch) for op in layer.ops]
    in_loop = any(op.flow is not None and op.flow.loop is not None for op in layer.uses)
    weights = [_weight(each) for each in layer.variables]
    scope = commonpath([dirname(each.name) for each in weights] or [""])
    weights = [each._replace(name=each.name.removeprefix(scope + "/")) for each in weights]
    cost = None if None in costs else sum(filter(None, costs))
    return LayerRow(layer.name, _kind(layer), layer.output.shape.text, weights, cost, in_loop)


def _kind(layer: ModelLayer) -> str:
    kinds = (op.kind for op in (*layer.uses, *layer.ops))
    words = [_KINDS.get(kind, "dense") for kind in kinds if kind in _KINDS or kind.matrix_product]
    first = words[0] if words else "shift"
    if any(op.kind is RSQRT for op in layer.ops) and first == "scale":
        first = "norm"
    repeats = sum(any(x.variable is layer.variables[0] for x in op.inputs) for op in layer.uses)
    bends = list(dict.fromkeys(op.type.lower() for op in layer.activations))
    kind = "gated" if len(bends) > 1 else " ".join([first, *bends]).strip()
    return kind + f" ×{repeats}" * (repeats > 1)


def _cost(op: Operation, shape_of: Callable[[Tensor], Shape], batch: int) -> int | None:
    """Each element of a product is a sum, and each of its terms is one multiply-add."""
    if not op.kind.matrix_product and op.kind not in (CONV2D, CONV2D_BACKPROP_INPUT):
        return 0
    result = op.inputs[2] if op.kind is CONV2D_BACKPROP_INPUT else op.outputs[0]
    sizes, weights = shape_of(result).dims, shape_of(op.inputs[1]).dims
    if not sizes or not weights:
        return None
    is_flipped = op.attrs.get("transpose_b") or op.attrs.get("adj_y")
    terms = [weights[-1 if is_flipped else -2]] if op.kind.matrix_product else weights[:-1]
    factors = [batch if sizes[0] is None else sizes[0], *sizes[1:], *terms]
    return None if None in factors else math.prod(each or 0 for each in factors) // batch
