"""Work that is shared between cores gives the same numbers, and only a large product gets OpenBLAS's threads."""

import itertools
import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from tfsh.ops.core import cores

PROBE = """
import types
import numpy as np
from threadpoolctl import threadpool_info
from tfsh.runtime.threads import on_enough_cores
op = types.SimpleNamespace(type="BatchMatMul")
threads = on_enough_cores(op, lambda a, b: [each["num_threads"] for each in threadpool_info()])
small, large = np.zeros([100, 100]), np.zeros([1000, 1000])
print(*threads(small, small), *threads(large, large), *threads(small, small))
"""
TRAINING = """
x = random_normal([24, 28, 28, 2], seed=1)
maps = conv2d(x, (var random_normal([5, 5, 2, 18], seed=2)), [1, 1, 1, 1], "SAME")
flat = reshape(max_pool(maps, [1, 2, 2, 1], [1, 2, 2, 1], "SAME"), [24, -1])
w = var random_normal([3528, 61], seed=3)
train = adam(0.01).minimize(reduce_mean(square(flat @ w)))
init
for _ in range(3) { run train }
found = run global_variables()
"""


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setenv("OPENBLAS_DEFAULT_NUM_THREADS", "1")
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    monkeypatch.setattr(cores, "core_count", lambda: 2)
    cores._helper.cache_clear()
    yield
    cores._helper.cache_clear()


def on_the_helper(work):
    """Work whose second half the helper thread is sure to do."""
    begun = threading.Event()

    def half(part):
        if part.start:
            begun.set()
            return work()
        return begun.wait(60)

    return cores.in_halves(half, 2)[1]


def test_the_helper_passes_on_results_errors_and_float_faults(two_cores):
    assert on_the_helper(lambda: threading.current_thread().name) == "tfsh-helper"
    with pytest.raises(ZeroDivisionError):
        on_the_helper(lambda: 1 / 0)
    faults = []
    with np.errstate(all="call", call=lambda fault, flags: faults.append(fault)):
        on_the_helper(lambda: np.log(np.zeros(1)))
    assert faults == ["divide by zero"]


@pytest.mark.parametrize(
    ("count", "lead", "sizes"), [(100, 0, [50, 50]), (100, 16, [58, 42]), (100, 999, [62, 38]), (1, 9, [1])]
)
def test_the_halves_cover_every_item_whatever_the_lead(two_cores, count, lead, sizes):
    halves = cores.in_halves(lambda part: list(range(count)[part]), count, lead)
    assert [item for half in halves for item in half] == list(range(count))
    assert [len(half) for half in halves] == sizes


def test_work_that_is_begun_goes_on_beside_this_thread(two_cores):
    begun, go_on = threading.Event(), threading.Event()
    result = cores.begin(lambda: (begun.set(), go_on.wait(60)))
    assert begun.wait(60)
    assert cores.in_halves(lambda half: half.start, 2) == [0, 1]  # A busy helper holds nobody up.
    queued = cores.begin(lambda: threading.current_thread().name)
    assert queued() == threading.current_thread().name
    go_on.set()
    assert result() == (None, True)


def test_parts_are_even_and_cover_every_item():
    for count, most in itertools.product(range(1, 30), range(8)):
        parts = [range(count)[part] for part in cores.cut(count, most)]
        assert [item for part in parts for item in part] == list(range(count))
        assert max(map(len, parts)) <= min(max(1, most), min(map(len, parts)) + 1)


def test_an_interrupt_leaves_the_other_parts_undone(two_cores):
    done = []

    def work(part):
        if not part.start:
            raise KeyboardInterrupt
        time.sleep(0.01)
        done.append(part)

    with pytest.raises(KeyboardInterrupt):
        cores.for_each(work, cores.cut(1000, 1))
    assert len(done) < 500


@pytest.mark.parametrize(("flip_a", "flip_b"), list(itertools.product([False, True], repeat=2)))
@pytest.mark.parametrize(
    ("sizes", "is_shared"), [((50, 512, 156), False), ((50, 156, 512), False), ((99, 784, 256), True)]
)
def test_a_product_is_shared_by_its_multiplications(two_cores, run_tfs, monkeypatch, sizes, is_shared, flip_a, flip_b):
    jobs, for_each = [], cores.for_each
    monkeypatch.setattr(cores, "for_each", lambda *job: jobs.append(job) or for_each(*job))
    run_tfs(f"a = np.random.randn{sizes[:2]}; b = np.random.randn{sizes[1:]}")
    factors = f"a{'.T' * flip_a}, b{'.T' * flip_b}, transpose_a={flip_a}, transpose_b={flip_b}".replace("=T", "=t")
    assert run_tfs(f"np.allclose((run matmul({factors.replace('=F', '=f')})), a @ b)") == "True\n"
    assert bool(jobs) == is_shared


def test_training_on_two_cores_gives_the_numbers_of_one(two_cores, workspace, run_tfs, monkeypatch):
    workspace.context.hardware.prefer("CPU:0")
    run_tfs(TRAINING)
    shared = workspace.names["found"]
    monkeypatch.setattr(cores, "core_count", lambda: 1)
    cores._helper.cache_clear()
    run_tfs("reset" + TRAINING)
    for ours, with_no_helper in zip(shared, workspace.names["found"], strict=True):
        np.testing.assert_array_equal(ours, with_no_helper)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setattr("tfsh.runtime.threads.LARGE_ARRAY", 1 << 60)
    cores._helper.cache_clear()
    run_tfs("reset" + TRAINING)
    for ours, alone in zip(shared, workspace.names["found"], strict=True):
        np.testing.assert_allclose(ours, alone, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("setting", "widens"), [("OPENBLAS_DEFAULT_NUM_THREADS", True), ("OPENBLAS_NUM_THREADS", False)]
)
def test_threads_for_small_and_large_products(setting, widens):
    environment = {key: value for key, value in os.environ.items() if "NUM_THREADS" not in key} | {setting: "1"}
    counts = subprocess.check_output([sys.executable, "-c", PROBE], env=environment, text=True).split()
    if not counts or cores.core_count() < 2:
        pytest.skip("this needs OpenBLAS and two cores")
    assert (counts[0], int(counts[1]) > 1, counts[2]) == ("1", widens, "1")
