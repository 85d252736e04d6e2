"""`import_graph_def`: adds the nodes of a GraphDef message to the default graph."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.nodes import Node, Tensor
from tfsh.graph.wording import nearest, shown
from tfsh.ops.core.conversion import convert_to_tensor


@function(
    "import_graph_def",
    "graph_util.import_graph_def",
    example='g = Graph()\nwith g.as_default() { multiply(placeholder(f32, name="x"), 2, name="y") }\n'
    'run import_graph_def(g.as_graph_def(), {"x:0": const 4.0}, ["y:0"])',
)
def import_graph_def(
    graph_def: Any, input_map: Any = None, return_elements: Any = None, name: str | None = None
) -> list[Node] | None:
    """Add a GraphDef's nodes inside the scope `name`, which is "import" unless given.

    `input_map` puts tensors of this graph in the place of the named ones. The result has a node for
    each name in `return_elements`.
    """
    from tfsh.formats.graphdef import importer

    message = as_message(graph_def, "GraphDef")
    if not isinstance(input_map, dict | None) or not isinstance(return_elements, list | tuple | None):
        advice = 'write `input_map={"x:0": x}`, `return_elements=["y:0"]`'
        raise TfshTypeError("bad-argument", "`input_map` is a dict, and `return_elements` a list", help=advice)
    check_names([*(input_map or ()), *(return_elements or ())], [node.name for node in message.node])
    stand_ins = {key: convert_to_tensor(value) for key, value in (input_map or {}).items()}
    graph = default_graph()
    prefix = graph.scope_name("import" if name is None else name)
    renamed = importer.import_graph_def(graph, message, "the GraphDef", prefix)

    def imported(old: str) -> Node:
        node, colon, index = old.partition(":")
        return graph.element(renamed.get(node, prefix + node) + colon + index)

    for key, tensor in stand_ins.items():
        _replace(imported(key if ":" in key else f"{key}:0"), tensor)
    return None if return_elements is None else [imported(each) for each in return_elements]


def as_message(value: Any, kind: str) -> Any:
    """The language holds a message inside a wrapper, and Python holds it as it is."""
    message = getattr(value, "message", value)
    if getattr(getattr(message, "DESCRIPTOR", None), "name", None) == kind:
        return message
    advice = "pass `g.as_graph_def()`" if kind == "GraphDef" else f"pass a {kind}, as tfsh's functions give it"
    raise TfshTypeError("bad-argument", f"a {kind} is needed here, not {shown(value)}", help=advice)


def check_names(wanted: list[Any], known: list[str]) -> None:
    for name in wanted:
        if not isinstance(name, str) or name.partition(":")[0] not in known:
            close = nearest(str(name), known, loosely=True)
            advice = f'did you mean "{close}"?' if close else "each of its `node`s has a `name`"
            raise TfshValueError("no-such-node", f"the GraphDef has no node for {shown(name)}", help=advice)


def _replace(old: Any, new: Tensor) -> None:
    if not old.dtype.is_compatible_with(new.dtype) or not old.shape.fits(new.shape):
        message = f"{new.label} is {new.type_text}, so it cannot stand for {old.name}, which is {old.type_text}"
        raise TfshValueError("bad-argument", message, help="map each name to a tensor of its dtype and shape")
    for user in list(old.users):
        user.replace_input(user.inputs.index(old), new)
