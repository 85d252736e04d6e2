"""The Jupyter kernel for tfsh's language. It uses nothing but the public `Workspace`."""

from __future__ import annotations

import sys
from typing import Any

from ipykernel.kernelbase import Kernel

from tfsh import Event, Workspace
from tfsh.jupyter.outputs import CellOutputs, bundle, flush, traceback_of
from tfsh.version import __version__

Reply = dict[str, Any]


class TfshKernel(Kernel):  # type: ignore[misc]
    implementation = "tfsh"
    implementation_version = __version__
    banner = f"tfsh {__version__}: build a tensor graph, look at it, run it. `help` lists the commands."
    # The language is near enough to Python for its colours.
    language_info = {  # noqa: RUF012
        "name": "tfsh", "version": __version__, "mimetype": "text/x-python", "file_extension": ".tfs",
        "codemirror_mode": "python", "pygments_lexer": "python",
    }  # fmt: skip

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._workspace = Workspace(on_event=self._hear)
        self._outputs = CellOutputs(self._display)
        self._is_silent = False
        self._error: Event | None = None  # It is the cell's own only if the cell fails with it.

    def _hear(self, event: Event) -> None:
        self._release_error()
        if event.diagnostic and event.diagnostic.severity == "error":
            self._error = event
        elif not self._is_silent:
            self._outputs(event)

    def _release_error(self) -> None:
        """A lesson may show an error on purpose, and then goes on."""
        error, self._error = self._error, None
        if error and not self._is_silent:
            self._outputs(error)

    def _display(self, event: Event, replaces: bool) -> None:
        content: Reply = {"data": bundle(event), "metadata": {}}
        if event.is_value:
            self._send("execute_result", {**content, "execution_count": self.execution_count})
        else:
            content["transient"] = {"display_id": event.live} if event.live else {}
            self._send("update_display_data" if replaces else "display_data", content)

    def _send(self, kind: str, content: Reply) -> None:
        if not self._is_silent:
            self.send_response(self.iopub_socket, kind, content)

    async def do_execute(
        self, code: str, silent: bool, store_history: bool = True, user_expressions: Any = None, allow_stdin: Any = None
    ) -> Reply:
        self._is_silent, self._error = silent, None
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "set_parent"):
                stream.set_parent(self.get_parent("shell"))
        try:
            outcome = self._workspace.enter(code)
        except KeyboardInterrupt:  # A second one, while the first is being reported. The client still needs its reply.
            outcome = "interrupted"
        if outcome in ("failed", "interrupted"):
            error = _error_content(self._error, outcome)
            flush()
            self._send("error", error)
            return {"status": "error", "execution_count": self.execution_count, **error}
        self._release_error()
        payload = [{"source": "ask_exit", "keepkernel": False}] if outcome == "quit" else []
        return {"status": "ok", "execution_count": self.execution_count, "payload": payload, "user_expressions": {}}

    async def do_complete(self, code: str, cursor_pos: int) -> Reply:
        offers = self._workspace.complete(code, cursor_pos)
        described = [
            {"text": each.text, "start": each.start, "end": cursor_pos, "type": "", "signature": each.remark}
            for each in offers
        ]
        return {
            "status": "ok",
            "matches": [each.text for each in offers],
            "cursor_start": offers[0].start if offers else cursor_pos,
            "cursor_end": cursor_pos,
            "metadata": {"_jupyter_types_experimental": described},
        }

    async def do_inspect(self, code: str, cursor_pos: int, detail_level: int = 0, omit_sections: Any = ()) -> Reply:
        found = self._workspace.inspect(code, cursor_pos)
        data = {"text/plain": found.text(80, colour=True)} if found else {}
        return {"status": "ok", "found": found is not None, "data": data, "metadata": {}}

    async def do_is_complete(self, code: str) -> Reply:
        if self._workspace.is_complete(code):
            return {"status": "complete"}
        return {"status": "incomplete", "indent": self._workspace.indent_after(code)}


def _error_content(error: Event | None, outcome: str) -> Reply:
    if error is None or error.diagnostic is None:
        name = "KeyboardInterrupt" if outcome == "interrupted" else "InternalError"
        return {"ename": name, "evalue": "", "traceback": [name]}
    found = error.diagnostic
    return {"ename": found.kind or found.name, "evalue": found.message, "traceback": traceback_of(error)}
