"""Time the first prompt against importing the libraries that it needs. The bar is 1.3 times."""

import os
import statistics
import subprocess
import sys
import time

import pexpect

ROUNDS = 11
BAR = 1.3
# With no bytecode cache, every start would compile the sources again.
ENVIRONMENT = {**os.environ, "TERM": "xterm", "PYTHONDONTWRITEBYTECODE": ""}


def time_prompt() -> float:
    start = time.perf_counter()
    with pexpect.spawn(sys.executable, ["-m", "tfsh"], env=ENVIRONMENT) as shell:
        shell.expect("tfsh>")
        return time.perf_counter() - start


def time_imports() -> float:
    start = time.perf_counter()
    code = "import numpy, rich.console, prompt_toolkit"
    subprocess.run([sys.executable, "-c", code], env=ENVIRONMENT, check=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    rounds = [(time_prompt(), time_imports()) for _ in range(ROUNDS + 1)][1:]
    prompt, imports = map(statistics.median, zip(*rounds, strict=True))
    print(f"prompt {prompt:.2f} s, imports {imports:.2f} s: {prompt / imports:.2f} times")
    sys.exit(prompt > BAR * imports)
