"""A compiled cluster updates a large variable where it lies, and nothing but the speed shows it."""

import io
import resource
import signal

import numpy as np
import pytest

from tests.test_interrupts import execute_with_ctrl_c
from tfsh.api import open_workspace
from tfsh.display.plain import PlainOutput
from tfsh.graph.alignment import aligned_empty

pytestmark = pytest.mark.usefixtures("xla")

COUNTER = """
v = var zeros([200, 100]); n = var 0; i = placeholder i32[?]
amount = reduce_sum(gather([1.0, 2.0], i))
bump = group(assign_add(v, fill([200, 100], amount)), assign_add(n, 1))
init
for _ in range(3) { run bump feed i=[0] }
"""
CLASSIFIER = """
x = placeholder f32[?, 200]; y = placeholder i64[?]
W = var truncated_normal([200, 100], stddev=0.1, seed=1); V = var truncated_normal([100, 3], stddev=0.1, seed=2)
loss = reduce_mean(sparse_softmax_cross_entropy_with_logits(labels=y, logits=tanh(x @ W) @ V))
train = OPTIMIZER.minimize(loss)
init
data = np.sin(np.arange(800)).reshape([4, 200])
for _ in range(4) { run train feed x=data, y=[0, 1, 2, 1] }
"""


def held(workspace, name):
    return workspace.context.session.cell(workspace.names[name].op).value


def levels(workspace, name):
    return np.unique(held(workspace, name)).tolist()


def compiled_of(workspace):
    plan = list(workspace.context.session._plans.values())[-1].plan
    return next(step.action.__self__ for step in plan.steps if step.kind == "cluster")


def test_a_repeated_update_keeps_the_variable_where_it_is(workspace, run_tfs):
    run_tfs(COUNTER)
    address = held(workspace, "v").unsafe_buffer_pointer()
    run_tfs("run bump feed i=[1]")
    assert held(workspace, "v").unsafe_buffer_pointer() == address
    assert levels(workspace, "v") == [5]
    assert compiled_of(workspace).versions == 1


def test_weights_that_backpropagation_reads_again_are_not_donated(workspace, run_tfs):
    run_tfs("x = placeholder f32[?, 200]; A = var ones([200, 200]); B = var ones([200, 200])")
    run_tfs("train = sgd(0.1).minimize(reduce_sum(x @ A @ B)); init; run train feed x=np.ones([1, 200])")
    (layout,) = compiled_of(workspace).layouts.values()
    assert [cell.op for cell in layout.donated] == [workspace.names["A"].op]


@pytest.mark.parametrize(
    "optimizer",
    [
        "sgd(0.1)",
        "adam(0.001, epsilon=0.001)",
        "MomentumOptimizer(0.1, 0.9)",
        "MomentumOptimizer(0.1, 0.9, use_nesterov=true)",
        "AdagradOptimizer(0.1)",
        "RMSPropOptimizer(0.01, momentum=0.5, centered=true)",
    ],
)
def test_training_agrees_with_the_cpu_across_a_refused_step(optimizer, workspace):
    on_cpu = open_workspace(PlainOutput(io.StringIO(), io.StringIO()))
    on_cpu.context.hardware.prefer("CPU:0")
    for each in (on_cpu, workspace):
        each.execute(CLASSIFIER.replace("OPTIMIZER", optimizer))
        with pytest.raises(Exception, match="there is no class 3"):
            each.execute("run train feed x=data, y=[0, 1, 3, 1]")
        each.execute("run train feed x=data, y=[0, 1, 2, 1]; after = run global_variables()")
    for found, expected in zip(workspace.names["after"], on_cpu.names["after"], strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-6)


def test_rows_are_updated_where_they_lie_and_a_bad_index_changes_none(workspace, run_tfs, error_of):
    run_tfs("v = var ones([200, 100]); i = placeholder i32[?]; j = placeholder i32[]; init")
    run_tfs("down = scatter_sub(v, i, gather([1.0], j)); for _ in range(3) { run feed i=[0, 1, 0], j=0 do down }")
    address = held(workspace, "v").unsafe_buffer_pointer()
    for bad in ("i=[0, 1, -1], j=0", "i=[0, 200, 0], j=0", "i=[0, 1, 0], j=1"):
        assert error_of(f"run feed {bad} do down").name == "index-out-of-range"
    assert held(workspace, "v").unsafe_buffer_pointer() == address
    assert np.asarray(held(workspace, "v"))[[0, 1, 2, -1], 0].tolist() == [-5, -2, 1, 1]


def test_an_update_before_a_refusal_happens_once(workspace, run_tfs, error_of):
    run_tfs("v = var zeros([200, 100]); i = placeholder i32[?]; init")
    run_tfs("late = gather(assign_add(v, ones([200, 100])) * 1, i); for _ in range(3) { _ = run late feed i=[0] }")
    assert error_of("run late feed i=[200]").name == "index-out-of-range"
    assert levels(workspace, "v") == [4]


@pytest.mark.parametrize("command", ["run", "trace"])
@pytest.mark.parametrize("same", ["v", "identity(v)", "reshape(v, [200, 100])", "stop_gradient(v)", "squeeze(v)"])
def test_a_copy_of_the_variable_keeps_its_value(command, same, workspace, run_tfs):
    run_tfs(f"{COUNTER}kept = var ones([200, 100]); run do kept.initializer; {command} do assign(kept, {same})")
    run_tfs("fetched = run v; for _ in range(2) { run bump feed i=[0] }")
    assert levels(workspace, "kept") == np.unique(workspace.names["fetched"]).tolist() == [3]
    assert levels(workspace, "v") == [5]


