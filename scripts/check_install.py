"""Install tfsh into a fresh environment outside the checkout, and try it as a student would.

    python scripts/check_install.py [wheel] [sdist] [git]

It needs the `build` package. `git` installs the checkout's last commit.
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = """
X, y = dataset("mnist")
print X.shape
z = const 3.0 + const 4.0
run z
z.op
help reduce_sum
explain "missing-feed"
"""
# What to run, and what it must print.
TRIALS = [
    (["program.tfs"], ["(5000, 784)", "7.0", 'op: "Add"', "placeholder"]),
    (["learn"], ["Build now, run later"]),
    (["course", "new", "course"], []),
    (["course", "test", "course"], ["0 failed"]),
]


def package(kind, folder):
    if kind == "git":
        return f"git+{ROOT.as_uri()}"
    subprocess.run([sys.executable, "-m", "build", f"--{kind}", "-o", folder, ROOT], check=True, capture_output=True)
    return str(next(folder.glob("tfsh-*")))


def check(kind, folder):
    target = package(kind, folder)
    venv.create(folder / "env", with_pip=True)
    programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    subprocess.run([programs / "pip", "install", "-q", target], check=True, env=environment)
    environment |= {f"XDG_{name}_HOME": str(folder / name) for name in ("CACHE", "DATA", "STATE")}
    (folder / "program.tfs").write_text(PROGRAM)
    for arguments, expected in TRIALS:
        command = [programs / "tfsh", *arguments]
        done = subprocess.run(command, cwd=folder, env=environment, input="", capture_output=True, encoding="utf-8")
        if done.returncode or not all(text in done.stdout for text in expected):
            sys.exit(f"from the {kind}, `tfsh {' '.join(arguments)}` failed:\n{done.stdout}{done.stderr}")
    print(f"tfsh works when installed from the {kind}")


if __name__ == "__main__":
    for each in sys.argv[1:] or ["wheel", "sdist", "git"]:
        with tempfile.TemporaryDirectory() as scratch:
            check(each, Path(scratch))
