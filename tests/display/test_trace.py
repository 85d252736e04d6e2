"""What `trace` and `profile` show, and that watching a run does not change it."""

import io
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfsh.api import open_workspace
from tfsh.display import profile
from tfsh.display.plain import PlainOutput
from tfsh.display.tracing import record
from tfsh.display.tracing.listing import TraceView
from tfsh.display.tracing.record import Recording
from tfsh.display.view import columns
from tfsh.runtime.fetches import RunRequest

PRODUCT = "x = placeholder f32[?]\na = const 3.0\nb = const 4.0\nz = x * a\n"
COUNT = "n = while_loop(lambda i: i < {}, lambda i: i + 1, [0])\n"
FORMS = [
    "{a} - {b}",
    "{a} * 2",
    "tanh({a})",
    "{a} + random_normal([2], seed=1)",
    "v.assign_add({a}) * 1",
    "cond(reduce_sum({a}) > 0, lambda: {a} + v, lambda: -{b})",
    "while_loop(lambda i, s: i < 7, lambda i, s: (i + 1, s + {b}), [0, {a}])[1]",
]


def rows(text):
    return [re.split(r"  +", line.strip()) for line in text.splitlines()]


@st.composite
def programs(draw):
    lines = ["t0 = placeholder f32[2]", "v = var [1.0, -2.0]"]
    for number in range(1, draw(st.integers(2, 8))):
        earlier = st.integers(0, number - 1).map("t{}".format)
        lines.append(f"t{number} = " + draw(st.sampled_from(FORMS)).format(a=draw(earlier), b=draw(earlier)))
    return "\n".join([*lines, "init"])


def ready(program, fed):
    workspace = open_workspace(PlainOutput(io.StringIO(), io.StringIO()))
    workspace.execute(program)
    tensors = [value for name, value in workspace.names.items() if re.fullmatch(r"t\d", name)]
    return workspace.context.session, RunRequest(tensors[1:], {tensors[0]: fed}), workspace.names["v"]


@settings(max_examples=30)
@given(programs(), st.lists(st.integers(-3, 3), min_size=2, max_size=2), st.integers(60, 120))
def test_a_trace_holds_the_values_that_run_gives(program, fed, width):
    session, request, variable = ready(program, fed)
    expected, final = session.execute(request), session.run(variable)
    session, request, variable = ready(program, fed)
    recording = Recording(session)
    session.execute(request, recording)
    recording.finish()
    traced = {event.step.op: event.outputs for event in recording.events}
    for tensor, value in zip(request.fetches, expected, strict=True):
        np.testing.assert_array_equal(traced[tensor.op][tensor.value_index].array, value, strict=True)
    assert len(recording.changes) == ("assign_add" in program)
    for _, before, after in recording.changes:
        assert (before.array.tolist(), after.array.tolist()) == ([1, -2], final.tolist())
    assert max(map(columns, TraceView(recording).plain(width).splitlines())) <= width


def test_feeds_steps_and_what_was_pruned(run_tfs):
    assert rows(run_tfs(PRODUCT + "trace z feed x=[1, 2]")) == [
        ["#", "name", "node", "op", "inputs", "type", "value"],
        ["x", "Placeholder", "fed", "f32[2]", "[1. 2.]"],
        ["1", "a", "Const", "Const", "f32[]", "3.0"],
        ["2", "z", "mul", "Mul", "x, a", "f32[2]", "[3. 6.]"],
        ["ran 2 of 4 nodes, with 1 fed; not needed: b"],
    ]


def test_step_prints_the_trace_without_a_terminal(run_tfs):
    assert run_tfs(PRODUCT + "step z feed x=[1, 2]") == run_tfs("trace z feed x=[1, 2]")


def test_a_branch_not_taken_is_dead(run_tfs):
    text = run_tfs("x = placeholder f32[]\ntrace cond(x > 0, lambda: x * 2, lambda: -x) feed x=3")
    assert [row[1] for row in rows(text) if row[-1] == "dead"] == ["cond/Neg"]
    assert "1 dead, in a branch not taken" in text


def test_a_variable_is_shown_before_and_after_and_really_changes(run_tfs):
    text = run_tfs("w = var [1, 2]\nidle = var 5\ninit\ntrace idle do w.assign_add([10, 10])")
    assert [row for row in rows(text) if "→" in row] == [["w", "i32[2]", "[1 2]", "→", "[11 12]"]]
    assert run_tfs("run w") == "[11 12]\n"


def test_a_first_assignment_starts_from_uninitialized(run_tfs):
    assert ["w", "i32[]", "uninitialized", "→", "7"] in rows(run_tfs("w = var 7\ntrace w.initializer"))


