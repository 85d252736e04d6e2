"""Fixtures for the tests of lessons."""

import io

import pytest

from tfsh.cli import main


@pytest.fixture
def tfsh(capsys, tmp_path, monkeypatch):
    """Runs the command line in an empty folder, and gives its exit status and all that it showed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        return main(arguments), "".join(capsys.readouterr())

    return run
