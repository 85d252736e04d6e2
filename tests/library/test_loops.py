"""Gradients through loops, tensor arrays, and the errors of recurrent networks."""

import numpy as np
import pytest

from tfsh.graph import dtypes
from tfsh.library.cases import case
from tfsh.library.control_flow import cond
from tfsh.library.folds import foldl, map_fn, scan
from tfsh.library.gradients import gradients
from tfsh.library.loops import while_loop
from tfsh.ops.arrays.joins import concat
from tfsh.ops.control.tensor_array import TensorArray
from tfsh.ops.core.sources import placeholder
from tfsh.ops.math.reductions import reduce_sum
from tfsh.ops.math.unary import sin
from tfsh.runtime.observer import Observer
from tfsh.runtime.session import RunRequest

F64 = dtypes.float64


def repeat(count, step, *starts, shapes=None):
    """The values after `count` turns of `step(i, *values)`, which gives a tuple."""
    invariants = shapes and [[], *shapes]
    return while_loop(lambda i, *_: i < count, lambda i, *v: (i + 1, *step(i, *v)), [0, *starts], invariants)[1:]


def by_turns(i, even, odd):
    return cond(i % 2 < 1, even, odd)


def growing_array(x, w):
    items = TensorArray(F64, 0, dynamic_size=True, clear_after_read=False).write(0, x)
    return repeat(3, lambda i, items: (items.write(i + 1, sin(items.read(i)) * items.read(0) * w),), items)[0].stack()


def array_in_a_cond(x, w):
    def step(i, items):
        return (by_turns(i, lambda: items.write(i, x * w), lambda: items.write(i, sin(x))),)

    return repeat(3, step, TensorArray(F64, 3))[0].gather([2, 1])


def two_gradient_calls(x, w):
    y = map_fn(lambda r: r * r * w, x)
    gradients(y, x)
    return y


PROGRAMS = {
    "plain": lambda x, w: repeat(3, lambda i, h: (sin(h) * w,), x)[0],
    "no turns": lambda x, w: repeat(0, lambda i, h: (h * w,), x * w)[0],
    "swapped": lambda x, w: repeat(3, lambda i, a, b: (b * w, a), x, sin(x))[0],
    "overwritten": lambda x, w: repeat(2, lambda i, a, b: (x, a * w), x * 2, x)[1],
    "one result twice": lambda x, w: sum(repeat(2, lambda i, a, b: (sin(a * b * w),) * 2, x, x)),
    "ends by value": lambda x, w: while_loop(lambda h: reduce_sum(h * h) < 99, lambda h: h * (2 + w * w), [x]),
    "grows": lambda x, w: repeat(2, lambda i, h: (concat([h * w, sin(h)], 0),), x, shapes=[[None]])[0],
    "in a row": lambda x, w: repeat(2, lambda i, h: (sin(h * x),), repeat(2, lambda i, h: (h * w,), x)[0])[0],
    "nested": lambda x, w: repeat(3, lambda i, h: repeat(i, lambda j, g: (sin(g * h) + w,), h * x), x)[0],
    "three deep": lambda x, w: repeat(
        2, lambda i, a: repeat(2, lambda j, b: repeat(i + j, lambda k, c: (sin(c * a + b) * w,), b), a), x
    )[0],
    "cond inside": lambda x, w: repeat(4, lambda i, h: (by_turns(i, lambda: sin(h * h) * w, lambda: h),), x)[0],
    "conds inside": lambda x, w: repeat(
        4, lambda i, h: (by_turns(i, lambda: cond(i > 0, lambda: sin(h * w) * h, lambda: x), lambda: h * h),), x
    )[0],
    "cond around": lambda x, w: cond(w > 0, lambda: repeat(2, lambda i, h: (sin(h) * w,), x)[0], lambda: x * w),
    "loop in cond in loop": lambda x, w: repeat(
        3, lambda i, h: (by_turns(i, lambda: repeat(2, lambda j, g: (sin(g * h) * w,), x)[0], lambda: h * w),), x
    )[0],
    "case inside": lambda x, w: repeat(
        3, lambda i, h: (case([(i < 1, lambda: h * w), (i < 2, lambda: sin(h)), (i < 3, lambda: h * x)]),), x
    )[0],
    "gradient inside": lambda x, w: repeat(2, lambda i, h: (h - gradients(sin(h * w), h)[0],), x)[0],
    "map in scan": lambda x, w: scan(lambda s, r: map_fn(lambda e: sin(e * r) * w, s), x, x),
    "fold": lambda x, w: foldl(lambda s, r: sin(s) * r + w, x),
    "pieces": lambda x, w: TensorArray(F64, 2, infer_shape=False).split(x * w, [1, 2]).concat(),
    "unread places": lambda x, w: TensorArray(F64, 3).scatter([2, 0, 1], x * w).read(1),
    "growing array": growing_array,
    "array in a cond": array_in_a_cond,
    "two gradient calls": two_gradient_calls,
}


