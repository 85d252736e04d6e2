"""The `tfsh` command. What is slow to import waits until the arguments have shown that it is needed."""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tfsh.errors import TfshError, internal_error
from tfsh.output import OutputClosed, flush_stdout
from tfsh.tutor.sandbox.allowance import Allowance, add_allowance_options, allowance_of
from tfsh.version import __version__

if TYPE_CHECKING:
    from tfsh.advice.policy import Mode
    from tfsh.output import Output
    from tfsh.runtime.context import Context
    from tfsh.workspace import Workspace

SUCCESS, PROGRAM_ERROR, WRONG_USAGE, INTERRUPTED, PIPE_CLOSED = 0, 1, 2, 130, 141
_SUBCOMMANDS = ("kernel", "learn", "course", "handin", "grade", "present", "web")


def main(arguments: Sequence[str] | None = None, when_loaded: Callable[[], None] = lambda: None) -> int:
    """Do what the command line asks, and give the exit status. `when_loaded` is called before any graph is made."""
    _prepare_streams()
    words = sys.argv[1:] if arguments is None else arguments
    try:
        return _run_subcommand(words) if words and words[0] in _SUBCOMMANDS else _run(_parse(words), when_loaded)
    except KeyboardInterrupt:
        _complain("interrupted")
        return INTERRUPTED
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else SUCCESS
    except OutputClosed as closed:
        return _give_up_output(closed.reason)
    except Exception as fault:
        if "--debug" in words:
            sys.excepthook(type(fault), fault, fault.__traceback__)
        error = internal_error(fault)
        _complain(f"error[{error.name}]: {error.kind}: {error.message}\nhelp: {error.help}")
        return PROGRAM_ERROR


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tfsh",
        description="A shell and small language that teaches tensor graphs. With no program, it opens a prompt. "
        "A .py file is run as a TensorFlow 1 program, and gets the arguments that follow it.",
        epilog="`tfsh learn` opens a guided course, `tfsh course` helps to write one, `tfsh handin` writes your work "
        "as one file, `tfsh grade` grades such files, and `tfsh present` plays a script as a lecture; "
        "`tfsh web` opens tfsh in a browser, and `tfsh kernel install` adds it to Jupyter; each takes --help. "
        "Exit status: 0, 1 for an error in the program, 2 for wrong usage, 130 for Ctrl-C.",
        allow_abbrev=False,
        # Each new argument makes a formatter, and asking for the terminal's width would load several modules.
        formatter_class=lambda prog: argparse.HelpFormatter(prog, width=80),
    )
    program = parser.add_mutually_exclusive_group()
    program.add_argument("file", nargs="?", metavar="FILE", help="run this .tfs or .py file; - is standard input")
    program.add_argument("-c", dest="code", metavar="CODE", help="run this text")
    parser.add_argument("-i", dest="stay", action="store_true", help="stay at the prompt afterwards")
    parser.add_argument("--plain", action="store_true", help="print plain text, as into a pipe, even on a terminal")
    parser.add_argument("--device", metavar="NAME", help="where unplaced nodes go: CPU:0, GPU:0 or XLA_CPU:0")
    parser.add_argument("--monitor", action="store_true", help="watch the program train, and say how each layer learns")
    warnings = parser.add_mutually_exclusive_group()
    warnings.add_argument("--no-warnings", action="store_true", help="give no warnings")
    warnings.add_argument("--strict", action="store_true", help="make each warning an error")
    parser.add_argument("--sandbox", action="store_true", help="run the program within limits; it can write no file")
    add_allowance_options(parser, "a sandboxed program")
    parser.add_argument("--debug", action="store_true", help="show Python's traceback for a fault in tfsh itself")
    parser.add_argument("--version", action="version", version=f"tfsh {__version__}")
    parser.formatter_class = argparse.HelpFormatter
    # What follows a Python file is the program's, as with `python`.
    end = next((at + 1 for at, word in enumerate(arguments) if _is_python(word, arguments[:at])), len(arguments))
    options = parser.parse_args(arguments[:end])
    options.arguments = arguments[end:]
    if options.file not in (None, "-") and (not os.path.exists(options.file) or os.path.isdir(options.file)):
        parser.error(f"there is no file {options.file!r}; to run text, use: tfsh -c CODE")
    if options.sandbox and (options.stay or options.device or (options.file is None and options.code is None)):
        parser.error("--sandbox runs one program on the CPU, with no -i or --device: tfsh --sandbox FILE.tfs")
    if options.sandbox and options.monitor:
        parser.error("--sandbox takes no --monitor; put the command `monitor` before and after the training")
    if not options.sandbox and allowance_of(options) != Allowance():
        parser.error("--time and --memory are the limits of --sandbox")
    return options


def _is_python(word: str | None, before: Sequence[str] = ()) -> bool:
    return word is not None and word.lower().endswith(".py") and "-c" not in before and not word.startswith("-")


