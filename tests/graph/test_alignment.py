"""The data that tfsh makes for feeding starts on a cache line, and holds what plain indexing would give."""

import numpy as np
import pytest

from tfsh.graph.alignment import LINE_BYTES, aligned_copy
from tfsh.graph.cell import Cell
from tfsh.runtime.feeds import feeder


def test_the_batches_of_a_dataset_are_aligned(workspace, run_tfs):
    run_tfs('X, y = dataset("mnist")')
    run_tfs("made = [b for shuffle in [false, true] for b in batches(X, size=50, steps=9, shuffle=shuffle)]")
    assert [batch.ctypes.data % LINE_BYTES for batch in workspace.names["made"]] == [0] * 18


@pytest.mark.parametrize("data", ["a", "a.T", "a[::-1, ::2]", "a > 5000", "a.astype(str)", "a[:, 0]", "a[:, :0]"])
def test_a_shuffled_batch_holds_the_rows_that_it_should(data, workspace, run_tfs):
    workspace.names["X"] = whole = eval(data, {"a": np.arange(90_000.0).reshape(300, 300)})
    run_tfs("made = list(batches(X, np.arange(300), size=256, shuffle=true, seed=1))")
    assert [len(rows) for _, rows in workspace.names["made"]] == [256, 44]
    for batch, rows in workspace.names["made"]:
        np.testing.assert_array_equal(batch, whole[rows], strict=True)


@pytest.mark.parametrize(
    "text", ["np.zeros([n, 9])", "np.ones([n, 9])", "np.full([n, 9], 7)", "np.array(a[:n])", "a[:n].astype(np.float32)"]
)
def test_a_filled_or_converted_array_is_aligned(text, workspace, run_tfs):
    whole = workspace.names["a"] = np.arange(27_000.0).reshape(3000, 9)
    run_tfs(f"made = [{text} for n in range(2000, 2008)]")
    assert [array.ctypes.data % LINE_BYTES for array in workspace.names["made"]] == [0] * 8
    np.testing.assert_array_equal(
        workspace.names["made"][0], eval(text, {"np": np, "a": whole, "n": 2000}), strict=True
    )


def test_a_converted_feed_is_aligned(workspace, run_tfs):
    run_tfs("x = placeholder f32[?]")
    fed = [feeder(workspace.names["x"])(np.arange(20_000.0 + n)) for n in range(8)]
    assert [array.ctypes.data % LINE_BYTES for array in fed] == [0] * 8
    np.testing.assert_array_equal(fed[0], np.arange(20_000, dtype=np.float32), strict=True)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i4", "u1", "?", "U", "O"])
@pytest.mark.parametrize("data", ["a", "a.T", "a[::-1, ::2]", "a > 5", "a.astype(int).astype('U2')", "a[0, 0, ...]"])
def test_an_aligned_copy_is_what_numpy_would_make(data, dtype):
    array = eval(data, {"a": np.linspace(0, 99, 90_000).reshape(300, 300)})
    copy, wanted = aligned_copy(array, np.dtype(dtype)), array.astype(dtype)
    np.testing.assert_array_equal(copy, wanted, strict=True)
    assert copy.strides == wanted.strides
    assert not np.shares_memory(copy, array)


@pytest.mark.parametrize("fetch", ["identity(x)", "reshape(x, [-1])", "x[:50]", "cast(x, f32) * 1", "assign(v, x)"])
def test_a_result_from_xla_does_not_change_with_the_array_that_was_fed(fetch, xla, run_tfs):
    run_tfs("x = placeholder f32[200, 100]; v = var zeros([200, 100]); data = np.ones([200, 100], f32)")
    assert run_tfs(f"result = run {fetch} feed x=data; data[:] = 9; result.max()") == "1.0\n"


def test_a_large_variable_is_aligned_and_changes_in_place():
    cell = Cell(None, np.ones((300, 300))[1:])
    address = cell.writable(np).ctypes.data
    assert address % LINE_BYTES == 0
    assert cell.writable(np).ctypes.data == address


@pytest.mark.parametrize("view", ["a", "a[5:]", "a.T[1:].T", "a.reshape(-1)[::2]", "np.broadcast_to(a, (2, 300, 300))"])
def test_an_aligned_variable_is_copied_while_any_view_of_it_is_held(view):
    cell = Cell(None, aligned_copy(np.ones((300, 300)), np.dtype(float)))
    held = eval(view, {"a": cell.value, "np": np})
    cell.writable(np)[...] = 7
    assert (held == 1).all()
    assert (cell.value == 7).all()
