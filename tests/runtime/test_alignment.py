"""The data that tfsh makes for feeding starts on a cache line, and holds what plain indexing would give."""

import numpy as np
import pytest

from tfsh.runtime.alignment import LINE_BYTES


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
