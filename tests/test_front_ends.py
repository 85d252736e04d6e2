"""What `tfsh.Workspace` offers a front end: events, typed inputs, completion, help, interrupts and lessons."""

import io
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tfsh
from tfsh.display.terminal import TerminalOutput


@pytest.fixture
def events():
    return []


@pytest.fixture
def shell(events):
    return tfsh.Workspace(on_event=events.append)


def test_output_comes_as_events_in_order(shell, events):
    assert shell.enter("print '<b>'; v = var 1.0; v += 1; run const 2; draw v; nothing") == "failed"
    kinds = [(each.kind, each.stream, each.is_value) for each in events]
    text, warning, value, drawing, error = events
    assert kinds[:3] == [("text", "stdout", False), ("diagnostic", "stderr", False), ("view", "stdout", True)]
    assert (text.text(), text.svg()) == ("<b>\n", None)
    assert "&lt;b&gt;" in text.html()
    assert (warning.diagnostic.name, error.diagnostic.kind) == ("plus-equals", "NameError")
    assert error.text().startswith("error[unknown-name]")
    assert "\x1b[" in error.text(colour=True)
    assert "2" in value.text()
    assert "<svg" in drawing.svg()


def test_outcomes(shell, events):
    assert [shell.enter(text) for text in ("a = 1", "a = = 1", "quit", "")] == ["done", "failed", "quit", "done"]


def test_step_gives_the_whole_run(shell, events):
    shell.execute("step const 1 + const 2")
    assert "Add" in events[0].text()


def test_completion(shell):
    shell.execute("weights = var 1.0")
    assert ("weights", 4) in [(each.text, each.start) for each in shell.complete("run wei + 1", 7)]
    assert shell.complete("# wei") == []


def test_whether_an_input_is_complete(shell):
    assert [shell.is_complete(text) for text in ("1", "f(1,", "if true:", "= =")] == [True, False, False, True]
    assert shell.indent_after("if true:") == "  "


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mat|mul", "matmul  function"),
        ("tf.nn.relu|", "function"),
        ("y = matmul(w, |", "matmul  function"),
        ("y = matmul(w|, 1)", "Variable w"),
        ("w.op|", "Operation"),
        ("draw |", "draw  command"),
        ("twice(|", "twice(x)"),
        ("rate|", "0.5"),
    ],
)
def test_inspection(shell, events, text, expected):
    shell.execute("w = var 1.0; rate = 0.5\ndef twice(x) { return x * 2 }")
    assert expected in shell.inspect(text.replace("|", ""), text.index("|")).text()
    assert events == []


@pytest.mark.parametrize("text", ["", "nothing", "# matmul", "'matmul", ")", "1.5", "a.b.(", "((("])
def test_nothing_to_inspect(shell, text):
    assert shell.inspect(text) is None


def test_an_interrupt_from_another_thread():
    begun, outcomes = threading.Event(), []
    shell = tfsh.Workspace(on_event=lambda event: begun.set())
    shell.interrupt()
    program = "a = const 1\nif true { b = a + a; print 1; while true { while true { pass } } }"
    worker = threading.Thread(target=lambda: outcomes.append(shell.enter(program)), daemon=True)
    worker.start()
    assert begun.wait(60)
    shell.interrupt()
    worker.join(60)
    assert (outcomes, list(shell)) == (["interrupted"], ["a"])
    assert shell.enter("run a") == "done"


def test_an_interrupt_from_an_event():
    shell = tfsh.Workspace(on_event=lambda event: shell.interrupt())
    assert shell.enter("a = 1; print a; b = 2") == "interrupted"
    assert list(shell) == ["a"]


def test_the_lessons_state(shell):
    assert shell.lesson is None
    shell.execute("lesson 1")
    assert (shell.lesson.number, shell.lesson.task, shell.lesson.passed) == (1, 1, False)
    shell.execute("c = a + b\ncheck")
    assert shell.lesson.passed
    shell.execute("lesson stop")
    assert shell.lesson is None


def test_a_live_monitor_ends_up_to_date(shell, events, monkeypatch):
    monkeypatch.setattr("tfsh.display.learning.monitor._QUIET_SECONDS", 0)
    shell.execute("w = var 1.0; train = sgd(0.01).minimize(w * w); init; monitor")
    shell.execute("for i in range(37) { run train }")
    live = [each for each in events if each.live and "train" in each.text()]
    assert len({each.live for each in live}) == 1
    assert "37" in live[-1].text()


def test_a_stream_needs_only_write():
    class Stream(list):
        write = list.append

    out, err = Stream(), Stream()
    tfsh.Workspace(stdout=out, stderr=err).execute("v = var 1.0; v += 1; ops")
    assert "VariableV2" in "".join(out)
    assert "plus-equals" in "".join(err)


def test_rich_keeps_to_its_stream_inside_a_kernel(monkeypatch):
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    stream = io.StringIO()
    TerminalOutput(stream).echo([1, 2])
    assert stream.getvalue() == "[1, 2]\n"


PIECES = [*"()[]{}.,:=\"'#\\\n 1?@é", "w", "w.op", "matmul", "tf.", "np.", "run ", "feed ", "draw ", "def ", "f"]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.integers(0, 30))
def test_looking_at_any_text_changes_nothing(text, cursor):
    events = []
    shell = tfsh.Workspace(on_event=events.append)
    shell.execute("w = var 1.0\ndef f(x) { return x }")
    assert all(0 <= each.start <= cursor for each in shell.complete(text, cursor))
    found = shell.inspect(text, cursor)
    assert found is None or found.text()
    assert (events, len(shell["w"].graph.operations)) == ([], 4)
