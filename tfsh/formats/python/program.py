"""Write a graph as a whole `tf.compat.v1` program, in the names that the student gave its nodes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tfsh.formats.attr_values import Message
from tfsh.formats.graphdef.importer import import_graph_def
from tfsh.formats.python import spelling
from tfsh.formats.python.body import Body
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Node, Operation, Tensor, Variable, operation_of
from tfsh.graph.walks import ancestors

_OPENING = '''\
"""A graph for TensorFlow 1.13 and later."""

{imports}import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()  # Build a graph first and run it afterwards, as tfsh does.'''

_HELPERS = {
    "node": '''
def attr_value(value):
    if isinstance(value, tf.AttrValue):
        return value
    fields = {}
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, tf.DType):
            field, item = "type", item.as_datatype_enum
        elif isinstance(item, tf.TensorShape):
            field, item = "shape", item.as_proto()
        elif hasattr(item, "encode"):
            field, item = "s", item.encode()
        else:
            field = {bool: "b", int: "i", float: "f", bytes: "s"}.get(item.__class__, "tensor")
        fields[field] = fields.get(field, []) + [item] if isinstance(value, list) else item
    return tf.AttrValue(list=fields) if isinstance(value, list) else tf.AttrValue(**fields)


def node(op_type, inputs, node_name, **attrs):
    """Add one operation of a type that TensorFlow has no plain function for."""
    tensors = [tf.convert_to_tensor(each) for each in inputs]
    values = {key: attr_value(value) for key, value in attrs.items()}
    return tf.get_default_graph().create_op(op_type, tensors, None, name=node_name, attrs=values)
''',
    "ref": '''
def ref(variable):
    """The variable's own storage, which an update changes. Anywhere else, a variable stands for its value."""
    return variable.op.outputs[0]
''',
}


def python_program(graph: Graph, shell_names: Mapping[str, Any], frozen: Message | None = None) -> str:
    """The program that builds the graph, or the frozen part of it."""
    bound = {name: value for name, value in shell_names.items() if _is_made_of_nodes(value, graph)}
    if frozen is not None:
        graph = Graph()
        import_graph_def(graph, frozen, "the frozen graph")
        twins = {name: _twin(value, graph) for name, value in bound.items() if isinstance(value, Node)}
        bound = {name: twin for name, twin in twins.items() if twin is not None}
    names = spelling.PythonNames()
    python = {name: names.take(name) for name in bound}
    named: dict[Node, str] = {}
    for name, value in bound.items():
        for node in value if isinstance(value, list | tuple) else ():
            named.setdefault(node, "")
        if isinstance(value, Node) and (not named.get(value) or value.alias == name):
            named[value] = python[name]
    body = Body(graph, named, names)
    further = [f"{python[name]} = {text}" for name in bound if (text := _spelled(bound[name], body)) != python[name]]
    built = "\n".join([*body.lines, *([""] if further else []), *further])
    helpers = body.helpers | ({"ref"} if any("ref(" in line for line in further) else set())
    imports = "import base64\n\nimport numpy as np\n" if "np.frombuffer(" in built else ""
    parts = [
        _OPENING.format(imports=imports) + (f"\ntf.set_random_seed({body.seed})" if body.seed else ""),
        *(text for name, text in _HELPERS.items() if name in helpers),
        built,
        _main(graph, body, [value for value in bound.values() if isinstance(value, Tensor | Operation)]),
    ]
    return "\n\n\n".join(part.strip("\n") for part in parts if part) + "\n"


def _is_made_of_nodes(value: Any, graph: Graph) -> bool:
    items = value if isinstance(value, list | tuple) and value else [value]
    return all(isinstance(item, Node) and item.graph is graph and not operation_of(item).removed for item in items)


def _twin(node: Node, frozen: Graph) -> Node | None:
    op = frozen.by_name.get(operation_of(node).name)
    if op is None or isinstance(node, Operation):
        return op
    return op.outputs[0 if isinstance(node, Variable) else node.value_index]


def _spelled(value: Any, body: Body) -> str:
    if isinstance(value, list | tuple):
        return "[" + ", ".join(_spelled(item, body) for item in value) + "]"
    return body.spelled[value]


def _main(graph: Graph, body: Body, named: list[Tensor | Operation]) -> str:
    """Open a session, initialize what needs no feed, and show how a run is written."""
    variables = [each for each in dict.fromkeys(graph.variable_of.values()) if each.initializer]
    initializers = [each.initializer for each in variables if each.initializer]
    lines = ['print("The graph has", len(session.graph.get_operations()), "operations.")']
    if initializers and not _feeds(initializers):
        lines.append("session.run(tf.global_variables_initializer())")
        apart = [each.initializer for each in variables if each.initializer and each.op not in body.idioms]
        lines += [f"session.run({body.spelled[initializer]})" for initializer in apart]
    if named:
        last = max(named, key=lambda node: operation_of(node).id)
        feeds = ", ".join(f"{body.spelled[op.outputs[0]]}: ..." for op in _feeds([operation_of(last)]))
        lines.append(f"# For example: session.run({body.spelled[last]}{f', feed_dict={{{feeds}}}' if feeds else ''})")
    return "\n".join(
        [
            'if __name__ == "__main__":',
            "    with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:",
            *(f"        {line}" for line in lines),
        ]
    )


def _feeds(roots: list[Operation]) -> list[Operation]:
    return [op for op in ancestors(roots) if op.op_def.role == "placeholder"]
