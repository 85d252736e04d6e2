"""Settings for the tests' own process, which must come before NumPy loads. `tfsh/__main__.py` has the like."""

import gc
import os

# OpenBLAS's threads spin while they wait, so parallel workers would slow each other tenfold.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Hundreds of tests start tfsh anew, and each would compile all of its source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
gc.set_threshold(200_000, 20, 20)


def pytest_runtest_logstart():
    """tfsh looks for garbage when it starts a graph, and need not search all that earlier tests have loaded."""
    gc.collect()
    gc.freeze()
