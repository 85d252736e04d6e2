"""The function of a dataset as a FunctionDef, in the library of a GraphDef, so that TensorFlow can run it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.formats.attr_values import Message
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.walks import ancestors
from tfsh.library.input.functions import FunctionGraph


def is_plain(function: Any) -> bool:
    """Whether it is all nodes, and calls none of the program's own code."""
    return isinstance(function, FunctionGraph) and not any(
        op.type.startswith("PyFunc") or not all(is_plain(op.attrs[key]) for key in function_keys(op))
        for op in function.operations
    )


def function_keys(op: Operation) -> list[str]:
    return [key for key, attr in op.op_def.attrs.items() if attr.kind == "func"]


def add_function(library: Message, function: FunctionGraph, write: Callable[..., None], *, closed: bool) -> str:
    """Give its name. A `closed` function takes no captured tensors, so it gets copies of the nodes that make them."""
    import hashlib

    from tfsh.graph.messages import FunctionDef

    made = FunctionDef()
    arguments = [*function.arguments, *(() if closed else function.captured.values())]
    outside = {inner: outer for outer, inner in function.captured.items()} if closed else {}
    copied = ancestors(tensor.op for tensor in outside.values())
    own = [op for op in function.operations if not any(each in arguments or each in outside for each in op.outputs)]

    def name_of(op: Operation) -> str:
        return op.name if op.graph is function else f"captured/{op.name}"

    def edge(tensor: Tensor) -> str:
        if tensor in arguments:
            return f"input_{arguments.index(tensor)}"
        tensor = outside.get(tensor, tensor)
        op_def, attrs = tensor.op.op_def, tensor.op.attrs
        places = [f"{each.name}:{n}" for each in op_def.outputs for n in range(len(op_def.dtypes_of(each, attrs)))]
        return f"{name_of(tensor.op)}:{places[tensor.value_index]}"

    for op in (*copied, *own):
        write(node := made.node_def.add(), op, library)
        node.name = name_of(op)
        node.input[:] = [*map(edge, op.inputs), *(f"^{name_of(other)}" for other in op.control_inputs)]
        node.attr.pop("_class", None)
        made.signature.is_stateful |= op.op_def.stateful
    for tensor in arguments:
        made.signature.input_arg.add(name=edge(tensor), type=tensor.dtype.enum)
    for index, tensor in enumerate(function.results):
        made.signature.output_arg.add(name=f"output_{index}", type=tensor.dtype.base_dtype.enum)
        made.ret[f"output_{index}"] = edge(tensor)
    # Named by its contents, it cannot clash with another function of the graph that imports it.
    digest = hashlib.sha256(made.SerializeToString(deterministic=True)).hexdigest()[:12]
    made.signature.name = name = f"{function.name}_{digest}"
    if all(each.signature.name != name for each in library.function):
        library.function.append(made)
    return name
