"""Each shell script in scenarios/ starts in an empty folder with an empty home, and must reach its end."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCENARIOS = sorted((Path(__file__).parent / "scenarios").glob("*.sh"))


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="the scenarios are bash scripts")
@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda path: path.stem)
def test_scenario(scenario, tmp_path, home):
    python = shlex.quote(sys.executable)
    for name, command in {"python": python, "tfsh": f"{python} -m tfsh"}.items():
        (home / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (home / name).chmod(0o755)
    # Each thread of the BLAS reserves address space, which one scenario limits.
    variables = {**os.environ, "PATH": f"{home}{os.pathsep}{os.environ['PATH']}", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        ["bash", "-ex", scenario],
        cwd=tmp_path,
        env=variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