def test_copies_between_devices(run_tfs):
    text = run_tfs(
        'a = const 2\nwith device("/cpu:1") { b = a * a }\n'
        'with Session(config=ConfigProto(device_count={"CPU": 2})) { trace b }'
    )
    assert ["2", "Send → Recv", "a from CPU:0", "CPU:1", "i32[]", "2"] in rows(text)


def test_a_long_loop_keeps_its_first_and_last_turns(run_tfs):
    text = run_tfs(COUNT.format(1000) + "trace n")
    assert [line[11:] for line in text.splitlines() if "──" in line] == [
        "turn 1", "turn 2", "turns 3 to 999 are not shown", "turn 1,000", "the last test", "ended after 1,000 turns"
    ]  # fmt: skip
    assert len(text.splitlines()) < 50
    assert rows(text)[-4][-1] == "1000"
    assert "with turn=3" in text


def test_a_failure_shows_the_steps_before_it(error_of, stdout):
    error = error_of("p = placeholder i32[]\nq = p - 1\ntrace 1 + 10 // q feed p=1")
    assert error.name == "division-by-zero"
    *_, last, ending = rows(stdout.getvalue())
    assert (last[2], last[-1]) == ("FloorDiv", "failed")
    assert "then stopped" in ending[0]
    assert ["2", "q", "sub", "Sub", "p, #1", "i32[]", "0"] in rows(stdout.getvalue())


def test_a_failure_inside_a_loop_shows_its_turn(error_of, stdout):
    error_of("trace while_loop(lambda i: i < 99, lambda i: i + 1 + 0 // (i - 50), [0])")
    assert "turn 51" in stdout.getvalue()
    assert "failed" in stdout.getvalue()


def test_a_run_that_cannot_start_shows_no_trace(error_of, stdout):
    assert error_of(PRODUCT + "trace z").name == "missing-feed"
    assert stdout.getvalue() == ""


def test_large_values_are_kept_only_while_there_is_room(workspace, monkeypatch):
    monkeypatch.setattr(record, "_KEPT_BYTES", 100_000)
    workspace.execute("a = tf.range(20000)\nb = a + 1")
    recording = Recording(workspace.context.session)
    recording.session.execute(RunRequest(workspace.names["b"]), recording)
    kept, cut = (event.outputs[0] for event in recording.events if event.outputs[0].shape)
    assert (kept.whole, cut.whole, cut.shape, cut.array[:2].tolist()) == (True, False, (20000,), [1, 2])


def test_control_characters_in_a_value_are_escaped(run_tfs):
    assert r"b'\x1b[2J'" in run_tfs(r'trace const "\x1b[2J"')


def test_profile_sums_each_node_over_a_loop(run_tfs, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(profile, "perf_counter", lambda: next(ticks) / 1000)
    value, *found = rows(run_tfs(COUNT.format(10) + "profile n"))
    assert value == ["10"]
    assert [(row[0], *row[3:]) for row in found[1:3]] == [
        ("11.0 ms", "11", "while/Less", "Less"),
        ("10.0 ms", "10", "while/add", "Add"),
    ]
    assert "in 12 nodes; by op type: Less" in found[-1][0]


def test_a_long_profile_fits_a_screen_and_counts_the_rest(run_tfs):
    lines = run_tfs("x = const 1.0; for i in range(5) { x = x + 1 }; for i in range(20) { x = identity(x) }; profile x")
    assert [row[-1] for row in rows(lines)[2:-1]] == ["Add"] * 5 + ["26 others"]


def test_inputs_that_shared_a_name_go_by_their_numbers(run_tfs):
    found = rows(run_tfs("h = const 1.0; h = -h; h = h * h; trace h"))
    assert found[3][:5] == ["3", "h", "mul", "Mul", "#2, #2"]


def test_profile_shows_a_compiled_cluster_as_one_row(run_tfs):
    pytest.importorskip("jax")
    text = run_tfs(
        'x = placeholder f32[2]\nwith device("/device:XLA_CPU:0") { z = tanh(x * x) }\nprofile z feed x=[1, 2]'
    )
    assert ["2 nodes: Mul … Tanh", "XLA cluster", "XLA_CPU:0"] in [row[-3:] for row in rows(text)]
    assert "includes compiling" in text


@pytest.mark.parametrize(("seconds", "text"), [(2.5, "2.5 s"), (0.25, "250 ms"), (3.2e-6, "3.2 µs")])
def test_durations(seconds, text):
    assert profile.duration(seconds) == text
