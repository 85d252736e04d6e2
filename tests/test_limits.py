"""Each limit refuses with an error and leaves the session whole, and docs/limits.md gives its true figure."""

import gc
import io
import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tfsh import limits, memory

VAST = "a = [1.]; t = (1,); u = (1,); for i in range(60) { a = [a, a]; t = (t, t); u = (u, u) }; x = placeholder f32"
USES_OF_VAST = """
print a; f"{a}"; "%s" % a; const a; run a; run x feed x=a; x + a; x[a]; np.array([1, a]); concat(a, 0); plot a; load(a)
t == u; {t: 1}; {}[t]; {}.get(t); t in [u]; [t].index(u); sorted([t, u]); max(t, u); cond(x > 0, lambda: a, lambda: a)
"""
CYCLE = 'node { name: "a" op: "Neg" input: "b" } node { name: "b" op: "Neg" input: "a" }'
UNDER_A_CAP = {
    "run zeros([100000, 100000])": "too-large",
    "run const 0 f32[1000000, 1000000]": "too-large",
    "np.ones([100000, 100000])": "too-large",
    "10 ** 10 ** 10": "too-large",
    '"a" * 10 ** 12': "too-large",
    "list(range(10 ** 12))": "too-large",
    "(" * 100_000: "too-deep",
    "def f() { return f() }; f()": "too-deep",
    'import "cycle.pbtxt"': "bad-file",
    "placeholder(f32, range(10 ** 12))": "too-large",
    "def f() { return cond(const true, f, f) }; f()": "too-deep",
    "def f(i) { return sorted([1], key=f) }; f(0)": "too-deep",
    "z = [1]; for i in range(100000) { z = zip(z) }; list(z)": "too-deep",
    "d = (1,); for i in range(2000) { d = (d,) }; {d: 1}": "too-deep",
    "a = []; a.append(a); b = []; b.append(b); a == b": "too-deep",
    "kept = []; while true { kept.append(np.zeros(5000000)) }": "too-large",
    "kept = none; fits = np.zeros(50000000)": "worked",
}
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
import tfsh
shell = tfsh.Workspace()
shell.execute("v = var 7; init")
for line in sys.stdin:
    try:
        shell.execute(line)
        print("worked")
    except tfsh.TfshError as error:
        print(error.name)
shell.execute("run v")
"""


def test_the_page_gives_every_limit():
    page = (Path(__file__).parent.parent / "docs/limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\|[^|]+\| ([\d,]+) \|[^|]+\| `(\w+)` \|$", page)
    figures = {name: value for name, value in vars(limits).items() if type(value) is int and name[0] != "_"}
    assert {name: int(figure.replace(",", "")) for figure, name in rows} == figures


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_under_a_cap_of_2_gb(tmp_path):
    (tmp_path / "cycle.pbtxt").write_text(CYCLE)
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    command, lines = [sys.executable, "-c", CAPPED], "\n".join(UNDER_A_CAP)
    done = subprocess.run(command, input=lines, capture_output=True, text=True, cwd=tmp_path, env=environment)
    assert (done.stdout.split(), done.stderr) == ([*UNDER_A_CAP.values(), "7"], "")


def test_a_list_that_doubles_in_depth_is_refused_wherever_it_would_be_gone_through(run_tfs, error_of):
    assert run_tfs(f"{VAST}; len(a)") == "2\n"
    for use in re.split("; |\n", USES_OF_VAST.strip()):
        assert error_of(use).name == "too-large", use


def test_a_list_may_hold_itself(run_tfs):
    assert run_tfs("a = [1]; a.append(a); a") == "[1, [...]]\n"


@pytest.mark.parametrize(
    "program",
    [
        "np.zeros(10000000)",
        's = "a" * 40000000; f"{s}{s}"',
        's = "a" * 40000000; "%s%s" % (s, s)',
        "x = placeholder f32; y = placeholder f32; run x + y feed x=np.ones([9000, 1]) y=np.ones([9000])",
    ],
)
def test_what_would_only_just_fit_is_refused(error_of, monkeypatch, program):
    monkeypatch.setattr(memory, "at_hand", lambda: 150_000_000)
    assert "150 MB of memory is at hand" in error_of(program).message


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/class/ada\n",
            "sys/fs/cgroup/class/ada/memory.max": "max\n",
            "sys/fs/cgroup/class/memory.max": "5000\n",
            "sys/fs/cgroup/class/memory.current": "3000\n",
            "sys/fs/cgroup/class/memory.stat": "anon 2000\ninactive_file 1000\n",
        },
        {
            "proc/self/cgroup": "5:cpu:/\n4:memory:/not/mounted\n",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": "5000\n",
            "sys/fs/cgroup/memory/memory.usage_in_bytes": "2000\n",
        },
    ],
    ids=["version 2", "version 1"],
)
def test_a_containers_limit_counts(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert memory.at_hand(tmp_path) == 3000


@pytest.mark.parametrize(
    "program",
    [
        *(f"({value}).__class__" for value in ("1", "const 1", "relu", "np", "np.ones(2)", "Session()", "lambda: 1")),
        *(f"np.ones(2).{name}" for name in ("ctypes", "base", "tofile", "dump", "dtype.type")),
        "(const 1).graph.journal",
        "(const 1).op.node_def.DESCRIPTOR",
        "top_k([1], 1)._asdict",
        'f"{relu:{1}.__class__}"',
        'np.zeros(2, dtype="O")',
        "np.array([relu])",
        'load("planted.npy")',
        'load("planted.npz")',
        'v = var 1 name="v"; restore "planted.npz"',
        'import "planted.pb"',
    ],
)
def test_nothing_reaches_python(error_of, tmp_path, program):
    class Planted:
        def __reduce__(self):
            return io.open, (str(tmp_path / "unpickled"), "w")

    np.save("planted.npy", np.array([Planted()]))
    np.savez("planted.npz", v=np.array([Planted()]))
    Path("planted.pb").write_bytes(pickle.dumps(Planted()))
    assert error_of(program).name in ("unknown-attribute", "not-in-tfsh", "bad-format", "bad-argument", "bad-file")
    assert not Path("unpickled").exists()


def test_an_integer_below_the_limit_prints_whole(run_tfs):
    digits = "1" + "0" * 5000
    assert run_tfs(f'n = {digits}; print n, [n], f"{{n:d}}"') == f"{digits} [{digits}] {digits}\n"


def test_a_back_end_is_not_started_under_a_tight_cap(run_tfs, stderr, monkeypatch):
    monkeypatch.setattr(memory, "free_under_cap", lambda: 10**9)
    monkeypatch.setattr("tfsh.runtime.hardware.is_installed", lambda package: package == "jax")
    monkeypatch.delitem(sys.modules, "jax", raising=False)
    assert run_tfs("[each.device_type for each in Session().list_devices()]") == "['CPU']\n"
    assert "ulimit -v" in stderr.getvalue()


def test_the_collector_goes_on_after_gradients_that_fail(error_of):
    error_of("x = const 1.0; gradients(x, x, grad_ys=[1, 2])")
    assert gc.isenabled()
