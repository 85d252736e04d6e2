"""What `monitor` adds to a workload's CPU time: python benchmarks/monitor_cost.py [FILE.tfs] [ROUNDS]

Rounds with and without it take turns in one process. Only the training loop is timed: the workload's `clock` is the
process's CPU time here. Set OPENBLAS_NUM_THREADS=1, or the waiting of BLAS's threads counts as work.
"""

import io
import statistics
import sys
import time
from pathlib import Path

from tfsh.api import open_workspace
from tfsh.display.plain import PlainOutput
from tfsh.lang.functions import LibraryFunction


def measured(path, is_monitored):
    """The workload's result, and its seconds."""
    printed = io.StringIO()
    workspace = open_workspace(PlainOutput(printed))
    workspace.machine.bind("clock", LibraryFunction("clock", time.process_time))
    if is_monitored:
        workspace.execute("monitor")
    workspace.execute_file(path, path.name)
    result, seconds = printed.getvalue().split()[-2:]
    return result, float(seconds)


def main(file=Path(__file__).parent / "workloads" / "mlp.tfs", rounds=7):
    pairs = [[measured(Path(file), is_monitored) for is_monitored in (False, True)] for _ in range(int(rounds))]
    print(f"without: {statistics.median(off[1] for off, _ in pairs):.3f} s")
    print(f"with:    {statistics.median(on[1] for _, on in pairs):.3f} s")
    print(f"median ratio: {statistics.median(on[1] / off[1] for off, on in pairs):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
