"""Show how time and memory grow when nodes, rows, turns or a sequence's length grow tenfold. The bar is 12 times.

    python benchmarks/scaling.py [--scale 0.2] [--cpu] [--large-values] [TASK...]

Each measurement has a process of its own, which first does the task at a tiny size, so that loading is left out.
The memory is how far the process's peak then rises, with what the task needs set up.
"""

import argparse
import contextlib
import importlib.util
import io
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

BAR = 12
_TINY = 10
_LEAST_MEGABYTES = 2  # Below this, the peak shows the allocator and not the task.


class Task(NamedTuple):
    unit: str
    size: int  # the smaller one
    setup: str
    timed: str
    files: str = ""  # a program that another process runs first


CHAIN = "x = placeholder f32[]; h = x; for _ in range(n) { h = h + x }"
SCALED = "h = placeholder f32[]; for i in range(n // 2) { h = h * i }"  # No two constants are alike.
SINES = "x = placeholder f32[]; h = x; for _ in range(n) { h = sin(h) }"
LOOP = "turns = placeholder i32[]; x = placeholder f32[]; "
LOOP += "_, h = while_loop(lambda i, h: i < turns, lambda i, h: (i + 1, sin(h)), [0, x])"
LSTM = """x = placeholder f32[?, ?, 8]; outputs, _ = dynamic_rnn(nn.rnn_cell.LSTMCell(32), x, dtype=f32)
train = train.AdamOptimizer().minimize(reduce_mean(square(outputs))); init"""
UNROLLED = "x = placeholder f32[?, 8]; outputs, _ = static_rnn(nn.rnn_cell.LSTMCell(32), [x] * n, dtype=f32)\n"
UNROLLED += "train = train.AdamOptimizer().minimize(reduce_mean(square(outputs[-1]))); init\n"
TASKS = {
    "build": Task("nodes", 10_000, "", CHAIN),
    "run": Task("nodes", 10_000, CHAIN, "value = run h feed x=1"),
    "gradients": Task("nodes", 10_000, SINES, "slope = gradients(h, x)"),
    "ops": Task("nodes", 10_000, CHAIN, "ops"),
    "draw": Task("nodes", 10_000, CHAIN, "draw"),
    "export-pb": Task("nodes", 10_000, CHAIN, 'export f"out{n}.pb"'),
    "export-pbtxt": Task("nodes", 2_500, CHAIN, 'export f"out{n}.pbtxt"'),
    "import-pb": Task("nodes", 10_000, "", 'import f"in{n}.pb"', f'{SCALED}\nexport f"in{{n}}.pb"'),
    "import-pbtxt": Task("nodes", 2_500, "", 'import f"in{n}.pbtxt"', f'{SCALED}\nexport f"in{{n}}.pbtxt"'),
    "add-and-run": Task("runs", 1_000, "x = placeholder f32[]", "for i in range(n) { value = run -x feed x=i }"),
    "load-numbers": Task("rows", 20_000, "", 'X = load(f"numbers{n}.csv")'),
    "load-beside-text": Task("rows", 20_000, "", 'X = load(f"mixed{n}.csv", columns=["a", "b", "c", "d"])'),
    "load-text": Task("rows", 20_000, "", 'X = load(f"mixed{n}.csv", columns="name")'),
    "load-with-gaps": Task("rows", 20_000, "", 'X = load(f"gaps{n}.csv", columns=["a", "b", "c", "d"])'),
    "while-loop": Task("turns", 50_000, LOOP, "value = run h feed turns=n, x=1"),
    "loop-gradient": Task("turns", 20_000, f"{LOOP}\nslope = gradients(h, x)", "value = run slope feed turns=n, x=1"),
    "dynamic-rnn": Task("steps", 500, LSTM, "run train feed x=np.ones([16, n, 8], f32)"),
    "static-rnn": Task("steps", 50, "", f"{UNROLLED}run train feed x=np.ones([16, 8], f32)"),
}

