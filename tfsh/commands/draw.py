"""The `draw` command: a picture of the graph, in the terminal or in a file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tfsh.catalog import command
from tfsh.errors import OpError, TfshTypeError, TfshValueError
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Node, Operation, Variable, operation_of
from tfsh.graph.walks import ancestors
from tfsh.graph.wording import shown
from tfsh.runtime.fetches import flatten
from tfsh.runtime.placement import Placer
from tfsh.runtime.session import Session
from tfsh.runtime.writing import PICTURE
from tfsh.workspace import Workspace

if TYPE_CHECKING:
    from tfsh.display.diagram.drawing import Drawing
    from tfsh.display.view import View
    from tfsh.runtime.context import Context

_PICTURE_COLUMNS = 150


@command("draw", example="x = placeholder f32[?]\nz = x * 3 + 1\ndraw z")
def draw(workspace: Workspace, *nodes: object, open: object = (), file: str | None = None) -> View | str:
    """Draw the graph, or only what the given nodes need. With file="g.svg", write a picture.

    Layers, repeats and scopes fold until a model fits a page, and initializers and savers are left out.
    open="gradients" opens a scope, a node, a variable or a list of them, and open=true shows every node.
    """
    context = workspace.context
    if not (drawing := drawing_of(context, nodes, open)):
        return "the graph is empty: make a node first, as in `a = const 3`"
    if file is None:
        return drawing
    if not isinstance(file, str) or not file.lower().endswith(".svg"):
        message = f"`draw` writes SVG pictures, and {shown(file)} does not end in .svg"
        raise TfshValueError("bad-argument", message, help='write file="graph.svg"; browsers and slides show it')
    from tfsh.display.diagram.svg import to_svg

    picture = to_svg(drawing.layout(_PICTURE_COLUMNS))
    with context.files.replacing(file, PICTURE) as saved:
        saved.write(picture.encode())
    return f"wrote {file}"


def drawing_of(context: Context, nodes: Sequence[object] = (), open: object = ()) -> Drawing | None:
    """Of these nodes, or else of the default graph. None if there is nothing to draw."""
    from tfsh.display.diagram.drawing import Drawing
    from tfsh.display.diagram.training import without_chores

    ops = _needed_by(flatten(nodes), context.graph) if nodes else context.graph.operations
    if not ops:
        return None
    opened = names_to_open(open, ops)
    is_whole_graph = all(isinstance(node, Graph) for node in nodes)
    ops, left_out = without_chores(ops, opened) if is_whole_graph and open is not True else (ops, [])
    return Drawing(ops, _devices(ops, context.session), opened, everything=open is True, left_out=left_out)


def _needed_by(nodes: Sequence[object], graph: Graph) -> list[Operation]:
    """Nodes bring their own graph, so that one from before `reset` can be drawn too."""
    if len(nodes) == 1 and isinstance(nodes[0], Graph):
        return nodes[0].operations
    for node in nodes:
        if not isinstance(node, Node | str):
            raise TfshTypeError(
                "bad-argument",
                f"`draw` shows tensors, variables and operations, and {shown(node)} is a host value",
                help="`draw` alone shows the whole graph; `plot` and `image` show values",
            )
    graph = next((node.graph for node in nodes if isinstance(node, Node)), graph)
    roots = [operation_of(graph.element(node)) for node in nodes]
    return ancestors([*roots, *(node.initializer for node in nodes if isinstance(node, Variable) and node.initializer)])


def names_to_open(wanted: object, ops: Sequence[Operation]) -> list[str]:
    return [] if isinstance(wanted, bool) else [_name_to_open(each, ops) for each in flatten(wanted)]


def _name_to_open(wanted: object, ops: Sequence[Operation]) -> str:
    if isinstance(wanted, Node):
        wanted = operation_of(wanted).name
    if not isinstance(wanted, str):
        message = f"open takes a scope's name, a list of names or true, not {shown(wanted)}"
        raise TfshTypeError("bad-argument", message, help='write open="gradients"')
    name = wanted.removesuffix("/")
    if not any(op.name == name or op.name.startswith(name + "/") for op in ops):
        from tfsh.display.brief import shell_name, some_of

        if named := [op.name for op in ops if name == shell_name(op) != ""]:
            return named[-1]
        scopes = list(dict.fromkeys(op.name.partition("/")[0] for op in ops if "/" in op.name))
        advice = f"its scopes are {some_of(scopes, 12)}" if scopes else "it has no scopes, so leave out open="
        raise TfshValueError("no-such-node", f"this view has no scope or node named {wanted!r}", help=advice)
    return name


def _devices(ops: Sequence[Operation], session: Session) -> dict[Operation, str]:
    """Where each node would run, if any may leave the host. A device that the session lacks is shown as asked for."""
    from tfsh.display.brief import device_name

    placer = Placer(session.context.hardware, session.config, lambda line: None)
    if placer.default.is_host and not any(op.device for op in ops):
        return {}
    devices = {}
    for op in ops:
        try:
            devices[op] = placer.device_of(op).short_name
        except OpError:
            devices[op] = device_name(op.device) or placer.host.short_name
    return devices
