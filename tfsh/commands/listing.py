"""The commands that list what there is. None of them runs a node or adds one."""

from __future__ import annotations

from tfsh.catalog import command
from tfsh.display.view import View
from tfsh.errors import TfshTypeError
from tfsh.lang.host.kinds import describe
from tfsh.runtime.fetches import flatten
from tfsh.workspace import Workspace


@command("ops", example="x = placeholder f32[?]\ny = x * 2 + 1\nops")
def ops(workspace: Workspace) -> View | str:
    """List the default graph's operations, in the order of making. A ^ marks a control input."""
    from tfsh.display.listing import OpsTable

    graph = workspace.context.graph
    return OpsTable(graph) if graph.operations else "the graph has no operations yet: try `a = const 3`"


@command("names", example="a = const 3\nrate = 0.1\nnames")
def names(workspace: Workspace) -> View | str:
    """List the shell's names and what each holds. A shell name is not a node's name."""
    from tfsh.display.listing import names_table

    bound = workspace.names
    return names_table(bound, workspace.context.graph) if bound else "no name is bound yet: try `a = const 3`"


@command("devices", example="devices")
def devices(workspace: Workspace) -> View:
    """List the default session's devices.

    It says how many nodes are pinned to each, and how to get the kinds of device that are missing.
    """
    from tfsh.display.listing import devices_table

    return devices_table(workspace.context.session)


@command("inspect", example="w = var [1.0, 2.0]\ninit\ninspect w")
def inspect_(workspace: Workspace, subject: object, *more: object) -> list[View]:
    """Show every property of a tensor, variable, operation, graph or session.

    `inspect t.op` shows the node behind a tensor, and `inspect get_default_graph()` the whole graph.
    """
    from tfsh.display.properties import Properties, Subject

    views: list[View] = []
    for each in flatten([subject, *more]) or (subject,):
        if not isinstance(each, Subject):
            raise TfshTypeError(
                "bad-argument",
                f"`inspect` is for tensors, variables, operations, graphs and sessions, and this is {describe(each)}",
                help='a host value shows itself when typed alone; for the node called "add", write '
                '`inspect get_default_graph().get_operation_by_name("add")`',
            )
        views.append(Properties(each, workspace.context.session))
    return views
