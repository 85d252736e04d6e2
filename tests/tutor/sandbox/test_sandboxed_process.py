"""The limits of a sandboxed process, and `tfsh --sandbox`."""

import contextlib
import functools
import os
import subprocess
import sys

import pytest

from tfsh.cli import main
from tfsh.errors import TfshError
from tfsh.tutor.sandbox import script
from tfsh.tutor.sandbox.allowance import Allowance
from tfsh.tutor.sandbox.process import Confined

quick_process = functools.partial(Confined, one_of_many=True)


@pytest.fixture
def sandboxed(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(script, "Confined", quick_process)

    def run(text, *options):
        (tmp_path / "program.tfs").write_text(text)
        return main(["--sandbox", str(tmp_path / "program.tfs"), *options]), *capsys.readouterr()

    return run


def test_a_script_runs_as_usual_and_imports_nothing_from_the_working_directory(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("numpy", "multiprocessing"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(9)")
    (tmp_path / "numbers.csv").write_text("1,2\n")
    (tmp_path / "program.tfs").write_text('run reduce_sum(const load("numbers.csv", dtype=f32))\nquit\nprint 1')
    assert main(["--sandbox", "program.tfs"]) == 0
    assert capsys.readouterr() == ("3.0\n", "")


@pytest.mark.parametrize(
    ("text", "options", "told"),
    [
        ("x = 1\nwhile true { try { x = 2 } }", ["--time", "0.3"], "time limit of 0.3 s\n --> "),
        ('while true { print "x" }', ["--time", "0.3"], "time limit of 0.3 s\n --> "),
        ("np.ones([20000, 20000])", [], "error[too-large]"),
        ('a = []\nwhile true { a.append("x" * 1000000) }', ["--memory", "50"], "error[too-large]"),
        ('while true { print "x" * 9999 }', [], "output limit of 1,000,000 characters"),
        ('np.save("a.npy", [1])', [], "error[cannot-write]"),
        ("1 +", [], "SyntaxError"),
    ],
)
def test_a_limit_is_an_error(sandboxed, text, options, told):
    status, printed, reported = sandboxed(text, *options)
    assert status == 1
    assert told in reported
    assert len(printed) <= 1_000_001


def test_the_flags_about_warnings_hold_in_the_sandbox(sandboxed):
    text = "run reduce_mean(const [1, 2])"
    assert sandboxed(text, "--no-warnings") == (0, "1\n", "")
    status, printed, reported = sandboxed(text, "--strict")
    assert (status, printed) == (1, "")
    assert "error[integer-mean]" in reported


def test_lessons_are_out_of_reach(sandboxed, home):
    assert sandboxed("lesson 1\nsolution\ncheck")[:2] == (0, "")
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    "words", [["--sandbox"], ["--sandbox", "-i", "-c", "1"], ["--time", "5", "-c", "1"], ["--sandbox", "--time", "nan"]]
)
def test_wrong_usage(words):
    assert main(words) == 2


def answer_of(code, seconds=5):
    with contextlib.closing(quick_process(TextJob(code), Allowance(seconds))) as process:
        try:
            return process.receive()
        except TfshError as error:
            return error.message


class TextJob:
    """Python code as a job, to stand for a fault in tfsh. It is pickled as its text, since tests cannot be imported."""

    def __init__(self, code):
        self.code = code

    def __reduce__(self):
        return eval, (f"lambda guard: exec({self.code!r}, {{'guard': guard}})", {})


def test_the_second_layer_refuses_what_goes_round_the_first(tmp_path):
    (tmp_path / "kept").write_text("kept")
    code = f"""
import os
refused = 0
for act in (lambda p: open(p + "/new", "w"), lambda p: os.remove(p + "/kept"), lambda p: os.mkdir(p + "/folder")):
    try:
        act({str(tmp_path)!r})
    except PermissionError:
        refused += 1
guard.send(refused)
"""
    assert answer_of(code) == [3]
    assert os.listdir(tmp_path) == ["kept"]


def test_a_crash_is_told():
    assert answer_of("import os; os._exit(9)") == "the program's process crashed (status 9)"


def test_code_that_ignores_the_interruption_is_ended():
    code = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)\nwith guard.timing():\n while True: pass"
    assert answer_of(code, 0.05) == "stopped at the time limit of 0.05 s"


def test_the_limits_hold_without_the_module_resource(tmp_path):
    (tmp_path / "resource.py").write_text("raise ImportError")
    text = 'a = []\nfor i in range(300) { a.append("x" * 1000000) }\nwhile true { }'
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ["PYTHONPATH"]])}
    words = [sys.executable, "-m", "tfsh", "--sandbox", "--memory", "50", "-c", text]
    ended = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
    assert ended.returncode == 1
    assert "stopped at the memory limit of 50 MB" in ended.stderr
