"""A run that skips settled work gives what a watched run gives, and fails and warns in the same words."""

import itertools
import sys
import tracemalloc

import numpy as np
import pytest

from tfsh.ops.math.unbroadcast import BROADCAST_GRADIENT_ARGS
from tfsh.runtime.observer import Listener, Observer
from tfsh.runtime.session import RunRequest

PAIR = "x = placeholder f32[?, ?]; y = placeholder f32[?, ?]\n"
MODELS = {
    "broadcast": "out = gradients(reduce_mean(square(x * y - y)), [x, y])",
    "sizes": "out = [shape(x)[0] * 2 + size(y), fill(shape(y), 2.0) + x, reshape(x, shape(x)), tf.range(size(x))]",
    "large": "wide = ones([shape(x)[0] * 3000]); out = [size(wide) + 1, reduce_sum(wide * 2), shape(y)]",
    "loop": "_, h = while_loop(lambda i, h: i < 5, lambda i, h: (i + 1, tanh(h * y)), [0, x * y])\n"
    "out = gradients(h, [x, y])",
    "growing": "grow = lambda i, h: (i + 1, concat([h, fill(shape(h[:1]), cast(size(h), f32))], 0))\n"
    "out = while_loop(lambda i, h: i < shape(y)[0] + 4, grow, [0, x], [TensorShape([]), TensorShape([none, none])])",
    "branch": "out = gradients(cond(size(x) > size(y), lambda: x * y, lambda: x - y), [x, y])",
}
# Each comes often enough to be remembered, and the first comes back.
SHAPES = [((2, 3), (2, 3)), ((2, 3), (1, 3)), ((2, 1), (2, 3)), ((3, 2), (3, 2)), ((2, 3), (2, 3))]


@pytest.mark.parametrize("model", MODELS)
def test_runs_agree_with_watched_ones_as_sizes_repeat_and_change(workspace, run_tfs, model):
    run_tfs(PAIR + MODELS[model])
    names, session, random = workspace.names, workspace.context.session, np.random.default_rng(0)
    for shapes in np.repeat(SHAPES, 4, axis=0):
        feeds = {names[name]: random.random(shape, np.float32) for name, shape in zip("xy", shapes, strict=True)}
        fed = [value.copy() for value in feeds.values()]
        fresh = workspace.context.quiet_session(session.graph)
        expected = fresh.execute(RunRequest(names["out"], feeds), Observer())
        for got, wanted in zip(session.run(names["out"], feeds), expected, strict=True):
            np.testing.assert_array_equal(got, wanted, strict=True)
            if got.ndim:
                got.fill(-1)  # It is the program's own, so no later run shows this.
        np.testing.assert_equal(list(feeds.values()), fed)


@pytest.mark.parametrize("model", ["broadcast", "loop"])
def test_sizes_are_worked_out_again_only_when_they_change(run_tfs, monkeypatch, model):
    calls, kernel = [], BROADCAST_GRADIENT_ARGS.kernel
    monkeypatch.setattr(BROADCAST_GRADIENT_ARGS, "kernel", lambda xp, a, b: calls.append(a) or kernel(xp, a, b))
    run_tfs(PAIR + MODELS[model] + "\nfor _ in range(3) { got = run out feed x=[[1, 2]], y=[[3, 4]] }")
    calls.clear()
    run_tfs("got = run out feed x=[[5, 6]], y=[[7, 8]]")
    assert not calls
    run_tfs("got = run out feed x=[[5, 6]], y=[[7]]")
    assert calls


def test_a_trace_after_many_runs_shows_every_step(run_tfs):
    run_tfs(PAIR + MODELS["broadcast"])
    first = run_tfs("trace out feed x=[[1, 2]], y=[[3, 4]]")
    run_tfs("for _ in range(5) { got = run out feed x=[[1, 2]], y=[[3, 4]] }")
    assert run_tfs("trace out feed x=[[1, 2]], y=[[3, 4]]") == first


@pytest.mark.parametrize(
    "node", ["6 // (size(x) - 3)", "reshape(x, [size(x) // 2, 2])", "reduce_sum(ones([size(x) * 3000]) + ones([6000]))"]
)
def test_an_error_reads_the_same_after_many_runs(run_tfs, error_of, node):
    def failure():
        error = error_of("run t feed x=[1, 2, 3]")
        return error.name, error.message, error.op

    run_tfs(f"x = placeholder f32[?]; t = {node}")
    first = failure()
    run_tfs("for _ in range(5) { got = run t feed x=[1, 2] }")
    assert [failure() for _ in range(4)] == [first] * 4


