"""A variable gets its own saved value, keeps what it has learned, and is freed with its graph."""

import gc
import re
from pathlib import Path

import numpy as np
import pytest

from tfsh.graph.graph import Graph

SAMPLES = Path(__file__).parents[1] / "formats" / "samples"
LAYER = "{} = layers.dense(ones([1, 1]), 1, kernel_initializer=constant_initializer({}))\n"
ADAM = "train = adam(0.5).minimize(a * a + b)\n"


@pytest.fixture
def restored(run_tfs, workspace):
    def run(saved, rebuilt):
        run_tfs(f'{saved}\ninit\nsave "v.npz"')
        workspace.clear()
        return run_tfs(f'{rebuilt}\nrestore "v.npz"\nprint (run reduce_sum(a)), (run reduce_sum(b))')

    return run


@pytest.mark.parametrize(
    ("saved", "rebuilt"),
    [
        ("a = var 1.0; b = var 2.0", "b = var 0.0; a = var 0.0"),
        ("a = var 9.0; a = var 1.0; b = var 2.0", "a = var 0.0; b = var 0.0"),
        ("a = var 1.0; b = var 2.0", "a = var 0.0; b = var 0.0; a = var 0.0"),
        ("a = var 9.0; a = var 1.0; b = var 2.0; go = global_variables_initializer()", "b = var 0.0; a = var 0.0"),
        ('p = var 9.0 name="p"; p = var 1.0 name="p"; q = var 2.0', 'a = var 0.0 name="p"; q = var 0.0; b = q'),
        ('a = var 2.0 name="q"; b = var 1.0 name="p"', 'a = var 0.0 name="p"; b = var 0.0 name="q"'),
        ('p = var 1.0 name="w"; q = var 2.0 name="w_1"', 'b = var 0.0 name="w_1"; a = var 0.0 name="w"'),
        (
            'w = {"a": (var 1.0), "b": (var 2.0)}',
            'w = {"b": (var 0.0), "a": (var 0.0)}; a = w["a"] * 1; b = w["b"] * 1',
        ),
        (LAYER.format("a", 1) + LAYER.format("b", 2), LAYER.format("b", 0) + LAYER.format("a", 0)),
        (
            LAYER.format("a", 9) + LAYER.format("a", 1) + LAYER.format("b", 2),
            LAYER.format("a", 0) + LAYER.format("b", 0),
        ),
        (LAYER.format("p", 1) + LAYER.format("q", 2), LAYER.format("a", 0) + LAYER.format("b", 0)),
        (
            "def f(n) { w = var n; return w * 1 }; a = f(1.0); b = f(2.0)",
            "def f(n) { w = var n; return w * 1 }; b = f(0.0); a = f(0.0)",
        ),
        (
            "ws = []; for n in [1.0, 2.0] { w = var n; ws.append(w) }",
            "ws = []; for n in [0.0, 0.0] { w = var n; ws.append(w) }; a = ws[0] * 1; b = ws[1] * 1",
        ),
        ('p = var 1.0; q = var 2.0; export "m.pb"', 'import "m.pb"; a, b = [v * 1 for v in global_variables()]'),
    ],
)
def test_each_variable_gets_its_own_value(restored, saved, rebuilt):
    assert restored(saved, rebuilt) == "1.0 2.0\n"


@pytest.mark.parametrize("saved", ["a = var 1.0; c = var 2.0", "a = var 1.0; a = var 2.0"])
def test_no_variable_gets_anothers_value(run_tfs, error_of, saved):
    run_tfs(f'{saved}; init; save "v.npz"; reset')
    assert error_of('a = var 0.0; b = var 0.0; restore "v.npz"').name == "not-in-checkpoint"


def test_an_optimizers_slots_follow_their_variables(run_tfs):
    steps = "for i in range(3) { run train }\n"
    straight = run_tfs(f'a = var 1.0; b = var 2.0\n{ADAM}{ADAM}init\n{steps}save "v.npz"\n{steps}run a, b')
    assert run_tfs(f'reset; b = var 0.0; a = var 0.0\n{ADAM}restore "v.npz"\n{steps}run a, b') == straight


def test_a_described_file_of_the_first_version_is_read(run_tfs):
    sample = (SAMPLES / "variables_v1_described.npz").as_posix()
    assert run_tfs(f'b = var 0.0; w = var 0.0; restore "{sample}"; run w, b') == "5.0\n2.0\n"


def test_a_file_of_bare_node_names_is_refused_if_a_line_may_have_been_retyped(run_tfs, error_of):
    np.savez("v.npz", Variable=1.0, Variable_1=5.0)
    assert error_of('w = var 0.0; restore "v.npz"').name == "not-in-checkpoint"
    assert run_tfs('b = var 0.0; restore "v.npz"; run w, b') == "1.0\n5.0\n"
    assert error_of('reset; w = var 0.0; w = var 0.0; b = var 0.0; restore "v.npz" vars=w').name == "not-in-checkpoint"


@pytest.mark.parametrize(("dtype", "value"), [("f32", 1e300), ("f32", 2**24 + 1), ("f16", 70000.0), ("f64", 2**53 + 1)])
def test_a_value_that_the_dtype_cannot_hold_is_refused(error_of, dtype, value):
    np.savez("v.npz", w=value)
    assert error_of(f'w = var 0 {dtype} name="w"; restore "v.npz"').name == "dtype-mismatch"


@pytest.mark.parametrize(
    "statement",
    ["run new", 'save "v.npz"', "step = adam(0.1).minimize(old); run step", "other.run(new)"],
)
def test_the_help_for_a_new_variable_spares_the_old_ones(run_tfs, error_of, statement):
    run_tfs("old = var 0.0; other = Session(); set = old.assign(7.0); run set; other.run(set); new = var 1.0")
    run_tfs(re.search("`(.*?)`", error_of(statement).help)[1])
    assert run_tfs("print (run old), other.run(old)") == "7.0 7.0\n"
    run_tfs(statement.rpartition("; ")[2])


MODEL = """
x = placeholder f32[?, 1]
def net(x) { h = layers.dense(x, 2); return layers.dense(h, 1) }
loss = reduce_mean(square(net(x)))
count = var 0 trainable=false
bump = count.assign_add(1)
train = adam(0.01).minimize(loss)
init
for i in range(3) { run train feed x=[[1.0]] do bump }
"""


@pytest.mark.parametrize("turn", ["reset\n%s", "with Graph().as_default() {%s}", 'source "model.tfs" # %.0s'])
def test_a_sweep_keeps_only_the_graphs_that_can_be_reached(run_tfs, workspace, turn):
    Path("model.tfs").write_text(f"reset\n{MODEL}")
    counts = []

    def count(text, end):
        gc.collect()
        graphs = (each for each in gc.get_objects() if type(each) is Graph)
        counts.append(sum(each.journal.shared is workspace.context.journal for each in graphs))

    run_tfs("first = var 3.0; init")
    workspace.context.output.print = count
    run_tfs(f"for turn in range(8) {{\n{turn % MODEL}\nif turn == 7 {{ print 1 }} }}")
    del workspace.context.output.print
    assert counts[0] <= 3
    assert run_tfs("undo; run first") == "3.0\n"
    assert "loss" not in workspace.names
