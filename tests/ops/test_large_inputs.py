"""Kernels that take another way for large inputs give what they give for small ones."""

import numpy as np
import pytest

from tfsh.ops.core.scatter import added_into
from tfsh.ops.math.unary import times_sigmoid


@pytest.mark.parametrize("rows", [3, 200, 1000, 100_000])
@pytest.mark.parametrize("row", [(64,), (8, 9)])
@pytest.mark.parametrize("negated", [False, True])
def test_rows_are_added_in_the_order_of_their_indices(rows, row, negated):
    random = np.random.default_rng(rows)
    indices = np.unique(random.integers(rows, size=128), return_inverse=True)[1].astype(np.int32)
    indices[[5, 50, 99]] = indices[70]
    updates, table = random.random((128, *row), np.float32), random.random((128, *row), np.float32)
    expected, given = table.copy(), updates.copy()
    for index, update in zip(indices, updates, strict=True):
        expected[index] += -update if negated else update
    np.testing.assert_array_equal(added_into(np, table, indices, updates, negated), expected, strict=True)
    np.testing.assert_array_equal(updates, given)


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_a_repeated_index_gets_every_row_when_the_inputs_lie_backwards(dtype):
    indices, updates = (np.arange(128, dtype=dtype) % 120)[::-1], np.ones((128, 64))[::-1]
    sums = added_into(np, np.zeros((120, 64)), indices, updates)
    np.testing.assert_array_equal(sums[:, 0], np.bincount(indices))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_a_sigmoid_of_many_numbers_meets_no_fault(dtype):
    x = np.array([-np.inf, -1000, -9, -2, 0, 2, 1000, np.inf, np.nan], dtype)
    with np.errstate(all="raise", under="ignore"):
        few, many = times_sigmoid(np, 1, x), times_sigmoid(np, 1, np.tile(x, 200))
    np.testing.assert_allclose(few, [0, 0, 1.2339458e-4, 0.11920292, 0.5, 0.88079708, 1, 1, np.nan], rtol=2e-3)
    np.testing.assert_allclose(many[:9], few, rtol=4 * np.finfo(dtype).eps, strict=True)
