"""A `.meta` file: a graph with its collections and the names of its Saver's nodes, as a MetaGraphDef message.

The format has no checksum, so tfsh puts one where the message has room for a version of the writer's own.
"""

from __future__ import annotations

import numbers
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from google.protobuf import text_format
from google.protobuf.message import DecodeError

from tfsh.errors import TfshError
from tfsh.formats import protos
from tfsh.formats.attr_values import Message
from tfsh.formats.checkpoints.bundle import damaged
from tfsh.formats.data import read_bytes
from tfsh.formats.graphdef.fields import has_comments
from tfsh.formats.graphdef.reader import as_text
from tfsh.graph.graph import GLOBAL_VARIABLES, TRAINABLE_VARIABLES, Graph
from tfsh.graph.messages import CollectionDef, MetaGraphDef, VariableDef, crc32c
from tfsh.graph.nodes import Node, Tensor, Variable
from tfsh.ops.state.storage import ASSIGN
from tfsh.runtime.writing import Kind
from tfsh.version import TENSORFLOW_VERSION

_SEAL = b"tfsh 1, crc32c %08x"
_SEALED = re.compile(rb"(?s).{4,8}?(tfsh 1, crc32c ([0-9a-f]{8}))")
# In these collections a variable is described whole. In any other it is only its tensor's name.
_OF_VARIABLES = (
    *(GLOBAL_VARIABLES, TRAINABLE_VARIABLES, "global_step"),
    *(f"{kind}_variables" for kind in ("local", "model", "moving_average", "metric")),
)
# TensorFlow's Python objects for these have no twin here. Their nodes are in the graph all the same.
_LEFT_OUT = ("cond_context", "while_context", "queue_runners", "savers")


def meta_graph_def(graph: Graph, graph_def: Message, saver_def: Message | None, keys: Iterable[Any] | None) -> Message:
    message = MetaGraphDef(
        meta_info_def={"tensorflow_version": TENSORFLOW_VERSION}, graph_def=graph_def, saver_def=saver_def
    )
    for key in graph.collections if keys is None else keys:
        if isinstance(key, str) and (items := graph.get_collection(key)) and (held := _collection_def(key, items)):
            message.collection_def[key].CopyFrom(held)
    return message


def _collection_def(key: str, items: Sequence[Any]) -> Message | None:
    """None for what only the program that made it can hold, such as a list of functions."""

    def are_all(kind: Any) -> bool:
        return all(isinstance(each, kind) for each in items)

    if key in _OF_VARIABLES:
        described = [_variable_def(each) for each in items if isinstance(each, Variable)]
        return CollectionDef(bytes_list={"value": [each.SerializeToString() for each in described]})
    if are_all(Node):
        return CollectionDef(node_list={"value": [each.name for each in items]})
    if are_all(str | bytes):
        return CollectionDef(bytes_list={"value": [each.encode() if isinstance(each, str) else each for each in items]})
    if are_all(numbers.Integral):
        return CollectionDef(int64_list={"value": map(int, items)}) if max(map(abs, items)) < 2**63 else None
    return CollectionDef(float_list={"value": map(float, items)}) if are_all(numbers.Real) else None


def _variable_def(variable: Variable) -> Message:
    return VariableDef(
        variable_name=variable.name,
        initializer_name=getattr(variable.initializer, "name", None),
        snapshot_name=variable.read.name,
        initial_value_name=getattr(variable.initial_value, "name", None),
        trainable=variable.trainable,
    )


def meta_graph_bytes(message: Message, as_text: bool) -> bytes:
    if as_text:
        return protos.proto_text(message).encode()
    message.meta_info_def.meta_graph_version = _SEAL % 0
    data = protos.serialized(message)
    message.meta_info_def.ClearField("meta_graph_version")
    return data.replace(_SEAL % 0, _SEAL % crc32c(data), 1)


def read_meta_graph(path: Path) -> Message:
    if not path.is_file():
        raise damaged(str(path), "it is not an ordinary file")
    data = read_bytes(path)
    if (seal := _SEALED.match(data)) and crc32c(data.replace(seal[1], _SEAL % 0, 1)) != int(seal[2], 16):
        raise damaged(str(path), "its checksum does not match")
    try:
        if (text := as_text(data)) is None:
            message = MetaGraphDef.FromString(data)
        else:
            message = text_format.Merge(text, MetaGraphDef(), allow_unknown_field=True)
    except (DecodeError, text_format.ParseError, RecursionError, ValueError):
        raise damaged(str(path), "it cannot be read as a MetaGraphDef") from None
    if not message.graph_def.HasField("versions") and not message.graph_def.node:
        raise damaged(str(path), "it holds no graph")
    return message


def _is_plain_meta_graph(path: Path) -> bool:
    """A damaged one is known by its seal. Comments show that a person has worked on it."""
    data = read_bytes(path)
    return bool(_SEALED.match(data) or (read_meta_graph(path) and not has_comments(as_text(data) or "")))


META_GRAPH = Kind("a MetaGraphDef", _is_plain_meta_graph, in_ledger=False)


def add_collections(graph: Graph, message: Message, scope: str, file: str) -> None:
    """The message's nodes must be in the graph already, inside `scope`."""
    try:
        for key in sorted(message.collection_def.keys() - _LEFT_OUT):
            held = set(map(id, graph.get_collection(key)))
            for item in _items(graph, key, message.collection_def[key], scope):
                if not (isinstance(item, Node) and id(item) in held):
                    graph.add_to_collection(key, item)
                if key == TRAINABLE_VARIABLES:  # Older files say so in no other way.
                    item.trainable = True
    except (TfshError, DecodeError, ValueError) as fault:
        raise damaged(file, f"a collection does not fit its graph: {fault}") from None


def _items(graph: Graph, key: str, collection: Message, scope: str) -> list[Any]:
    kind = collection.WhichOneof("kind")
    values = list(getattr(collection, kind).value) if kind else []
    if key in _OF_VARIABLES:
        described = map(VariableDef.FromString, collection.bytes_list.value)
        return [_variable(graph, each, scope) for each in described if not each.is_resource]
    return [graph.element(scope + name) for name in values] if kind == "node_list" else values


def _variable(graph: Graph, described: Message, scope: str) -> Variable:
    def tensor(name: str) -> Tensor:
        return graph.get_tensor_by_name(scope + name)

    ref = tensor(described.variable_name)
    if ref.op.op_def.role != "variable":
        raise ValueError(f"{ref.name} is no variable")
    if ref.variable is not None:
        return ref.variable
    start = tensor(described.initial_value_name) if described.initial_value_name else None
    initializer = (
        graph.get_operation_by_name(scope + described.initializer_name) if described.initializer_name else None
    )
    if start is None and initializer is not None and initializer.kind is ASSIGN:
        start = initializer.inputs[1]
    variable = Variable.__new__(Variable)
    variable.stand_for(ref, tensor(described.snapshot_name), start, initializer, described.trainable)
    return variable
