import pytest

from tfsh.display.listing import OpsTable
from tfsh.display.view import width_of

MODEL = "x = placeholder f32[?, 2]\nw = var [[1.0], [2.0]]\ny = x @ w\n"


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_ops_lists_nodes_with_their_edges(run_tfs):
    run_tfs('a = const 1\nwith control_dependencies([no_op()]), device("/cpu:0") { b = -a }')
    assert rows(run_tfs("ops")) == [
        "name node op inputs output device",
        "a Const Const i32[]",
        "NoOp NoOp",
        "b Neg Neg Const, ^NoOp i32[] CPU:0",
    ]


@pytest.mark.parametrize("width", [40, 60, 80])
def test_ops_fits_a_narrow_window(workspace, width):
    workspace.execute(MODEL + "adam(0.1).minimize(reduce_sum(y))")
    table = OpsTable(workspace.context.graph)
    assert max(map(width_of, table.lines(width))) <= width
    assert "← Placeholder, Variable/read" in table.plain(width)


def test_names_tells_kinds_and_old_graphs_apart(run_tfs):
    run_tfs("old = const 1\nreset\n" + MODEL + "a = np.ones(2)\nloop = []\nloop.append(loop)\ndef f(a, b=true) { }")
    assert rows(run_tfs("names"))[1:] == [
        "old tensor i32[] Const:0 (in another graph)",
        "x placeholder f32[?, 2] Placeholder:0",
        "w variable f32[2, 1] Variable:0",
        "y tensor f32[?, 1] matmul:0",
        "a array f64[2] [1. 1.]",
        "loop list 1 item",
        "f function f(a, b=true)",
    ]


def test_devices_counts_pinned_nodes(run_tfs, monkeypatch):
    monkeypatch.setattr("tfsh.runtime.hardware.is_installed", lambda package: False)
    shown = run_tfs('with device("/cpu:0") { a = const 1 }\nwith device("/gpu:0") { b = a + 1 }\ndevices')
    for words in ("/device:CPU:0", "the default, 1 node pinned", "2 nodes pinned to a device that is not", "for GPU"):
        assert words in shown


def test_inspect_follows_a_variable_and_changes_nothing(run_tfs, workspace):
    run_tfs(MODEL)
    before = rows(run_tfs("inspect w"))
    for row in ("dtype float32_ref", "consumers matmul (`y`)", "trainable true", "read node Variable/read (Identity)"):
        assert row in before
    assert "made on line 2: w = var [[1.0], [2.0]]" in before
    assert "type `init new=true`" in before[-1]
    assert rows(run_tfs("init\ninspect w"))[-2:] == ["0 │ 1.", "1 │ 2."]
    assert len(workspace.context.graph.operations) == 6


@pytest.mark.parametrize(
    ("subject", "row"),
    [
        ("y", "shape (?, 1) rank 2, ? is known only in a run"),
        ("unstack(x, axis=1)[1]", "output index 1"),
        ("const 0 f32[1000000, 1000000]", "value 0.0, filled out to [1000000, 1000000]"),
        ("y.op", "transpose_a = false"),
        ("y.graph", "trainable 2 numbers"),
        ("Session()", "uninitialized Variable (`w`)"),
    ],
)
def test_inspect_each_kind(run_tfs, monkeypatch, subject, row):
    monkeypatch.setattr("tfsh.runtime.hardware.is_installed", lambda package: False)
    assert row in rows(run_tfs(f"{MODEL}inspect {subject}"))


def test_inspect_refuses_a_host_value(error_of):
    assert "this is an integer" in error_of("inspect 3").message
