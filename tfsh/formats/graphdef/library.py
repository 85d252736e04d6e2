"""A GraphDef's library of functions. tfsh reads only their names, so it cannot export their callers again."""

from __future__ import annotations

from tfsh.errors import TfshValueError
from tfsh.formats.attr_values import DATASET_FUNCTION, Message
from tfsh.formats.function_defs import function_keys
from tfsh.graph.graph import Graph


class UnreadFunctions(set[str]):
    """The names of the functions in the files that a graph has imported."""


def has_functions(graph: Graph) -> bool:
    return bool(graph.store(UnreadFunctions)) or any(map(function_keys, graph.operations))


def refuse_calls(message: Message, graph: Graph, *, as_program: bool = False) -> None:
    """`message` is the part of the graph that is about to be exported."""
    unread = graph.store(UnreadFunctions)
    for node in message.node:
        called = [node.op, *(each.name for value in node.attr.values() for each in (value.func, *value.list.func))]
        if any(each.startswith(DATASET_FUNCTION) for each in called):
            raise TfshValueError(
                "not-supported",
                f"the dataset of the node {node.name!r} calls this program's own code, which a file cannot hold",
                help="for the export, build the model on placeholders, or on a dataset with no generator or py_func",
            )
        if name := next((each for each in called if each in unread), None):
            raise TfshValueError(
                "not-supported",
                f"the node {node.name!r} calls the function {name!r} of an imported file, which tfsh cannot export",
                help="use the file that was imported; or freeze the graph in TensorFlow first, which inlines its calls",
            )
        if as_program and any(value.HasField("func") for value in node.attr.values()):
            fault = f"the node {node.name!r} calls a function, which tfsh cannot write as a program"
            raise TfshValueError("not-supported", fault, help="export a .pb or .pbtxt file, which can hold it")