def test_every_run_hears_where_a_settled_nan_began(workspace, run_tfs):
    class Faults(Listener):
        def float_fault(self, step, inputs):
            heard.append((step.op.type, *inputs))

    run_tfs("x = placeholder f32[?]; t = log(cast(size(x) - 2, f32)) + 1")
    heard, workspace.context.listener = [], Faults()
    for _ in range(5):
        workspace.context.session.run(workspace.names["t"], {workspace.names["x"]: [1, 2]})
    assert heard == [("Log", 0)] * 5


def test_what_only_looks_settled_is_computed_in_each_run(run_tfs):
    printed = run_tfs("""
        v = var [1.0]; grow = assign(v, concat([v, [1.0]], 0), validate_shape=false)
        c = const 1; double = c * 2; noise = random_uniform(shape(c))
        x = placeholder f32[?, ?]; axis = placeholder i32[?]; total = reduce_sum(x, axis)
        init
        [len(run grow) for _ in range(5)]
        [int(run double feed c=n) for n in range(5)]
        len(np.unique([(run noise) for _ in range(5)]))
        axes = np.array([0], i32)
        for _ in range(4) { got = run total feed x=[[1, 2]], axis=axes }
        axes[0] = 1
        run total feed x=[[1, 2]], axis=axes
    """)
    assert printed.splitlines() == ["[2, 3, 4, 5, 6]", "[0, 2, 4, 6, 8]", "5", "[3.]"]


def test_constant_text_goes_to_another_device_in_every_run(run_tfs):
    printed = run_tfs("""
        text = const ["1", "2"]
        with device("/cpu:1") { total = reduce_sum(string_to_number(text)) }
        with Session(config=ConfigProto(device_count={"CPU": 2})) { for _ in range(4) { run total } }
    """)
    assert printed.split() == ["3.0"] * 4


def test_large_values_are_still_freed_and_none_is_kept(run_tfs):
    run_tfs("""
        x = placeholder f32[?]; h = fill(shape(x + 1), 1.0); data = np.zeros([250000], f32)
        for _ in range(12) { h = h + 1 }
        total = reduce_sum(h)
    """)
    tracemalloc.start()
    printed = run_tfs("for _ in range(4) { run total feed x=data }")
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert printed.split() == ["3250000.0"] * 4
    assert held < 1_000_000 and peak < 4_000_000


def test_a_run_leaves_numpys_own_settings_alone(run_tfs, error_of):
    before = np.geterr(), np.geterrcall()
    run_tfs("run log(const 0.0)")
    error_of("run const 1 // 0")
    assert (np.geterr(), np.geterrcall()) == before


@pytest.mark.parametrize(("dtype", "fed"), [("i32", "-7"), ("u8", "255"), ("i64", "2 ** 40"), ("bool", "true")])
def test_a_plain_number_is_fed_as_an_array_of_it_is(workspace, run_tfs, dtype, fed):
    run_tfs(f"x = placeholder {dtype}[]; a = run x feed x={fed}; b = run x feed x=np.array({fed})")
    np.testing.assert_array_equal(workspace.names["a"], workspace.names["b"], strict=True)


def test_ctrl_c_anywhere_leaves_the_table_whole_and_later_runs_right(workspace, run_tfs):
    def interrupt_at(count):
        lines = itertools.count()

        def tracer(frame, event, argument):
            if event == "line" and next(lines) == count:
                raise KeyboardInterrupt
            return tracer if frame.f_code.co_filename.endswith(("shortcuts.py", "scatter.py")) else None

        return tracer

    run_tfs("""
        ids = placeholder i32[?]; table = var zeros([200, 64])
        bump = scatter_add(table, ids, ones([size(ids), 64]) * cast(size(ids), f32)); init
    """)
    names, session, earlier = workspace.names, workspace.context.session, sys.gettrace()
    stopped = 0
    for count in range(0, 210, 3):
        for turn in range(3):  # The second run of a new size makes the memo.
            ids = np.arange(128 + count % 2) % 120
            before, step = session.run(names["table"]), np.bincount(ids, minlength=200)[:, None] * len(ids)
            sys.settrace(interrupt_at(count) if turn == 1 else earlier)
            try:
                session.run(names["bump"].op, {names["ids"]: ids})
            except KeyboardInterrupt:
                stopped += 1
            finally:
                sys.settrace(earlier)
            change = session.run(names["table"]) - before
            assert (change == step).all() or (turn == 1 and not change.any())
    assert 10 < stopped < 70


@pytest.mark.parametrize("steps", [10, 300])
def test_what_a_plan_keeps_does_not_grow_with_its_steps(run_tfs, steps):
    run_tfs(f"h = ones([16000]); for _ in range({steps}) {{ h = h + 1 }}; total = reduce_sum(h); run total")
    tracemalloc.start()
    run_tfs("for _ in range(4) { got = run total }")
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 2_500_000