@pytest.mark.parametrize("sizes", [[3], [None]], ids=["known", "open"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_gradient_through_loops_agrees_with_finite_differences(name, sizes, graph, workspace):
    run, random = workspace.context.session.run, np.random.default_rng(0)
    x, w = placeholder(F64, sizes), placeholder(F64, [])
    loss = reduce_sum(sin(PROGRAMS[name](x, w)))
    slopes = gradients(loss, [x, w])
    for sign in (1, -1):
        point = {x: random.uniform(0.3, 1, 3), w: np.array(sign * 0.7)}
        for tensor, slope in zip(point, run(slopes, point), strict=True):
            way = 1e-6 * random.uniform(-1, 1, point[tensor].shape)
            above, below = (run(loss, point | {tensor: point[tensor] + nudge}) for nudge in (way, -way))
            assert np.sum(slope * way) == pytest.approx((above - below) / 2, rel=1e-4, abs=1e-13)


POWER = "x = placeholder f32[]\n_, y = while_loop(lambda i, p: i < 3, lambda i, p: (i + 1, p * x), [0, 1.0]{})\n"


def test_a_run_without_the_gradient_saves_nothing_for_it(graph, workspace):
    class Types(Observer):
        def start(self, plan, fed):
            self.found = {op.type for op in plan.operations}

    x, seen = placeholder(F64, []), Types()
    [y] = repeat(3, lambda i, h: (sin(h),), x)
    [slope] = gradients(y, x)
    for fetch in (y, slope):
        workspace.context.session.execute(RunRequest(fetch, {x: 1}), seen)
        assert ("StackPushV2" in seen.found) == (fetch is slope)


def test_only_what_changes_from_turn_to_turn_is_saved(run_tfs, workspace):
    run_tfs(POWER.format("") + "gradients(y, x)")
    pushed = [op.inputs[1].name for op in workspace.context.graph.operations if op.type == "StackPushV2"]
    assert pushed == ["while/Identity_1:0"]


def test_a_loops_gradient_can_be_undone_and_built_again(run_tfs):
    run_tfs(POWER.format(""))
    run_tfs("slope = gradients(y, x)")
    run_tfs("undo")
    assert run_tfs("a = gradients(y, x)[0]; b = gradients(y * 2, x)[0]\nprint (run a + b feed x=2)") == "36.0\n"


def test_back_prop_false_stops_the_gradient(run_tfs):
    assert run_tfs(POWER.format(", back_prop=false") + "print gradients(y, x)[0] is none") == "True\n"


def test_a_loop_pinned_to_a_device_keeps_its_stacks_on_the_host(run_tfs, xla):
    program = "x = const [1.0, 2.0]\ny = foldl(lambda a, b: a * b, x)\nslope = gradients(y, x)[0]"
    assert run_tfs(f'with device("/device:XLA_CPU:0") {{ {program} }}\nrun slope') == "[2. 1.]\n"


def test_a_cell_that_was_first_called_in_a_failed_statement_makes_its_weights_again(run_tfs, error_of):
    run_tfs("cell = GRUCell(2)")
    error_of("dynamic_rnn(cell, ones([1, 2, 3]), dtype=f32)[5]")
    run_tfs("y, _ = dynamic_rnn(cell, ones([1, 2, 4]), dtype=f32)\nadam(0.1).minimize(y)\ninit\nrun y")
    assert run_tfs("print [v.shape.as_list() for v in cell.variables]") == "[[6, 4], [4], [6, 2], [2]]\n"


def test_a_nested_state_can_be_fed_whole(run_tfs):
    run_tfs(
        "cell = MultiRNNCell([LSTMCell(2), GRUCell(2)])\nfirst = cell.zero_state(1, f32)\n"
        "x = placeholder f32[1, ?, 1]\n"
        "y, last = dynamic_rnn(cell, x, initial_state=first)\ninit\nstate = run last feed x=[[[1]]]"
    )
    assert run_tfs("run y[0, -1] feed x=[[[2]]], first=state") == run_tfs("run y[0, -1] feed x=[[[1], [2]]]")


RNN = "x = placeholder f32[?, 3, 2]\n"


@pytest.mark.parametrize(
    ("program", "name", "words"),
    [
        (POWER.format("") + "gradients(gradients(y, x), x)", "no-gradient", "second derivative"),
        (
            "x = const 2.0\ngradients(gradients(while_loop(lambda h: h < 9, lambda h: h * h, [x]), x), x)",
            "no-gradient",
            "second derivative",
        ),
        (
            "x = const 2.0\nwhile_loop(lambda h: h < 9, lambda h: gradients(h, x)[0], [x])",
            "no-gradient",
            "earlier turns",
        ),
        (POWER.format("") + "while_loop(lambda h: h < 9, lambda h: gradients(y, x)[0], [1.0])", "no-gradient", "once"),
        ("a = TensorArray(f32, 1).write(0, 1.0)\nrun a.read(0) + a.read(0)", "bad-tensor-array", "read twice"),
        ("a = TensorArray(f32, 1)\nrun a.read(0)", "bad-tensor-array", "before it is written"),
        ("run TensorArray(f32, 1).write(1, 1.0).stack()", "bad-tensor-array", "no place 1"),
        ("TensorArray(f32, 2).write(0, 1.0).write(1, [1.0])", "shape-mismatch", "elements"),
        ("map_fn(lambda r: r > 0, const [1.0])", "dtype-mismatch", "returns bool"),
        ("map_fn(lambda r: r, [1.0, 2.0])", "wrong-rank", "rows"),
        ("scan(lambda r: r, const [1.0])", "bad-argument", "2 arguments"),
        ("run case([(const false, lambda: const 1), (const false, lambda: const 2)])", "assert-failed", "no condition"),
        ("p = const true\nrun case([(p, lambda: p), (p, lambda: p)], lambda: p, true)", "assert-failed", "several"),
        (RNN + "dynamic_rnn(GRUCell(2), x)", "missing-argument", "dtype"),
        (RNN + "dynamic_rnn(GRUCell, x, dtype=f32)", "bad-argument", "recurrent cell"),
        (RNN + "dynamic_rnn(GRUCell(2), x[:, 0], dtype=f32)", "wrong-rank", "[batch, time, features]"),
        (RNN + "dynamic_rnn(GRUCell(2), cast(x, i32), dtype=f32)", "dtype-not-allowed", "floats"),
        (RNN + "dynamic_rnn(GRUCell(2), x, dtype=f64)", "dtype-mismatch", "its state is float64"),
        (RNN + "static_rnn(GRUCell(2), x, dtype=f32)", "bad-argument", "a list"),
        (RNN + "dynamic_rnn(MultiRNNCell([GRUCell(4)] * 2), x, dtype=f32)", "shape-mismatch", "width 2"),
        (RNN + "dynamic_rnn(LSTMCell(4), x, initial_state=zeros([1, 4]))", "shape-mismatch", "[batch, 4] and"),
        (
            RNN + "y, _ = dynamic_rnn(GRUCell(4), x, [1], dtype=f32)\ninit\nrun y feed x=np.ones([2, 3, 2])",
            "assert-failed",
            "each",
        ),
        ("s = LSTMCell(2).zero_state(1, f32)\nrun s feed s=np.ones([1, 2])", "bad-feed", "tuple of 2"),
        ("trace const 1 with turn=0", "bad-argument", "counted from 1"),
    ],
)
def test_a_mistake_is_named(program, name, words, error_of):
    error = error_of(program)
    assert (error.name, words in error.message) == (name, True), error.message


def test_a_trace_enters_the_chosen_turns(run_tfs):
    shown = run_tfs("trace while_loop(lambda i: i < 99, lambda i: i + 1, [0]) with turn=[40, 41, 60]")
    assert [line.partition("while: ")[2] for line in shown.splitlines() if "──" in line] == [
        "turns 1 to 39 are not shown", "turn 40", "turn 41", "turns 42 to 59 are not shown", "turn 60",
        "turns 61 to 99 are not shown", "the last test", "ended after 99 turns",
    ]  # fmt: skip
