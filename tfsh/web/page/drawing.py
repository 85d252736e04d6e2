"""The page's graph: drawn again when it has changed, with a few lines about the node that is clicked."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from tfsh.web.page.peeking import LastFeeds
from tfsh.workspace import Workspace

_MOST_NODES = 3_000  # A larger graph would hold up every line, so it is drawn when asked for.


class GraphPane:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._feeds = workspace.context.listener = LastFeeds(workspace.context.listener)
        self._drawn: object = None
        self._graph: Callable[[], object] = lambda: None  # that was drawn last

    def redrawn(self, across: int, opened: list[str]) -> dict[str, Any] | None:
        """The drawing, `across` characters wide, or None if the last one still holds. `opened` names boxes."""
        graph = self._workspace.context.graph
        ops = graph.operations
        if not 0 < len(ops) <= _MOST_NODES:
            self._drawn = None
            return {"nodes": len(ops), "html": "", "opened": []}
        from tfsh.commands.draw import drawing_of
        from tfsh.display.brief import shell_name
        from tfsh.display.screen.player import player
        from tfsh.display.screen.plays import Play

        is_same_graph = graph is self._graph()
        opened = [name for name in opened if is_same_graph and any(f"{op.name}/".startswith(f"{name}/") for op in ops)]
        state = across, opened, graph.revision, [(op, shell_name(op)) for op in ops]
        if state == self._drawn:
            return None
        drawing = drawing_of(self._workspace.context, (), opened)
        html = player(Play(drawing), across, is_live=True) if drawing else ""
        self._drawn, self._graph = state, weakref.ref(graph)
        return {"nodes": len(ops), "html": html, "opened": opened}

    def about(self, name: str) -> str:
        from tfsh.web.page.nodes import node_html

        context = self._workspace.context
        op = context.graph.by_name.get(name)
        return node_html(op, self._workspace, self._feeds.of(context.graph)) if op else ""
