"""The `tfsh` command: its ways in, and its exit statuses."""

import io
import os
import signal
import subprocess
import sys

import pytest

from tfsh.cli import main
from tfsh.version import __version__

TFSH = [sys.executable, "-m", "tfsh"]
PROGRAM = "#!/usr/bin/env tfsh\nif true {\n\tprint 'é'\n}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_however_it_was_saved(tmp_path, capsys, encoding, line_end):
    (tmp_path / "a.tfs").write_bytes(PROGRAM.replace("\n", line_end).encode(encoding))
    assert main([str(tmp_path / "a.tfs")]) == 0
    assert capsys.readouterr().out == "é\n"


def test_a_file_that_is_not_utf_8(tmp_path, capsys):
    (tmp_path / "a.tfs").write_bytes(PROGRAM.encode("cp1252"))
    assert main([str(tmp_path / "a.tfs")]) == 1
    assert "a.tfs:3:9" in capsys.readouterr().err


def test_piped_input_goes_on_after_the_program(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"run a + 1")))
    assert main(["-i", "-c", "a = const 1"]) == 0
    assert capsys.readouterr().out == "2\n"


def test_an_error_is_a_report(capsys):
    assert main(["-c", "1\nnothing_here"]) == 1
    out, err = capsys.readouterr()
    assert out == "1\n"
    assert err.startswith("error[unknown-name]: NameError: nothing is called `nothing_here`\n --> <input>:2:1\n")


@pytest.mark.parametrize("arguments", [["--nonsense"], ["missing.tfs"], ["."], ["-c"], ["-c", "1", "a.tfs"]])
def test_wrong_usage(arguments):
    assert main(arguments) == 2


def test_the_version_loads_no_library():
    done = subprocess.run([sys.executable, "-X", "importtime", *TFSH[1:], "--version"], capture_output=True, text=True)
    assert done.stdout == f"tfsh {__version__}\n"
    assert "numpy" not in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="uses signals")
def test_ctrl_c_and_a_closed_pipe():
    def start():
        process = subprocess.Popen([*TFSH, "-c", "while true { 1 }"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        process.stdout.readline()
        return process

    with start() as process:
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == b"interrupted\n"
    assert process.returncode == 130
    with start() as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*TFSH, "-c", "1"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("error[cannot-write]")
    assert "Traceback" not in done.stderr and "Exception" not in done.stderr
