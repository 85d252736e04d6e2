"""Completes the classes of `tfsh.graph`: fills in the table of `tfsh.graph.later`, and offers them to programs."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError
from tfsh.formats import op_defs, protos
from tfsh.graph.calls import function
from tfsh.graph.graph import Graph
from tfsh.graph.later import later
from tfsh.graph.nodes import Node, Variable
from tfsh.graph.wording import shown
from tfsh.library import variables
from tfsh.library.training.sparse_gradients import densified
from tfsh.ops.arrays import indexing
from tfsh.ops.core import plumbing
from tfsh.ops.math import operators
from tfsh.ops.state import storage
from tfsh.runtime.context import current_context
from tfsh.runtime.session import Session
from tfsh.tf import checkpoints


def _run(node: Node, feed_dict: Any, session: Any) -> Any:
    if session is not None and not isinstance(session, Session):
        message = f"`session` must be a session, not {shown(session)}"
        raise TfshValueError("bad-argument", message, help="open one with `s = Session()`, or leave it out")
    return (session or current_context().session).run(node, feed_dict)


later.binary, later.unary, later.subscript = operators.binary, operators.unary, indexing.subscript
later.assign, later.assign_add, later.assign_sub = storage.assign, storage.assign_add, storage.assign_sub
later.build_variable, later.initialized_value = variables.build_variable, variables.initialized_value
later.identity, later.densified, later.run = plumbing.identity, densified, _run
later.open_checkpoint, later.write_checkpoint = checkpoints.open_checkpoint, checkpoints.write_checkpoint
later.node_def, later.graph_def, later.op_def_text = protos.node_def, protos.graph_def, op_defs.op_def_text
later.node_text = lambda op: protos.proto_text(protos.node_def(op))

function("Variable", example='w = Variable([1.0, 2.0], name="w")\ninit\nrun w')(Variable)
function("Graph", example="g = Graph()\nwith g.as_default() { x = const 1 }\nx.graph is g")(Graph)