ON_XLA = """x = placeholder f32[?]; h = x
with device("/device:XLA_CPU:0") { for _ in range(100) { h = tanh(h) + 1 }; total = reduce_sum(h) }
data = np.ones([n], f32)"""
LARGE_VALUES = {
    "200 ops on a 100 MB tensor": ("h = ones([n]); for _ in range(200) { h = h + 1 }", "value = run h[0]"),
    "on XLA, with a feed that it reads in place": (ON_XLA, "value = run total feed x=data"),
    "on XLA, with a feed that it must copy": (f"{ON_XLA} / 2", "value = run total feed x=data"),
}


def write_tables(rows):
    for kind in ("numbers", "mixed", "gaps"):
        with open(f"{kind}{rows}.csv", "w") as file:
            file.write("a,b,c,d\n" if kind == "numbers" else "name,a,b,c,d\n")
            for row in range(rows):
                cells = [f"{(row * prime) % 99_991 / 1000}" for prime in (7919, 104_729, 1_299_709, 15_485_863)]
                cells[1] = "" if kind == "gaps" and row % 50 == 7 else cells[1]
                file.write(",".join(cells if kind == "numbers" else [f"case {row}", *cells]) + "\n")


def peak_megabytes():
    with contextlib.suppress(OSError), open("/proc/self/status") as status:  # Linux's getrusage counts the parent's.
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def measure_here(size, setup, timed, clock):
    """In the process that `measured` starts, which is set up as the `tfsh` command's is."""
    from tfsh import startup

    startup.prepare_collector()
    startup.prepare_numpy()
    from tfsh import Workspace

    for n in (_TINY, int(size)):
        before, shell = peak_megabytes(), Workspace(stdout=io.StringIO(), stderr=io.StringIO())
        shell.execute(f"n = {n}\n{setup}")
        began = getattr(time, clock)()
        shell.execute(timed)
    print(getattr(time, clock)() - began, peak_megabytes() - before)


def measured(size, setup, timed, clock="perf_counter"):
    command = [sys.executable, __file__, "--here", str(size), setup, timed, clock]
    return [*map(float, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split())]


def row_for(name, scale, rounds, clock):
    task = TASKS[name]
    size = max(_TINY + 1, round(task.size * scale))
    for n in (size, 10 * size):
        if task.files:
            measured(n, "", task.files)
        for rows in (_TINY, n) if task.unit == "rows" and not os.path.exists(f"gaps{n}.csv") else ():
            write_tables(rows)
    tries = [[measured(n, task.setup, task.timed, clock) for n in (size, 10 * size)] for _ in range(rounds)]
    figures = [[*map(statistics.median, zip(*each, strict=True))] for each in zip(*tries, strict=True)]
    (seconds, megabytes), (more_seconds, more_megabytes) = figures
    growths = more_seconds / seconds, more_megabytes / max(megabytes, _LEAST_MEGABYTES)
    cells = [name, f"{size:,} {task.unit}", *(f"{took:.2f} s, {held:.0f} MB" for took, held in figures)]
    print("|", " | ".join([*cells, *(f"{growth:.1f}" for growth in growths)]), "|", flush=True)
    return max(growths) <= BAR


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help=f"of {', '.join(TASKS)}; by default all")
    parser.add_argument("--scale", type=float, default=1, help="multiply every size by this")
    parser.add_argument("--rounds", type=int, default=5, help="the two sizes take turns, and the medians count")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, which a busy machine disturbs less")
    parser.add_argument("--large-values", action="store_true", help="show only what a chain of large values holds")
    options = parser.parse_args()
    if unknown := set(options.tasks) - TASKS.keys():
        parser.error(f"there is no task {unknown.pop()}")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        if options.large_values:
            for name, (setup, timed) in LARGE_VALUES.items():
                if "XLA" not in name or importlib.util.find_spec("jax"):
                    print("{}: {:.2f} s, {:.0f} MB".format(name, *measured(25_000_000, setup, timed)))
            return 0
        print("| task | n | at n | at 10 n | growth in time | in memory |\n|---|---|---|---|---|---|")
        clock = "process_time" if options.cpu else "perf_counter"
        held = [row_for(name, options.scale, options.rounds, clock) for name in options.tasks or TASKS]
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(measure_here(*sys.argv[2:]) if sys.argv[1:2] == ["--here"] else main())