def _run(options: argparse.Namespace, when_loaded: Callable[[], None]) -> int:
    mode: Mode = "off" if options.no_warnings else "strict" if options.strict else "show"
    if _is_python(options.file) and not options.sandbox and not options.stay:
        return _run_python(options, mode, when_loaded)
    from tfsh.api import open_workspace

    when_loaded()
    workspace = open_workspace(_output(options.plain))
    workspace.debug = options.debug
    workspace.adviser.policy.mode = mode
    if options.sandbox:
        return _run_sandboxed(workspace, options)
    workspace.run_python = _source_python
    if options.device is not None:
        try:
            workspace.context.hardware.prefer(options.device)
        except TfshError as error:
            workspace.report(error)
            return WRONG_USAGE
    monitored = _monitored(workspace.context, options.monitor)
    if options.file is not None or options.code is not None:
        if not options.stay:
            with monitored:
                return _run_program(workspace, options.file, options.code)
        with contextlib.suppress(KeyboardInterrupt), monitored:
            if _is_python(options.file):
                _open_with_python(workspace, options.file, options.arguments)
            else:
                _run_program(workspace, options.file, options.code)
    elif not sys.stdin.isatty():
        with monitored:
            return _run_program(workspace, "-")
    if not sys.stdin.isatty():
        return _run_program(workspace, "-")
    from tfsh.shell.prompt import interact

    return interact(workspace)


def _run_python(options: argparse.Namespace, mode: Mode, when_loaded: Callable[[], None]) -> int:
    """With no prompt to follow, a Python program needs no workspace."""
    from tfsh.v1.process import PythonContext
    from tfsh.v1.program import PythonProgram

    when_loaded()
    context = PythonContext(_output(options.plain))
    context.policy.mode = mode
    try:
        if options.device is not None:
            context.hardware.prefer(options.device)
    except TfshError as error:
        context.output.report(error.diagnostic)
        return WRONG_USAGE
    try:
        with _monitored(context, options.monitor):
            return PythonProgram(options.file, options.arguments, context).run()
    except TfshError as error:
        if options.debug:
            sys.__excepthook__(type(error), error, error.__traceback__)
        context.output.report(error.diagnostic)
        return PROGRAM_ERROR
    finally:
        flush_stdout()


def _monitored(context: Context, is_wanted: bool) -> contextlib.AbstractContextManager[None]:
    """Switches the monitor on now, and gives a block at whose end its findings are shown."""
    if not is_wanted:
        return contextlib.nullcontext()
    from tfsh.display.learning import live

    live.switch_on(context)
    return live.reporting(context)


def _source_python(workspace: Workspace, file: str, arguments: Sequence[str] = ()) -> None:
    from tfsh.v1.prompt import run_for

    run_for(workspace, file, arguments)


def _open_with_python(workspace: Workspace, file: str, arguments: Sequence[str]) -> None:
    import json

    try:
        _source_python(workspace, file, arguments)
        workspace.history.append(f"source {json.dumps(file, ensure_ascii=False)}")
    except TfshError as error:
        workspace.last_diagnostic = error.diagnostic
        workspace.report(error)


def _run_subcommand(arguments: Sequence[str]) -> int:
    from tfsh import subcommands
    from tfsh.api import open_workspace

    options = subcommands.parse(arguments)
    workspace = open_workspace(_output(options.plain))
    workspace.debug = options.debug
    try:
        return SUCCESS if subcommands.perform(workspace, options) else PROGRAM_ERROR
    finally:
        flush_stdout()


def _run_program(workspace: Workspace, file: str, code: str | None = None) -> int:
    from tfsh.lang.reading import read_stream

    try:
        if code is not None:
            workspace.execute(code)
        elif file == "-":
            workspace.execute(read_stream(sys.stdin.buffer, "<stdin>"), "<stdin>")
        else:
            workspace.execute_file(Path(file), file)
    except TfshError as error:
        workspace.report(error)
        return PROGRAM_ERROR
    finally:
        flush_stdout()
    return SUCCESS


def _run_sandboxed(workspace: Workspace, options: argparse.Namespace) -> int:
    from tfsh.tutor.sandbox.script import read_script, run_script

    try:
        script = read_script(options.file, options.code)
        output, warnings = workspace.context.output, workspace.adviser.policy.mode
        ended_well = run_script(script, workspace.commands, allowance_of(options), output, warnings)
    except TfshError as error:
        workspace.report(error)
        return PROGRAM_ERROR
    finally:
        flush_stdout()
    return SUCCESS if ended_well else PROGRAM_ERROR


def _output(plain: bool) -> Output:
    if plain or not sys.stdout.isatty():
        from tfsh.display.plain import PlainOutput

        return PlainOutput()
    from tfsh.shell.output import ShellOutput

    return ShellOutput()


def _prepare_streams() -> None:
    """A stream may be closed, and its encoding may lack a character that a program prints."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        elif mode == "w" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _give_up_output(reason: OSError) -> int:
    # Python flushes standard output once more as it exits, and must not fail again then.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(reason, BrokenPipeError):
        return PIPE_CLOSED
    _complain(f"error[cannot-write]: OSError: cannot write the output: {reason.strerror}")
    _complain("help: make room on the disk, or send the output somewhere else")
    return PROGRAM_ERROR


def _complain(text: str) -> None:
    """Write to standard error, if even that still takes anything."""
    with contextlib.suppress(OSError):
        print(text, file=sys.stderr)
