"""Only a large matrix product gets more than one thread."""

import os
import subprocess
import sys

import pytest

PROBE = """
import numpy as np
from threadpoolctl import threadpool_info
from tfsh.runtime.threads import widened_when_large
threads = widened_when_large(lambda a, b: [each["num_threads"] for each in threadpool_info()])
small, large = np.zeros([100, 100]), np.zeros([1000, 1000])
print(*threads(small, small), *threads(large, large), *threads(small, small))
"""


@pytest.mark.parametrize(
    ("setting", "widens"), [("OPENBLAS_DEFAULT_NUM_THREADS", True), ("OPENBLAS_NUM_THREADS", False)]
)
def test_threads_for_small_and_large_products(setting, widens):
    environment = {key: value for key, value in os.environ.items() if "NUM_THREADS" not in key} | {setting: "1"}
    counts = subprocess.check_output([sys.executable, "-c", PROBE], env=environment, text=True).split()
    if not counts or not hasattr(os, "sched_getaffinity") or len(os.sched_getaffinity(0)) < 2:
        pytest.skip("this needs OpenBLAS and two cores")
    assert (counts[0], int(counts[1]) > 1, counts[2]) == ("1", widens, "1")
