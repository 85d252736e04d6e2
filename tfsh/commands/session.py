"""The commands that steer the shell itself: starting afresh, going back, running a file, and leaving."""

from __future__ import annotations

from typing import NoReturn

from tfsh.catalog import command
from tfsh.version import __version__
from tfsh.workspace import Workspace


@command("init", example="w = var [1.0, 2.0]\ninit\nrun w")
def init(workspace: Workspace) -> None:
    """Give every variable its initial value, in the default session. It adds no node."""
    workspace.context.initialize()


@command("reset", example="const 1\nreset\nconst 2")
def reset(workspace: Workspace) -> None:
    """Start a new, empty default graph. Names stay bound, to the nodes of the old graph."""
    workspace.context.reset()


@command("undo", example="a = const 1\na = const 2\nundo\nrun a")
def undo(workspace: Workspace) -> None:
    """Take back the last statement that made nodes or bound names. What has been run stands."""
    first, *others = workspace.undo().text.splitlines()
    workspace.context.output.log(f"took back: {first}{' ...' if others else ''}")


@command("source", example='a = const 3\nhistory "three.tfs"\nreset\nsource "three.tfs"\nrun a')
def source(workspace: Workspace, file: str) -> None:
    """Run a file here, as if its statements were typed. Paths in it are relative to its own folder."""
    workspace.execute_file(workspace.context.files.readable(file), file)


@command("history", example="a = const 3\nb = a * 2\nhistory")
def history(workspace: Workspace, file: str | None = None) -> str | None:
    """Show the statements that worked, or save them as a file that builds the same graph again."""
    text = "\n".join(workspace.history)
    workspace.leave_out_of_history()
    if file is None:
        return text or None
    with workspace.context.files.replacing(file) as saved:
        saved.write(f"{text}\n".encode(errors="backslashreplace"))
    return None


@command("version", example="version")
def version(workspace: Workspace) -> str:
    """Show the version of tfsh. `tf.__version__` is that of the TensorFlow which it imitates."""
    return f"tfsh {__version__}"


@command("quit", "exit", example='print "bye"\nquit\nprint "never"')
def quit_(workspace: Workspace) -> NoReturn:
    """Leave tfsh. At the prompt, Ctrl-D does the same."""
    raise SystemExit(0)
