"""Sessions: plans, order, aliasing, memory and failures."""

import sys
import tracemalloc

import numpy as np
import pytest

from tfsh.runtime.observer import Observer
from tfsh.runtime.session import RunRequest


def test_a_chain_far_longer_than_pythons_stack_builds_and_runs(run_tfs, monkeypatch):
    monkeypatch.setattr("tfsh.workspace._PYTHON_CALL_DEPTH", 0)
    length = 3 * sys.getrecursionlimit()
    assert run_tfs(f"one = const 1; h = one; for _ in range({length}) {{ h = h + one }}; run h") == f"{length + 1}\n"


def test_a_plan_is_made_once_and_outlives_growth(workspace, run_tfs):
    class Plans(Observer, list):
        def start(self, plan, fed):
            self.append(plan)

    run_tfs("x = placeholder f32; y = x * 2; unused = x + 1")
    plans, names, session = Plans([None]), workspace.names, workspace.context.session
    session.execute(RunRequest(names["y"], {names["x"]: 1}), plans)
    run_tfs("z = y + 1")
    session.execute(RunRequest(names["y"], {names["x"]: 2}), plans)
    assert plans[1] is plans[2]
    assert [op.name for op in plans[1].operations] == ["mul/y", "mul"]


def test_undo_frees_a_name_for_another_node(run_tfs):
    assert run_tfs('a = var 1 name="v"; init; run "v:0"\nundo').startswith("1\n")
    assert run_tfs('b = var 2 name="v"; try { run "v:0" } catch e { e.kind }') == "FailedPreconditionError\n"


@pytest.mark.parametrize("node", ["chain(x)", "while_loop(lambda h: h[0] < 20, chain, [x])"])
def test_values_are_freed_after_their_last_use(run_tfs, node):
    run_tfs("def chain(h) { for _ in range(20) { h = h + 1 }; return h }")
    run_tfs(f"x = placeholder f32[?]; h = {node}; data = np.zeros([1000000], f32)")
    tracemalloc.start()
    run_tfs("out = run h feed x=data")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 4_000_000


@pytest.mark.parametrize("fetch", ["v", "c", "identity(v)", "reshape(v, [2])", "c[:]", "assign_add(v, [0, 0])"])
def test_a_fetched_array_is_the_programs_own(run_tfs, fetch):
    printed = run_tfs(f"c = const [1.0, 2.0]; v = var c; init; got = run {fetch}; got[0] = 9; run v, c")
    assert printed == "[1. 2.]\n[1. 2.]\n"


def test_a_fed_array_is_never_kept_or_changed(run_tfs):
    printed = run_tfs("""
        x = placeholder f32[2]; v = var [0.0, 0.0]; data = np.ones([2], f32)
        back = run x feed x=data do assign(v, x)
        run do assign_add(v, [1, 1])
        back[1] = 5; data[0] = 7
        run v; data
    """)
    assert printed == "[2. 2.]\n[7. 1.]\n"


def test_an_update_in_place_leaves_an_earlier_view_alone(run_tfs):
    printed = run_tfs(
        "v = var [1.0, 2.0]; view = reshape(v, [2, 1]); bump = assign_add(v, [1, 1]); init\nrun view, bump"
    )
    assert printed == "[[1.]\n [2.]]\n[2. 3.]\n"


def test_nodes_run_in_the_order_of_making(run_tfs):
    program = "v = var 1.0; early = v * 10; bump = assign_add(v, 1); late = v * 10; init; run late, bump, early"
    assert run_tfs(program).split() == ["20.0", "2.0", "10.0"]


@pytest.mark.parametrize(
    ("node", "name"),
    [("a + b", "broadcast-mismatch"), ("a @ b", "wrong-rank"), ("add_n([a, b[:1]])", "shape-mismatch")],
)
def test_sizes_left_open_are_checked_in_the_run(error_of, node, name):
    error = error_of(f"a = placeholder f32; b = placeholder f32; t = {node}; run t feed a=[1, 2], b=[1, 2, 3]")
    assert (error.kind, error.name) == ("InvalidArgumentError", name)


