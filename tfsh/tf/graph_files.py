"""The functions that turn a graph into a protocol message or a file, and a .meta file into a graph."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError, warning
from tfsh.formats import protos
from tfsh.formats.attr_values import Message
from tfsh.graph.arguments import refuse_options
from tfsh.graph.calls import function
from tfsh.graph.current import default_graph
from tfsh.graph.graph import Graph
from tfsh.graph.wording import shown
from tfsh.runtime.context import current_context
from tfsh.tf.checkpoints import check_session, path_text
from tfsh.tf.importing import as_message, check_names

_MODEL = 'x = placeholder f32[?] name="x"\nw = var 2.0 name="w"\ny = multiply(w, x, name="y")\n'
_PLAN = "get_default_graph().as_graph_def()"


@function(
    "train.write_graph", "io.write_graph", example=f'{_MODEL}train.write_graph(get_default_graph(), "kept", "g.pbtxt")'
)
def write_graph(graph_or_graph_def: Any, logdir: Any, name: str, as_text: bool = True) -> str:
    """Write a graph or a GraphDef to the file `name` in the folder `logdir`, and give its path. `import` reads it."""
    from tfsh.formats.graphdef.library import refuse_calls
    from tfsh.formats.graphdef.reader import GRAPH_DEF

    given, path = graph_or_graph_def, os.path.join(path_text(logdir), path_text(name))
    message = protos.graph_def(given) if isinstance(given, Graph) else as_message(given, "GraphDef")
    refuse_calls(message, given if isinstance(given, Graph) else default_graph())
    with current_context().files.replacing(path, GRAPH_DEF) as file:
        file.write(protos.proto_text(message).encode() if as_text else protos.serialized(message))
    return path


def warn_of_renaming(renamed: Mapping[str, str], advice: str) -> None:
    if renamed:
        context, (old, new) = current_context(), next(iter(renamed.items()))
        message = f"the graph had {len(renamed)} of the file's names already, so {old!r} came in as {new!r}"
        message += ", and so on" * (len(renamed) > 1)
        context.warn(warning("renamed-on-import", message, context.site, help=advice))


@function("train.export_meta_graph", example=f'{_MODEL}described = train.export_meta_graph("model.meta")')
def export_meta_graph(
    filename: Any = None,
    meta_info_def: None = None,
    graph_def: Any = None,
    saver_def: Any = None,
    collection_list: Any = None,
    as_text: bool = False,
    graph: Graph | None = None,
    export_scope: None = None,
    clear_devices: bool = False,
    clear_extraneous_savers: bool = False,
    strip_default_attrs: bool = False,
) -> Any:
    """The graph with its collections, as a MetaGraphDef. With a file's name it is also written there.

    It holds no values of variables. `train.import_meta_graph` builds the graph again.
    """
    from tfsh.formats.checkpoints import meta_graph

    refuse_options("export_meta_graph", meta_info_def=meta_info_def, export_scope=export_scope)
    graph = default_graph() if graph is None else graph
    nodes = protos.graph_def(graph, add_shapes=True) if graph_def is None else as_message(graph_def, "GraphDef")
    saver = None if saver_def is None else as_message(saver_def, "SaverDef")
    message = meta_graph.meta_graph_def(graph, nodes, saver, collection_list)
    if clear_devices:
        _clear_devices(message)
    if filename is not None:
        with current_context().files.replacing(path_text(filename), meta_graph.META_GRAPH) as file:
            file.write(meta_graph.meta_graph_bytes(message, as_text))
    return message


def add_meta_graph(source: Any, clear_devices: bool, scope: str | None) -> tuple[Message, str]:
    """Add a MetaGraphDef's nodes and collections. Gives a copy of the message, and the scope that they are in."""
    from tfsh.formats.checkpoints import meta_graph
    from tfsh.formats.graphdef.importer import import_graph_def

    graph, files = default_graph(), current_context().files
    if isinstance(source, str | bytes | os.PathLike | None):
        file = path_text(source)
        if not files.exists(file) and files.exists(f"{file}.meta"):
            text = f'"{file}" is the prefix of a checkpoint, and its graph is in one of its files'
            raise TfshValueError("no-such-file", text, help=f'write "{file}.meta"')
        message = meta_graph.read_meta_graph(files.readable(file))
    else:
        file, given = "the MetaGraphDef", as_message(source, "MetaGraphDef")
        message = type(given)()
        message.CopyFrom(given)
    if clear_devices:
        _clear_devices(message)
    prefix = graph.scope_name(scope)
    renamed = import_graph_def(graph, message.graph_def, file, prefix, finds_variables=False)
    warn_of_renaming(renamed, "either build the model and make a Saver, or import it into an empty graph: not both")
    meta_graph.add_collections(graph, message, prefix, file)
    return message, prefix


def _clear_devices(message: Message) -> None:
    for node in message.graph_def.node:
        node.ClearField("device")


@function(
    "graph_util.extract_sub_graph",
    example=f'{_MODEL}[n.name for n in graph_util.extract_sub_graph({_PLAN}, ["y"]).node]',
)
def extract_sub_graph(graph_def: Any, dest_nodes: Any) -> Any:
    """A GraphDef with only the nodes of these names, and all that they need."""
    from tfsh.formats.graphdef.freezing import pruned

    if not isinstance(dest_nodes, list | tuple):
        message = f"the nodes to keep are given as a list of their names, not as {shown(dest_nodes)}"
        raise TfshTypeError("bad-argument", message, help='write `["y"]`')
    given = as_message(graph_def, "GraphDef")
    check_names(list(dest_nodes), [node.name for node in given.node])
    return pruned(given, dest_nodes)


@function(
    "graph_util.convert_variables_to_constants",
    example=f'{_MODEL}init\nfrozen = graph_util.convert_variables_to_constants(get_default_session(), {_PLAN}, ["y"])\n'
    "[n.op for n in frozen.node]",
)
def convert_variables_to_constants(
    sess: Any,
    input_graph_def: Any,
    output_node_names: Any,
    variable_names_whitelist: Any = None,
    variable_names_blacklist: Any = None,
) -> Any:
    """Freeze a model: a GraphDef of what the named nodes need, with each variable as a constant of its present value.

    The two lists of names say which variables to freeze, and which not to.
    """
    from tfsh.formats.graphdef.freezing import freeze

    check_session(sess, "convert_variables_to_constants")
    message = extract_sub_graph(input_graph_def, output_node_names)
    operations = [sess.graph.get_operation_by_name(node.name) for node in message.node]
    wanted, spared = variable_names_whitelist, variable_names_blacklist or ()
    variables = [op for op in operations if op.op_def.role == "variable" and op.name not in spared]
    chosen = [op for op in variables if wanted is None or op.name in wanted]
    values = sess.run([op.outputs[0] for op in chosen]) if chosen else []
    freeze(message, operations, dict(zip(chosen, values, strict=True)))
    return message
