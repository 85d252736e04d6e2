"""Feed tfsh the bad input of tests/fuzzing.py for a long time, and report each kind of fault once. POSIX only.

python scripts/fuzz.py programs|tables|lessons|graphdefs [SECONDS] [FIRST_SEED]
"""

import contextlib
import multiprocessing
import random
import resource
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests import fuzzing

MEMORY_CAP = 2 * 10**9
PATIENCE_SECONDS = 5  # of computing, so that a busy machine makes no difference


class TooSlowError(BaseException):
    """Stands for Ctrl-C."""


def interrupt(*_):
    raise TooSlowError


def search(maker, seed, inputs, deadline):
    """Runs in a process of its own, which is ended if Ctrl-C would not have stopped it."""
    seen = set()
    signal.signal(signal.SIGVTALRM, interrupt)
    while time.monotonic() < deadline:
        seed.value += 1
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            workspace, text = fuzzing.new_workspace(chance := random.Random(seed.value)), ""
            signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE_SECONDS)
            last_moment = int(time.process_time()) + 3 * PATIENCE_SECONDS
            resource.setrlimit(resource.RLIMIT_CPU, (last_moment, resource.RLIM_INFINITY))
            try:
                for text in maker(chance, workspace):
                    inputs.value += 1
                    fuzzing.outcome(workspace, text)
            except (Exception, TooSlowError) as fault:
                frames = traceback.extract_tb(fault.__traceback__)
                places = [f"{Path(f.filename).name}:{f.lineno}" for f in frames if "site-packages" not in f.filename]
                kind = (type(fault), places[-1], str(fault) if isinstance(fault, AssertionError) else "")
                if kind not in seen:
                    seen.add(kind)
                    print(f"seed {seed.value}: {fault!r:.150} at {' '.join(places[-3:])}\n  {text!r:.250}", flush=True)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def main(name, seconds=600, first_seed=1):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    sys.modules.update(jax=None, cupy=None)  # Their devices do not fit under the cap.
    processes = multiprocessing.get_context("fork")
    seed, inputs = processes.RawValue("q", int(first_seed) - 1), processes.RawValue("q", 0)
    deadline = time.monotonic() + float(seconds)
    while time.monotonic() < deadline:
        worker = processes.Process(target=search, args=(fuzzing.MAKERS[name], seed, inputs, deadline))
        worker.start()
        worker.join()
        if worker.exitcode:
            end = "hung" if worker.exitcode == -signal.SIGXCPU else f"died ({worker.exitcode})"
            print(f"seed {seed.value}: {end}", flush=True)
    print(f"{name}: {inputs.value:,} inputs from seeds {first_seed} to {seed.value}, in {seconds} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
