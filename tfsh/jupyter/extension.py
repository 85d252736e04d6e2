"""`%load_ext tfsh`: in a Python notebook, `import tensorflow` gives tfsh, and `%tfsh` runs the language."""

from __future__ import annotations

import contextlib
import sys
from types import TracebackType
from typing import Any

from IPython.core.magic import no_var_expand
from IPython.display import display

from tfsh.advice.building.cells import Cells
from tfsh.api import ending_live_views, open_workspace
from tfsh.display.events import Event, EventOutput
from tfsh.errors import Diagnostic, TfshError
from tfsh.graph.current import current, is_set_for_the_process
from tfsh.jupyter.outputs import CellOutputs, bundle, flush, traceback_of
from tfsh.jupyter.places import CellPlaces
from tfsh.jupyter.sharing import NotebookContext, Sharing, graphs_among
from tfsh.v1 import modules, sites
from tfsh.v1.naming import name_globals
from tfsh.v1.program import stand_in_for_tensorflow
from tfsh.v1.report import as_error
from tfsh.v1.spelling import AT_THE_PROMPT, in_python


def load(shell: Any) -> None:
    """Loading it again, as `%reload_ext` does, changes nothing."""
    if "tfsh" not in shell.magics_manager.magics["cell"]:
        Notebook(shell).begin()


class Notebook:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._output = EventOutput(CellOutputs(_display))
        self._context = NotebookContext(self._output)
        self._workspace = open_workspace(self._output)
        self._sharing = Sharing(self._context, self._workspace)
        self._cells = Cells()
        self._places = CellPlaces(shell)
        self._cell: tuple[str | None, str] = (None, "")  # the one under way: its id, if the client gives one, and text

    def begin(self) -> None:
        shell, context = self._shell, self._context
        if is_set_for_the_process():  # `import tfsh.v1` came first.
            context.base_graph = current().base_graph
        if not isinstance(sys.modules.get("tensorflow", modules.module_at("")), modules.Module):
            self._output.log("note: TensorFlow itself is imported already, so run `import tensorflow as tf` again")
        stand_in_for_tensorflow(context)
        sites.find_sources_by(self._places.source_of)
        context.policy.show, context.policy.spell = self._workspace.warn, lambda found: _for_a_cell(in_python(found))
        shell.set_custom_exc((*shell.custom_exceptions, TfshError), self._handler(getattr(shell, "CustomTB", None)))
        shell.events.register("pre_run_cell", self._cell_begins)
        shell.events.register("post_run_cell", self._cell_ends)
        shell.register_magic_function(no_var_expand(self._magic()), "line_cell", "tfsh")

    # Cells

    def _cell_begins(self, info: Any) -> None:
        self._cell = (getattr(info, "cell_id", None), info.raw_cell.strip())
        self._places.cell_text = self._cell[1]

    def _cell_ends(self, result: Any) -> None:
        if result is None:  # IPython itself has failed.
            return
        self._cell_begins(result.info)  # The cell that loads the extension has begun unheard.
        names, context = self._shell.user_ns, self._context
        name_globals({name: value for name, value in names.items() if not name.startswith("_")})
        with ending_live_views(context):
            context.adviser.statement_ends()
            if result.success:
                context.adviser.program_ends()
        if found := self._cells.ran(*self._cell, dict.fromkeys([context.graph, *graphs_among(list(names.values()))])):
            speaker = self._workspace.context if self._cell[1].startswith("%%tfsh") else context
            speaker.warn(found)
        flush()

    # Errors

    def _handler(self, earlier: Any) -> Any:
        def handle(shell: Any, kind: type, error: Exception, trace: TracebackType, tb_offset: Any = None) -> None:
            if not isinstance(error, TfshError):  # Another extension has asked for this kind.
                earlier(kind, error, trace, tb_offset=tb_offset)
                return
            if not hasattr(error, "_render_traceback_"):
                found = as_error(error).diagnostic
                if found.name == "variable-sharing" and self._cells.has_run(*self._cell):
                    note = "this cell has run before, and what it built is still in the graph; "
                    found = found._replace(notes=(*found.notes, note + "`tf.reset_default_graph()` starts afresh"))
                self._attach(error, _for_a_cell(found))
            # A client calls the error by its class, which must be TensorFlow's or Python's, and none of ours.
            shell.showtraceback((type(error.kind, (Exception,), {}), error, trace))

        return handle

    def _attach(self, error: TfshError, found: Diagnostic) -> None:
        """IPython shows an exception's own lines in place of a traceback."""
        self._workspace.last_diagnostic = found
        lines = traceback_of(Event(found))
        error._render_traceback_ = lambda: lines  # type: ignore[attr-defined]

    # The language

    def _magic(self) -> Any:
        def tfsh(line: str, cell: str | None = None) -> None:
            """Run tfsh's language on this notebook's names and graph: `%tfsh draw loss`, or a cell after `%%tfsh`."""
            site = self._context.site
            name, first_line = (site.source.name, site.line) if site else ("<cell>", 1)
            self._execute((line or "help") if cell is None else f"{line}\n{cell}", name, first_line)

        return tfsh

    def _execute(self, text: str, name: str, first_line: int) -> None:
        shell, workspace = self._shell, self._workspace
        try:
            sharing = self._sharing.lent(shell.user_ns, shell.user_ns_hidden)
            with sharing, contextlib.suppress(SystemExit), ending_live_views(workspace.context):
                workspace.execute(text, name, first_line)
        except TfshError as error:
            self._attach(error, error.diagnostic)
            raise


def _display(event: Event, replaces: bool) -> None:
    display(bundle(event), raw=True, display_id=event.live or None, update=replaces)


def _for_a_cell(found: Diagnostic) -> Diagnostic:
    """In a notebook the shell's commands are one magic away."""

    def reworded(text: str) -> str:
        return text.replace(AT_THE_PROMPT, " (after `%tfsh`)")

    return found._replace(help=reworded(found.help), notes=tuple(map(reworded, found.notes)))
