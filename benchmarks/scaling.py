"""Show how time and memory grow with the size of a graph, and the peak memory of a chain of large values.

python benchmarks/scaling.py
"""

import importlib.util
import subprocess
import sys
import tempfile

CHAIN = "x = placeholder f32[]; h = x; for _ in range(n) { h = h + x }"
# What to set up, and what to time, for n nodes.
TASKS = {
    "build": ("", CHAIN),
    "first run": (CHAIN, "value = run h feed x=1"),
    "`gradients`": ("x = placeholder f32[]; h = x; for _ in range(n) { h = sin(h) }", "slope = gradients(h, x)"),
    "`ops`": (CHAIN, "ops"),
    "`draw`": (CHAIN, "draw"),
    "`export` to .pb": (CHAIN, 'export "chain.pb"'),
    "`import`": ("", 'import "chain.pb"'),
    "add a node and run it": ("x = placeholder f32[]", "for i in range(n // 10) { value = run -x feed x=i }"),
}
LARGE_VALUES = "h = ones([25000000]); for _ in range(200) { h = h + 1 }"
FED_ON_XLA = """
x = placeholder f32[?]; h = x
with device("/device:XLA_CPU:0") { for _ in range(100) { h = tanh(h) + 1 }; total = reduce_sum(h) }
"""
FEEDS = {"reads in place": "np.ones([25000000], f32)", "must copy": "np.ones([25000000], f32) / 2"}
MEASURE = """
import resource, sys
from tfsh.__main__ import main
main()
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
"""


def measured(setup, task, folder):
    program = f"{setup}\nbegan = clock()\n{task}\nprint clock() - began"
    command = [sys.executable, "-c", MEASURE, "-c", program]
    printed = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    seconds, megabytes = map(float, printed.split()[-2:])
    return f"{seconds:.2f} s, {megabytes:.0f} MB"


def main():
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        print("| task | n = 10,000 | n = 100,000 |\n|---|---|---|")
        for name, (setup, task) in TASKS.items():
            cells = [measured(f"n = {n}; {setup}", task, folder) for n, folder in ((10**4, small), (10**5, large))]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
        print("\n200 ops on a 100 MB tensor:", measured(LARGE_VALUES, "value = run h[0]", small))
        if importlib.util.find_spec("jax"):
            for name, feed in FEEDS.items():
                setup = f"{FED_ON_XLA}data = {feed}"
                print(f"and on a feed that XLA {name}:", measured(setup, "value = run total feed x=data", small))


if __name__ == "__main__":
    main()
