"""Time the workloads on tfsh and on TensorFlow, taking turns, and print a table of medians.

python benchmarks/speed.py --tensorflow PYTHON [--tensorflow PYTHON ...] [--device NAME] [--python] [WORKLOAD ...]
"""

import argparse
import math
import statistics
import subprocess
import sys
import time
from pathlib import Path

FOLDER = Path(__file__).parent
WORKLOADS = ["start", "build", "tiny", "line", "loop", "mlp", "convnet", "lstm", "embed"]


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True, stdin=subprocess.DEVNULL).stdout


def timed(*command):
    """A workload's result and seconds. One that prints no seconds is timed as a whole process."""
    began = time.perf_counter()
    result, *seconds = map(float, output_of(*command).split())
    return result, seconds[0] if seconds else time.perf_counter() - began


def row(workload, options):
    twin = FOLDER / "workloads" / f"{workload}.tfs"
    program = [twin] if twin.exists() and not options.python else [FOLDER / "in_tensorflow.py", workload]
    ours = [sys.executable, "-P", "-m", "tfsh", "--device", options.device, *program]
    commands = [ours, *([python, FOLDER / "in_tensorflow.py", workload] for python in options.tensorflow)]
    rounds = [[timed(*command) for command in commands] for _ in range(options.rounds)]
    if not all(math.isclose(result, each[0][0], rel_tol=0.05) for each in rounds for result, _ in each):
        sys.exit(f"{workload}: the results differ: {rounds}")
    cells = [f"{statistics.median(each[0][1] for each in rounds):.3f} s"]
    for peer in range(1, len(commands)):
        cells.append(f"{statistics.median(each[peer][1] for each in rounds):.3f} s")
        cells.append(f"{statistics.median(each[0][1] / each[peer][1] for each in rounds):.2f}")
    return [workload, *cells]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tensorflow", action="append", required=True, metavar="PYTHON", help="a Python that has it")
    parser.add_argument("--device", default="CPU:0")
    parser.add_argument("--python", action="store_true", help="have tfsh run the Python programs, not their twins")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("workloads", nargs="*", default=WORKLOADS)
    options = parser.parse_args()
    header = ["workload", f"tfsh on {options.device}"]
    for python in options.tensorflow:
        version = output_of(python, "-c", "import tensorflow; print(tensorflow.__version__)").strip()
        header += [f"TensorFlow {version}", "ratio"]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for workload in options.workloads:
        print("|", " | ".join(row(workload, options)), "|", flush=True)


if __name__ == "__main__":
    main()