def test_a_missing_feed_names_them_all_and_changes_nothing(run_tfs, error_of):
    run_tfs("v = var 0; bump = assign_add(v, 1); a = placeholder f32[?, 3]; b = placeholder f32[]; z = a * b; init")
    error = error_of("run bump, z")
    assert error.notes == [
        "`a` (f32[?, 3], made on line 1) is not fed: `z` needs `a`",
        "`b` (f32[], made on line 1) is not fed: `z` needs `b`",
    ]
    assert run_tfs("run v") == "0\n"


@pytest.mark.parametrize("node", ["zeros([1000000, 1000000])", "const 0 f32[1000000, 1000000]", "fill(n, 1.0)"])
def test_a_huge_value_is_refused_before_it_is_made(error_of, node):
    error = error_of(f"n = placeholder i32[2]; t = {node}; try {{ run t feed n=[1000000, 1000000] }}")
    assert (error.kind, error.name) == ("ResourceExhaustedError", "too-large")


def test_only_a_plain_session_places_unneeded_nodes(run_tfs, error_of):
    run_tfs('a = const 1; s = Session(); s.run(a); with device("/gpu:99") { b = a + 1 }')
    assert run_tfs("run a") == "1\n"
    assert error_of("s.run(a)").name == "no-such-device"


def test_an_edge_between_devices_gets_a_transfer(workspace, run_tfs):
    class Transfers(Observer):
        def start(self, plan, fed):
            self.found = [(step.tensor.name, step.device.short_name) for step in plan.steps if step.kind == "transfer"]

    run_tfs("""
        a = const [1.0] name="a"
        with device("/cpu:1") { b = add(a, a, name="b") }
        c = -b
        s = Session(config=ConfigProto(device_count={"CPU": 2}))
    """)
    transfers = Transfers()
    assert workspace.names["s"].execute(RunRequest(workspace.names["c"]), transfers) == np.array([-2.0])
    assert transfers.found == [("a:0", "CPU:1"), ("b:0", "CPU:0")]


def test_placement_is_logged_once(run_tfs, stderr):
    run_tfs('a = const 1 name="a"; s = Session(config=ConfigProto(log_device_placement=true)); s.run(a); s.run([a])')
    assert stderr.getvalue() == "a: (Const): /job:localhost/replica:0/task:0/device:CPU:0\n"


def test_loop_variables_can_swap(run_tfs):
    loop = "while_loop(lambda i, a, b: i < 3, lambda i, a, b: (i + 1, b, a), [0, 1, 2])"
    assert run_tfs(f"run list({loop})").split() == ["3", "2", "1"]


def test_an_observed_run_gives_the_same_values(workspace, run_tfs):
    run_tfs("""
        def inner(n) { return while_loop(lambda j, t: j < n, lambda j, t: (j + 1, t + j), [0, 0])[1] }
        def turn(i, t) { return i + 1, t + cond(i % 2 == 0, lambda: inner(i), lambda: 100) }
        total = while_loop(lambda i, t: i < 5, turn, [0, 0])[1]
    """)
    request, session = RunRequest(workspace.names["total"]), workspace.context.session
    assert session.execute(request) == session.execute(request, Observer()) == 207


def test_a_long_path_to_a_missing_feed_keeps_the_named_nodes(error_of):
    error = error_of("x = placeholder f32; h = sin(cos(x)); loss = -exp(tanh(h)); run loss")
    assert error.notes == ["`x` (f32, made on line 1) is not fed: `loss` needs `h`, which needs `x`"]


def test_a_dtype_with_no_kernel_fails_only_the_runs_that_need_it(run_tfs, error_of):
    assert run_tfs("a = const [2]; b = reciprocal(a); s = Session(); s.run(a)") == "[2]\n"
    assert error_of("s.run(b)").kind == "InvalidArgumentError"


def test_feeding_a_const_says_to_feed_its_numbers(error_of):
    assert error_of("x = placeholder f32; run x feed x=const 1.5").help == "leave out `const`"


def test_work_on_sizes_follows_the_sizes_of_each_run(run_tfs):
    run_tfs("x = placeholder f32[?]; n = shape(x)[0] * 2; slope = gradients(reduce_mean(x), x)[0]")
    printed = run_tfs("for k in [2, 2, 4, 2] { a, b = run n, slope feed x=np.ones([k]); print a, b[0]; b[0] = 9 }")
    assert printed.split() == ["4", "0.5", "4", "0.5", "8", "0.25", "4", "0.5"]