def test_variables_that_start_from_one_tensor_stay_apart(workspace, run_tfs):
    run_tfs("t = ones([200, 100]); a = var t; b = var t; init; up = assign_add(a, t); both = group(up, assign(b, up))")
    run_tfs("for _ in range(3) { run do up }")
    assert [levels(workspace, name) for name in "ab"] == [[4], [1]]
    run_tfs("for _ in range(2) { run both; run do up }")
    assert [levels(workspace, name) for name in "ab"] == [[8], [7]]
    assert run_tfs("run reduce_max(t)") == "1.0\n"


@pytest.mark.parametrize("hold", [lambda value: value, np.asarray], ids=["array", "view"])
def test_whoever_holds_the_old_value_keeps_it(hold, workspace, run_tfs):
    run_tfs(COUNTER)
    old = hold(held(workspace, "v"))
    run_tfs("for _ in range(2) { run bump feed i=[0] }")
    assert np.unique(old).tolist() == [3]
    assert levels(workspace, "v") == [5]


def test_a_variable_may_still_change_its_shape(workspace, run_tfs):
    run_tfs("v = var zeros([200, 100]); i = placeholder i32[]; init; more = fill([200, 100], gather([1.0], i))")
    run_tfs("with control_dependencies([assign_add(v, more)]) { cut = assign(v, [7.0], validate_shape=false) }")
    assert run_tfs("run cut feed i=0") == "[7.]\n"


def test_an_empty_variable_is_the_usual_error(error_of):
    assert error_of("v = var zeros([200, 100]); run assign_add(v, ones([200, 100]))").name == "uninitialized"


def fail_after_the_call(compiled):
    function = compiled.function

    def failing(*arguments):
        function(*arguments)
        raise RuntimeError("RESOURCE_EXHAUSTED")

    compiled.function = failing


def test_a_failure_with_new_sizes_loses_nothing(workspace, run_tfs):
    run_tfs(COUNTER)
    fail_after_the_call(compiled_of(workspace))
    run_tfs("run bump feed i=[1, 1]")
    assert levels(workspace, "v") == [7]


def test_memory_that_runs_out_after_a_step_has_fitted_loses_nothing(workspace, run_tfs, monkeypatch):
    from tfsh.runtime.backends import donation

    run_tfs(COUNTER)
    monkeypatch.setattr(donation, "has_room", lambda size: False)
    fail_after_the_call(compiled_of(workspace))
    run_tfs("run bump feed i=[1]")
    assert levels(workspace, "v") == [5]


@pytest.mark.parametrize("cap", ["RLIMIT_AS", "RLIMIT_DATA", None])
@pytest.mark.parametrize("policy", ["0", "1", "2", ""])
def test_the_system_is_asked_for_room_wherever_it_may_refuse(monkeypatch, cap, policy):
    from tfsh import memory
    from tfsh.runtime.backends import donation

    caps = {getattr(resource, cap): 1 << 40} if cap else {}
    monkeypatch.setattr(resource, "getrlimit", lambda kind: (caps.get(kind, resource.RLIM_INFINITY),) * 2)
    monkeypatch.setattr(memory, "_text", lambda path: policy)
    monkeypatch.setattr(memory, "_overcommits", memory._overcommits.__wrapped__)
    assert donation.has_room(4096)
    assert donation.has_room(1 << 60) == (cap is None and policy in ("0", "1"))


def test_a_failure_in_place_says_what_is_lost(workspace, run_tfs, error_of):
    run_tfs(COUNTER)
    fail_after_the_call(compiled_of(workspace))
    error = error_of("run bump feed i=[1]")
    assert (error.kind, error.message.rpartition(": ")[2]) == ("ResourceExhaustedError", "`v`")
    assert error_of("run v").name == "uninitialized"
    assert run_tfs("init; run v[0, 0]") == "0.0\n"


def test_ctrl_c_at_any_instant_leaves_whole_steps(workspace, run_tfs):
    run_tfs(COUNTER + "def step() { run bump feed i=[0] }")
    total = execute_with_ctrl_c(workspace, "step()", ())
    for instant in range(1, total):
        execute_with_ctrl_c(workspace, "step()", [instant])
        assert levels(workspace, "v") == levels(workspace, "n"), instant
    assert 4 < levels(workspace, "n")[0] < total


def test_ctrl_c_during_a_step_stops_the_loop_at_its_end(workspace, run_tfs):
    run_tfs(COUNTER)
    compiled = compiled_of(workspace)
    function = compiled.function
    compiled.function = lambda *arguments: (function(*arguments), signal.raise_signal(signal.SIGINT))[0]
    with pytest.raises(KeyboardInterrupt):
        run_tfs("for _ in range(100) { run bump feed i=[0] }")
    assert levels(workspace, "v") == [4]


def test_a_feed_that_xla_reads_in_place_is_neither_kept_nor_changed(workspace, run_tfs):
    data = workspace.names["data"] = aligned_empty((200, 100), np.float32)
    data[...] = 1
    run_tfs("x = placeholder f32[200, 100]; v = var zeros([200, 100]); add = assign_add(v, v); put = assign(v, x)")
    run_tfs("for _ in range(3) { run feed x=data do put; run do add; run do add }; run feed x=data do put")
    assert np.unique(data).tolist() == [1]
    data[...] = 9
    assert levels(workspace, "v") == [1]
