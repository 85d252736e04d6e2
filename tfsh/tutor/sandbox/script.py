"""`tfsh --sandbox FILE`: runs one program in the sandbox, and passes on what it prints."""

from __future__ import annotations

import contextlib
import io
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tfsh.advice.policy import Mode
from tfsh.catalog import Command
from tfsh.display.plain import PlainOutput
from tfsh.errors import TfshError
from tfsh.lang.reading import read_file, read_stream
from tfsh.output import Output
from tfsh.tutor.sandbox.allowance import OUTPUT_CHARACTERS, Allowance, too_much_output
from tfsh.tutor.sandbox.files import ReadOnlyFiles
from tfsh.tutor.sandbox.guard import Guard
from tfsh.tutor.sandbox.process import Confined
from tfsh.tutor.sandbox.workspace import sandboxed_workspace
from tfsh.workspace import PROMPT


class Script(NamedTuple):
    text: str
    name: str
    folder: Path  # the only one that it may read
    is_file: bool = False


def read_script(file: str, code: str | None) -> Script:
    if code is not None:
        return Script(code, PROMPT, Path.cwd())
    if file == "-":
        return Script(read_stream(sys.stdin.buffer, "<stdin>"), "<stdin>", Path.cwd())
    return Script(read_file(Path(file), file), file, Path(file).absolute().parent, is_file=True)


def run_script(
    script: Script, commands: Mapping[str, Command], allowance: Allowance, output: Output, warnings: Mode
) -> bool:
    """Whether the program ended well. An error that it could not report itself is raised."""
    job = _ScriptJob(script, commands, warnings, PlainOutput().width, sys.stdout.encoding or "utf-8")
    with contextlib.closing(Confined(job.run, allowance)) as process:
        while True:
            kind, content = process.receive()
            if kind == "end":
                return bool(content)
            if kind == "log":
                output.log(content)
            else:
                output.print(content, "\n" if kind == "print" else "")


class _ScriptJob(NamedTuple):
    script: Script
    commands: Mapping[str, Command]
    warnings: Mode
    width: int
    encoding: str

    def run(self, guard: Guard) -> None:
        output = _Relay(guard, self.width, self.encoding)
        workspace = sandboxed_workspace(output, self.commands, ReadOnlyFiles(self.script.folder))
        workspace.adviser.policy.mode = self.warnings
        try:
            with guard.timing(), contextlib.suppress(SystemExit):
                workspace.execute(self.script.text, self.script.name)
                if self.script.is_file:
                    workspace.adviser.file_ends()
        except TfshError as error:
            output.last_words(error)
            guard.send("end", False)
        else:
            guard.send("end", True)


class _Relay(PlainOutput):
    """Sends each line to the parent, up to the limit."""

    def __init__(self, guard: Guard, width: int, encoding: str) -> None:
        super().__init__(io.TextIOWrapper(io.BytesIO(), encoding), width=width)
        self._guard = guard
        self._room = OUTPUT_CHARACTERS

    def print(self, text: str, end: str = "\n") -> None:
        self._send(*(("print", text) if end == "\n" else ("part", text + end)))

    def log(self, text: str) -> None:
        self._send("log", text)

    def last_words(self, error: TfshError) -> None:
        """The error that ends a program is shown even when the limit has been reached."""
        self._room = OUTPUT_CHARACTERS
        with contextlib.suppress(TfshError):
            self.report(error.diagnostic)

    def _send(self, kind: str, text: str) -> None:
        if self._room > 0:
            self._guard.send(kind, text[: self._room])
        self._room -= len(text) + 1
        if self._room < 0:
            raise too_much_output()
