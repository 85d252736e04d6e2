"""Tries each cause that fits an error's name, once, when the error is first given its place."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence

from tfsh.diagnosis.causes.nothing import blame_none
from tfsh.diagnosis.causes.sizes import blame_channels_first, blame_flattening
from tfsh.diagnosis.reading import tokens
from tfsh.errors import OpError, Replace, Span, TfshError
from tfsh.graph.current import default_graph
from tfsh.graph.mentions import Mention
from tfsh.graph.nodes import Tensor
from tfsh.graph.renamed import node_meant

SIZE_CLASHES = ("label-shape", "broadcast-mismatch", "shape-mismatch")


def find_cause(error: TfshError, span: Span, mentions: Sequence[Mention]) -> None:
    values = [*(remark.subject for remark in error.remarks), *(mention.value for mention in mentions)]
    tensors = [] if isinstance(error, OpError) else [each for each in values if isinstance(each, Tensor)]
    if error.name in SIZE_CLASHES:
        blame_flattening(error, {each: size for each in tensors if each.shape.dims and (size := each.shape.dims[0])})
    if error.name == "bad-window" or (error.name in SIZE_CLASHES and "channel" in error.message + error.help):
        blame_channels_first(error, tensors)
    with contextlib.suppress(TfshError):  # With no program running, there is no graph to ask.
        if error.name == "no-such-node":
            _rename_nodes(error, span)
        elif re.search(r"\b[Nn]one(Type)?\b", error.message):
            blame_none(error, span)


def _rename_nodes(error: TfshError, span: Span) -> None:
    """A run names several nodes, and an import has moved them all."""
    graph, edits = default_graph(), []
    for token in tokens(span):
        name = re.fullmatch(r"""(["'])([\w./-]+)(:\d+)?\1""", token.text)
        if name and name[2] not in graph.by_name and (op := node_meant(graph, name[2])):
            edits.append(Replace(token, f'"{op.name}{name[3] or ""}"'))
    if edits:
        error.suggest(*edits)
