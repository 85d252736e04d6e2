"""Time the workloads on tfsh beside TensorFlow or another tfsh, taking turns, and print a table of medians.

python benchmarks/speed.py [--tensorflow PYTHON]... [--beside CHECKOUT]... [--device NAME] [--python] [WORKLOAD ...]
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

FOLDER = Path(__file__).parent
WORKLOADS = ["start", "build", "tiny", "line", "loop", "mlp", "convnet", "lstm", "embed"]


def output_of(*command, checkout=None):
    environment = os.environ | ({"PYTHONPATH": str(checkout)} if checkout else {})
    options = {"capture_output": True, "text": True, "stdin": subprocess.DEVNULL, "env": environment}
    return subprocess.run(command, check=True, **options).stdout


def timed(command, checkout=None):
    """A workload's result and seconds. One that prints no seconds is timed as a whole process."""
    began = time.perf_counter()
    try:
        result, *seconds = map(float, output_of(*command, checkout=checkout).split())
    except subprocess.CalledProcessError:
        return None  # An older tfsh, or a newer TensorFlow, may lack what the workload needs.
    return result, seconds[0] if seconds else time.perf_counter() - began


def row(workload, options):
    twin = FOLDER / "workloads" / f"{workload}.tfs"
    program = [twin] if twin.exists() and not options.python else [FOLDER / "in_tensorflow.py", workload]
    ours = [sys.executable, "-P", "-m", "tfsh", "--device", options.device, *program]
    commands = [(ours,), *(([python, FOLDER / "in_tensorflow.py", workload],) for python in options.tensorflow)]
    commands += [(ours, checkout) for checkout in options.beside]
    rounds = [[timed(*command) for command in commands] for _ in range(options.rounds)]
    if not all(each[0] for each in rounds):
        sys.exit(f"{workload} failed in tfsh")
    if not all(math.isclose(result, each[0][0], rel_tol=0.05) for each in rounds for result, _ in filter(None, each)):
        sys.exit(f"{workload}: the results differ: {rounds}")
    cells = [f"{statistics.median(each[0][1] for each in rounds):.3f} s"]
    for peer in range(1, len(commands)):
        if not all(each[peer] for each in rounds):
            cells += ["cannot run", ""]
            continue
        cells.append(f"{statistics.median(each[peer][1] for each in rounds):.3f} s")
        cells.append(f"{statistics.median(each[0][1] / each[peer][1] for each in rounds):.2f}")
    return [workload, *cells]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tensorflow", action="append", default=[], metavar="PYTHON", help="a Python that has it")
    parser.add_argument("--beside", action="append", default=[], metavar="CHECKOUT", help="the folder of another tfsh")
    parser.add_argument("--device", default="CPU:0")
    parser.add_argument("--python", action="store_true", help="have tfsh run the Python programs, not their twins")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("workloads", nargs="*", default=WORKLOADS)
    options = parser.parse_args()
    header = ["workload", f"tfsh on {options.device}"]
    for python in options.tensorflow:
        version = output_of(python, "-c", "import tensorflow; print(tensorflow.__version__)").strip()
        header += [f"TensorFlow {version}", "ratio"]
    for checkout in options.beside:
        if not Path(checkout, "tfsh", "__init__.py").exists():
            parser.error(f"{checkout} holds no tfsh")
        header += [f"tfsh in {checkout}", "ratio"]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for workload in options.workloads:
        print("|", " | ".join(row(workload, options)), "|", flush=True)


if __name__ == "__main__":
    main()
