"""Kernels for the tests: tfsh's, registered in a folder of the tests' own, and Python's."""

import pytest

from tfsh import cli


@pytest.fixture(scope="module")
def registered(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(prefix / "share" / "jupyter"))
        patch.setenv("JUPYTER_RUNTIME_DIR", str(prefix / "runtime"))
        patch.setenv("IPYTHONDIR", str(prefix / "ipython"))
        for kind in ("CONFIG", "DATA", "STATE"):
            patch.setenv(f"XDG_{kind}_HOME", str(prefix / kind.lower()))
        patch.chdir(prefix)
        assert cli.main(["kernel", "install", "--prefix", str(prefix)]) == 0
        yield prefix
