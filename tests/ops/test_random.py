"""Random ops: what the comparisons with TensorFlow under tests/conformance/networks cannot show."""

import numpy as np
import pytest

from tfsh.ops.random.generators import Unseeded
from tfsh.ops.random.philox import Philox


def test_philox_gives_its_published_block_for_a_zero_key_and_counter():
    assert Philox(0, 0).words(4, reserve=1).tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]


def test_a_seeded_series_goes_on_in_a_session_and_restarts_in_a_new_one(run_tfs):
    run_tfs("r = random_normal([], seed=1); a = Session(); b = Session()")
    first, second, again = run_tfs("print a.run(r), a.run(r), b.run(r)").split()
    assert first == again != second


def test_without_a_seed_sessions_differ_but_one_run_draws_once(run_tfs):
    run_tfs("r = random_uniform([8])")
    assert run_tfs("print np.array_equal(Session().run(r), Session().run(r)), np.any(run r - r)") == "False False\n"


def test_a_failed_statement_takes_back_the_graph_seed(run_tfs, error_of):
    error_of("[set_random_seed(1), 1 / 0]")
    assert run_tfs('random_shuffle([1, 2]).op.get_attr("seed")') == "0\n"


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize(
    ("method", "mean", "deviation", "low", "high"),
    [("uniform", 0.5, 0.2887, -1e-9, 1), ("normal", 0, 1, -9, 9), ("truncated_normal", 0, 0.8796, -2, 2)],
)
def test_unseeded_numbers_have_their_distribution(dtype, method, mean, deviation, low, high):
    values = getattr(Unseeded((1, 0)), method)(50_000, np.dtype(dtype))
    assert values.dtype == dtype
    wide = values.astype(np.float64)
    assert low < wide.min() and wide.max() < high
    assert (wide.mean(), wide.std()) == pytest.approx((mean, deviation), abs=0.015)
