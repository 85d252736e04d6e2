"""What a sandboxed program can and cannot do with files, by every route that the language has."""

import os
from pathlib import Path

import numpy as np
import pytest

from tfsh.errors import TfshError
from tfsh.tutor.sandbox.files import MemoryFiles, ReadOnlyFiles

MODEL = "w = var [1.0, 2.0]; y = w * 2; init\n"
WRITERS = [
    'save "out.npz"',
    'export "out.pb"',
    'export "out.pbtxt"',
    'export "out.py"',
    'history "out.tfs"',
    'tensorboard "logs"',
    'summary.FileWriter("logs").add_graph(get_default_graph())',
    'np.save("out.npy", [1])',
    'draw y file="out.svg"',
]
PICTURES = ['plot [1, 2] file="out.png"', 'image np.eye(2) file="out.png"']
READERS = ['load("{}")', 'source "{}"', 'import "{}"', 'restore "{}"']


@pytest.fixture
def root(tmp_path, workspace, home):
    root = tmp_path / "root"
    (root / "data").mkdir(parents=True)
    (tmp_path / "root-too").mkdir()
    for file in ("secret.csv", "root-too/secret.csv", "root/data/open.csv", "root/.secret.csv", home / "secret.csv"):
        (tmp_path / file).write_text("1,2\n")
    (root / "link.csv").symlink_to(tmp_path / "secret.csv")
    (root / "up").symlink_to(tmp_path)
    workspace.context.files = ReadOnlyFiles(root)
    return root


def everything_in(folder):
    return sorted(os.walk(folder))


def refusal(workspace, text):
    with pytest.raises(TfshError) as caught:
        workspace.execute(text)
    return caught.value


@pytest.mark.parametrize("line", WRITERS + PICTURES)
def test_no_route_writes(line, root, workspace):
    before = everything_in(root.parent)
    assert refusal(workspace, MODEL + line).name == "cannot-write"
    assert everything_in(root.parent) == before


@pytest.mark.parametrize("line", WRITERS)
def test_graded_work_writes_into_memory_only(line, root, workspace, run_tfs):
    before = everything_in(root.parent)
    workspace.context.files = MemoryFiles(root, lambda path: False)
    name = line.split('"')[1]
    assert run_tfs(f'assert not exists("{name}")\n{MODEL}{line}\nprint exists("{name}")').endswith("True\n")
    assert everything_in(root.parent) == before


def test_files_in_memory_read_back_but_never_hide_data(root, workspace, run_tfs):
    np.save(root / "real.npy", [7])
    workspace.context.files = MemoryFiles(root, lambda path: False)
    run_tfs(MODEL + 'save "w.npz"; export "g.pb"; run w.assign([0, 0]); restore "w.npz"')
    assert run_tfs('print (run w)\nnp.save("real.npy", [0]); print load("real.npy")') == "[1. 2.]\n[7]\n"
    run_tfs('reset; import "g.pb"')
    assert "Mul" in [op.type for op in workspace.context.graph.operations]
    assert refusal(workspace, 'history "../w.tfs"').name == "cannot-write"


@pytest.mark.parametrize(
    "path",
    [
        "../secret.csv",
        "../absent.csv",
        "../root-too/secret.csv",
        "data/../../secret.csv",
        "{outside}/secret.csv",
        "~/secret.csv",
        "link.csv",
        "up/secret.csv",
        ".secret.csv",
    ],
)
def test_no_route_reads_outside(path, root, workspace, run_tfs):
    path = path.format(outside=root.parent.as_posix())
    run_tfs(MODEL)
    for reader in READERS:
        error = refusal(workspace, reader.format(path))
        assert (error.kind, error.name) == ("PermissionError", "bad-file")
    assert run_tfs(f'print exists("{path}")') == "False\n"


def test_its_own_folder_is_open(root, run_tfs):
    assert run_tfs('print exists("data"), load("data/../data/open.csv").sum() == 3') == "True True\n"


def test_hints_name_only_what_may_be_read(root, workspace):
    assert "open.csv" in refusal(workspace, 'load("data/opem.csv")').help
    for near in ("secret.csv", "lonk.csv"):
        assert ".csv" not in refusal(workspace, f'load("{near}")').help


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_opened(root, workspace):
    os.mkfifo(Path(root, "pipe.csv"))
    assert refusal(workspace, 'load("pipe.csv")').name == "no-such-file"
