"""The stepper's screen at every step of runs with branches, loops, variables and devices."""

import pytest

from tfsh.display.tracing.listing import StepView
from tfsh.display.tracing.record import Recording
from tfsh.display.tracing.stepping import Stepping
from tfsh.display.view import text_of, width_of
from tfsh.runtime.fetches import RunRequest

LOOP = "y = while_loop(lambda i: i < 9.0, lambda i: i + 1, [x])"
BRANCH = "y = cond(x > 0, lambda: x * 2, lambda: -x)"
DEVICES = 'InteractiveSession(config=ConfigProto(device_count={"CPU": 2}))\nwith device("/cpu:1") { y = x * x }'
TRAINING = "w = var 1.0\ny = AdamOptimizer().minimize(square(tanh(w * x) - 1) + square(w * 2 - x))\ninit"


def stepping_of(workspace, program):
    workspace.execute("x = placeholder f32[]\n" + program)
    recording = Recording(workspace.context.session)
    recording.session.execute(RunRequest(workspace.names["y"], {workspace.names["x"]: 3}), recording)
    recording.finish()
    return Stepping(StepView(recording))


def picture(stepping):
    return "\n".join(map(text_of, stepping.picture(60, 16)[0]))


@pytest.mark.parametrize("program", [LOOP, BRANCH, DEVICES, TRAINING])
def test_one_box_is_current_and_in_view_at_every_step(workspace, program):
    stepping = stepping_of(workspace, program)
    for _ in stepping.events[:20]:
        lines, start = stepping.picture(60, 16)
        (current,) = [number for number, line in enumerate(lines) if "▶" in text_of(line)]
        assert start <= current < start + 16
        assert max(map(width_of, [*lines, *stepping.details(60), stepping.heading()])) <= 60
        stepping.move(1)


def test_going_to_a_node_in_a_loop_finds_its_next_turn(workspace):
    stepping = stepping_of(workspace, LOOP)
    seen = []
    for _ in range(4):
        assert stepping.go_to("while/add")
        seen.append(float(stepping.values_named("while/add")[0][1].array))
    assert seen == [4, 5, 9, 4]


def test_a_box_has_no_value_until_it_has_run(workspace):
    stepping = stepping_of(workspace, BRANCH)
    assert "6.0" not in picture(stepping)
    stepping.go_to("y")
    assert "6.0" in picture(stepping)
    assert picture(stepping).count("✗") == 1


def test_an_update_changes_the_value_of_its_variable(workspace):
    stepping = stepping_of(workspace, "w = var 1.0\ny = w.assign_add(x)\ninit")
    assert stepping.values_named("w")[0][1].array == 1
    stepping.move(1)
    assert stepping.values_named("w")[0][1].array == 4
