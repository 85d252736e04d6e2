"""A GraphDef's library of functions. tfsh reads only their names, so it cannot export a node that calls one."""

from __future__ import annotations

from tfsh.errors import TfshValueError
from tfsh.formats.attr_values import DATASET_FUNCTION, Message
from tfsh.graph.graph import Graph


class UnreadFunctions(set[str]):
    """The names of the functions in the files that a graph has imported."""


def has_functions(graph: Graph) -> bool:
    attrs = (attr for op in graph.operations for attr in op.op_def.attrs.values())
    return bool(graph.store(UnreadFunctions)) or any(attr.kind == "func" for attr in attrs)


def refuse_calls(message: Message, graph: Graph) -> None:
    """`message` is the part of the graph that is about to be exported."""
    unread = graph.store(UnreadFunctions)
    for node in message.node:
        called = [node.op, *(each.name for value in node.attr.values() for each in (value.func, *value.list.func))]
        if name := next((each for each in called if each.startswith(DATASET_FUNCTION)), None):
            raise TfshValueError(
                "not-supported",
                f"tfsh cannot export the function that a dataset's `{name.removeprefix(DATASET_FUNCTION)}` made, "
                f"which the node {node.name!r} calls",
                help="build the model on placeholders for the export, or use `make_initializable_iterator()` and "
                "apply the function to what `get_next()` gives",
            )
        if name := next((each for each in called if each in unread), None):
            raise TfshValueError(
                "not-supported",
                f"the node {node.name!r} calls the function {name!r} of an imported file, which tfsh cannot export",
                help="use the file that was imported; or freeze the graph in TensorFlow first, which inlines its calls",
            )
