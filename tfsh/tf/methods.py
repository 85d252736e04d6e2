"""Completes the classes of `tfsh.graph`: fills in the table of `tfsh.graph.later`, and offers them to programs."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.graph import Graph
from tfsh.graph.later import later
from tfsh.graph.nodes import Node, Variable
from tfsh.graph.shapes import TensorShape
from tfsh.graph.slices import IndexedSlices
from tfsh.graph.wording import shown
from tfsh.runtime.context import current_context
from tfsh.runtime.session import Session


def _run(node: Node, feed_dict: Any, session: Any) -> Any:
    if session is not None and not isinstance(session, Session):
        message = f"`session` must be a session, not {shown(session)}"
        raise TfshValueError("bad-argument", message, help="open one with `s = Session()`, or leave it out")
    return (session or current_context().session).run(node, feed_dict)


later.run = _run
later.homes = {
    "tfsh.ops.math.operators": ("binary", "unary"),
    "tfsh.ops.core.plumbing": ("identity",),
    "tfsh.ops.arrays.indexing": ("subscript",),
    "tfsh.ops.state.storage": ("assign", "assign_add", "assign_sub"),
    "tfsh.library.variables": ("build_variable", "initialized_value"),
    "tfsh.library.training.sparse_gradients": ("densified",),
    "tfsh.formats.protos": ("node_def", "graph_def", "proto_text"),
    "tfsh.formats.op_defs": ("op_def_text",),
    "tfsh.formats.records": ("read_records",),
    "tfsh.tf.checkpoints": ("open_checkpoint", "write_checkpoint"),
    "tfsh.tf.raw_nodes": ("op_by_type", "shape_proto"),
}

function("Variable", example='w = Variable([1.0, 2.0], name="w")\ninit\nrun w')(Variable)
function("Graph", example="g = Graph()\nwith g.as_default() { x = const 1 }\nx.graph is g")(Graph)
function("TensorShape", example="tf.TensorShape([none, 2])")(TensorShape)
function(
    "IndexedSlices",
    example="rows = IndexedSlices(const [[1.0, 2.0], [3.0, 4.0]], const [2, 2], const [3, 2])\n"
    "run convert_to_tensor(rows)",
)(IndexedSlices)
