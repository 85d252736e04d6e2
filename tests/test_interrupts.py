"""Ctrl-C at any instant, and a fault in tfsh anywhere, leave a workspace that can be used."""

import io
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from tfsh import cli, interrupts, memory
from tfsh.api import open_workspace
from tfsh.display.plain import PlainOutput

START = "x = placeholder f32; v = var 1.; init; y = x * v"
BUILD = """with name_scope("n"), variable_scope("s"), device("/cpu:0"), control_dependencies([y]), Session() {
  z = cond(x > 0, lambda: get_variable("w", []), lambda: x) }"""


def state_of(workspace):
    graph = workspace.context.graph
    return (
        [(op.name, op.device, len(op.control_inputs), [len(t.users) for t in op.outputs]) for op in graph.operations],
        dict(graph.names.uses),
        {key: len(items) for key, items in graph.collections.items() if items},
        sorted(workspace.names),
    )


def execute_with_ctrl_c(workspace, text, instants):
    """Press Ctrl-C as these calls and returns happen. Gives the number that there were, if it was never pressed."""
    count = 0

    def tick(frame, event, _):
        nonlocal count
        if event in ("call", "c_return"):  # Python looks for signals at just such points.
            count += 1
            if count in instants and signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
                signal.raise_signal(signal.SIGINT)

    sys.setprofile(tick)
    try:
        workspace.execute(text)
    except KeyboardInterrupt:
        return None
    except Exception:
        pass
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize("text", [BUILD, BUILD.replace(") }", "); nothing }"), "undo"], ids=["build", "fail", "undo"])
def test_a_statement_is_done_whole_or_not_at_all(text):
    def start():
        workspace = open_workspace(PlainOutput(io.StringIO(), io.StringIO()))
        workspace.execute(START)
        return workspace

    def sequel(workspace):
        workspace.execute('q = get_variable("later", []) + x; assert (run v) == 1')
        return state_of(workspace)

    start().execute(BUILD)  # The first time loads modules.
    # The least of three counts, since a look at the memory may fall into one and add calls of its own.
    finished = [start() for _ in range(3)]
    total = min(execute_with_ctrl_c(workspace, text, ()) for workspace in finished)
    sound, stopped = [sequel(start()), sequel(finished[0])], 0
    for instant in range(total, 0, -(total // 150 + 1)):
        stopped += execute_with_ctrl_c(workspace := start(), text, [instant]) is None
        assert sequel(workspace) in sound, instant
    assert stopped > 50


def test_a_module_is_imported_whole(workspace, tmp_path, monkeypatch):
    (tmp_path / "slow_module.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)\nwhole = True")
    monkeypatch.syspath_prepend(tmp_path)
    workspace.names["load_it"] = lambda: __import__("slow_module") and None
    with pytest.raises(KeyboardInterrupt):
        workspace.execute("load_it()")
    assert sys.modules.pop("slow_module").whole


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="uses signals")
class TestWithSignals:
    def test_ctrl_c_ends_the_wait_for_one_long_call(self):
        finish, large = threading.Event(), np.broadcast_to(0, [3000, 3000])

        def endless(array):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            finish.wait()

        with pytest.raises(KeyboardInterrupt):
            interrupts.stoppable(endless)(large)
        assert interrupts.has_abandoned_work()
        finish.set()
        assert interrupts.stoppable(np.shape)(large) == (3000, 3000)
        with pytest.raises(TypeError):
            interrupts.stoppable(int)(large)

    def test_slow_growth_is_stopped_and_the_session_goes_on(self, run_tfs, error_of, workspace, monkeypatch):
        run_tfs("v = var 7; init; items = []")
        monkeypatch.setattr(memory, "in_use", lambda: len(workspace.names["items"]))
        monkeypatch.setattr(memory, "at_hand", lambda: max(0, 200_000 - memory.in_use()))
        assert "keeps taking memory" in error_of("try { while true { items.append(1) } }").message
        assert run_tfs("run v") == "7\n"
        assert signal.getsignal(signal.SIGPROF) is signal.SIG_DFL
        assert signal.getitimer(signal.ITIMER_PROF) == (0, 0)

    def test_a_program_is_not_stopped_for_what_others_take(self, run_tfs, workspace, monkeypatch):
        workspace.names["looks"] = looks = []
        monkeypatch.setattr(memory, "in_use", lambda: 1000)
        monkeypatch.setattr(memory, "at_hand", lambda: looks.append(1) or 10**7 // len(looks) ** 3)
        assert run_tfs("while len(looks) < 5 { }; 1") == "1\n"

    def test_a_workspace_works_in_another_thread(self, workspace, stdout):
        thread = threading.Thread(target=workspace.execute, args=["run const 2"])
        thread.start()
        thread.join()
        assert stdout.getvalue() == "2\n"


def fail(*_, **__):
    raise ZeroDivisionError("planted")


@pytest.mark.parametrize(
    ("place", "arguments"),
    [
        ("tfsh.lang.interpreter.compile_program", ["-c", "1"]),
        ("tfsh.display.plain.PlainOutput.show", ["-c", "version"]),
        ("tfsh.display.diagnostics.as_text", ["-c", "nothing"]),
        ("tfsh.api.open_workspace", ["-c", "1"]),
        ("tfsh.tutor.course.proving.prove_course", ["course", "test"]),
    ],
)
def test_a_fault_says_so_and_shows_its_traceback_only_with_debug(monkeypatch, capsys, place, arguments):
    monkeypatch.setattr(place, fail)
    assert cli.main(arguments) == 1
    err = capsys.readouterr().err
    assert "tfsh itself has failed" in err and "planted" in err and "Traceback" not in err
    assert cli.main([*arguments, "--debug"]) == 1
    assert "Traceback" in capsys.readouterr().err


# Runs `tfsh -c`, and presses Ctrl-C where Python would print it and go on: in a finalizer, while one module loads.
PRESS_WHILE_LOADING = """
import runpy, signal, sys

class Press:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

sys.addaudithook(lambda event, details: event == "import" and details[0] == module and Press() and None)
module, sys.argv = sys.argv[1], ["tfsh", "-c", "while true { }"]
runpy.run_module("tfsh", run_name="__main__")
"""


@pytest.mark.parametrize("module", ["tfsh.errors", "argparse", "numpy", "tfsh.lang.interpreter"])
def test_ctrl_c_during_the_start_ends_quietly(module):
    done = subprocess.run([sys.executable, "-c", PRESS_WHILE_LOADING, module], capture_output=True, timeout=90)
    assert done.returncode == 130
    assert done.stderr in (b"", b"interrupted\n")
