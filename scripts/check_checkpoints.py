"""Show that TensorFlow goes on training from tfsh's checkpoint, and tfsh from TensorFlow's, with equal losses.

    python scripts/check_checkpoints.py PYTHON_WITH_TENSORFLOW

Each of the two trains a small network, saves it twice to one prefix, and trains on. Then each rebuilds the other's
graph from its .meta file, restores the values and takes those further steps too.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

PROGRAM = Path(__file__).parent.parent / "tests" / "formats" / "samples" / "resumed_training.py"


def losses(command: list[str], action: str, folder: Path) -> list[float]:
    done = subprocess.run([*command, str(PROGRAM), action, str(folder)], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def main(python: str) -> int:
    runners = {"tfsh": [sys.executable, "-m", "tfsh"], "TensorFlow": [python]}
    failures = 0
    for writer, reader in (("tfsh", "TensorFlow"), ("TensorFlow", "tfsh")):
        with tempfile.TemporaryDirectory() as folder:
            expected = losses(runners[writer], "start", Path(folder))
            found = losses(runners[reader], "resume", Path(folder))
        agree = len(found) == len(expected) and np.allclose(found, expected, rtol=1e-5, atol=0)
        failures += not agree
        print(f"{writer:>10} goes on:  {np.round(expected, 6)}")
        print(f"{reader:>10} resumes:  {np.round(found, 6)}  {'equal' if agree else 'DIFFERENT'}")
    return failures


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
