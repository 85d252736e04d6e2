"""Fixtures for every test: a workspace, ways to run a program in it, and a home folder that is not the user's."""

import gc
import io
import os
import signal
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from tfsh.startup import prepare_numpy

# As in the `tfsh` process. Otherwise OpenBLAS's idle threads spin, on the cores that the other workers need.
prepare_numpy()

# ruff: noqa: E402
from tfsh import cli
from tfsh.api import open_workspace
from tfsh.display.plain import PlainOutput
from tfsh.errors import InternalError, TfshError
from tfsh.graph import current
from tfsh.graph.current import activated
from tfsh.tf import methods  # noqa: F401 (it gives tensors their operators)
from tfsh.v1.program import leaving_no_trace

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_make_parametrize_id(val, argname):
    """A file's bytes never name a test: they may hold the time, and parallel workers must agree on every name."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_finish():
    """Thousands of tests and their modules stay to the end, so Python's collector need not look through them."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def cache_folder():
    """One cache for the whole run, so that libraries such as matplotlib fill theirs once."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # Or each process would compile tfsh again.
        patch.setenv("XDG_CACHE_HOME", folder)
        patch.setenv("HOME", folder)
        patch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep if "PYTHONPATH" in os.environ else None)
        yield Path(folder)


@pytest.fixture(autouse=True)
def home(cache_folder, monkeypatch):
    """An empty home folder for each test."""
    folder = Path(tempfile.mkdtemp(dir=cache_folder))
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(folder))
    for kind in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(folder / kind.lower()))
    return folder


@pytest.fixture
def stdout():
    return io.StringIO()


@pytest.fixture
def stderr():
    return io.StringIO()


@pytest.fixture
def workspace(stdout, stderr, tmp_path, monkeypatch):
    """A new workspace in the empty folder `tmp_path`. It writes plain text, 100 wide, to `stdout` and `stderr`."""
    monkeypatch.chdir(tmp_path)
    return open_workspace(PlainOutput(stdout, stderr, width=100))


@pytest.fixture
def graph(workspace):
    """The default graph, for a test that calls the library itself and not through a program."""
    with activated(workspace.context):
        yield workspace.context.graph


@pytest.fixture
def xla(workspace):
    pytest.importorskip("jax")
    workspace.context.hardware.prefer("XLA_CPU:0")


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_works():
    """A background job starts with SIGINT ignored, and would hand that on to each process that a test starts."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


@pytest.fixture
def run_tfs(workspace, stdout):
    """Runs a program in `workspace`, and gives what it printed. Each call goes on from the last."""

    def run(text):
        start = stdout.tell()
        workspace.execute(text)
        return stdout.getvalue()[start:]

    return run


@pytest.fixture
def error_of(run_tfs):
    """Runs a program that must fail, and not through a fault in tfsh, and gives its error."""

    def run(text):
        with pytest.raises(TfshError) as caught:
            run_tfs(text)
        if isinstance(caught.value, InternalError):
            raise caught.value
        return caught.value

    return run


@pytest.fixture
def python(tmp_path, monkeypatch, capsys):
    """Runs a text as `tfsh [FLAGS] lab.py [ARGUMENTS]` does, in this process and in an empty folder.

    With the flag -i, `typed` is what follows at the prompt.
    """

    def run(text, *arguments, name="lab.py", flags=(), typed=""):
        (tmp_path / name).write_text(text, encoding="utf-8")
        with monkeypatch.context() as patch:
            patch.chdir(tmp_path)
            patch.setattr(current, "_OF_THE_PROCESS", [])
            patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
            with leaving_no_trace(str(tmp_path.resolve())):
                status = cli.main([*flags, name, *arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
