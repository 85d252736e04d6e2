"""`save` and `restore`."""

import zipfile
from pathlib import Path

import numpy as np
import pytest

SAMPLES = Path(__file__).parent / "samples"
PAIR = 'a = var [1.0, 2.0] name="a"; b = var 3 name="b"; init\n'


def test_training_goes_on_as_if_it_had_never_stopped(run_tfs):
    model = "reset\nw = var [1.0, -2.0]\ntrain = adam(0.1).minimize(reduce_sum(w * w * w))\n"
    steps = "for i in range(3) { run train }\n"
    straight = run_tfs(f'{model}init\n{steps}save "half.npz"\n{steps}run w')
    assert run_tfs(f'{model}restore "half.npz"\n{steps}run w') == straight
    assert sorted(np.load("half.npz")) == ["Variable", "Variable/Adam", "Variable/Adam_1", "beta1_power", "beta2_power"]


def test_the_first_version_of_the_format_is_still_read(run_tfs):
    sample = SAMPLES / "variables_v1.npz"
    assert zipfile.ZipFile(sample).comment == b"tfsh variables, version 1"
    variables = 'w = var [[0.0, 0.0]] name="layer/w"; n = var 0 name="file"; s = var ["", ""] name="words"\n'
    assert run_tfs(f'{variables}restore "{sample.as_posix()}"\nrun w, n, s') == "[[ 1.5 -2. ]]\n7\n[b'a' b'bc']\n"


def test_a_later_version_is_refused(run_tfs, error_of):
    run_tfs(PAIR + 'save "v.npz"')
    with zipfile.ZipFile("v.npz", "a") as archive:
        assert archive.comment == b"tfsh variables, version 1"
        archive.comment = b"tfsh variables, version 2"
    assert "newer" in error_of('restore "v.npz"').message


def test_numpy_files_and_other_names_are_taken_and_no_node_is_added(run_tfs, workspace):
    np.savez("v.npz", weights=np.array([0.5, 0.25]))
    run_tfs(PAIR)
    count = len(workspace.context.graph.operations)
    assert run_tfs('restore "v.npz" vars={"weights": a}\nsave "a.npz" vars=a\nrun a') == "[0.5  0.25]\n"
    assert {name: value.dtype for name, value in np.load("a.npz").items()} == {"a": np.float32}
    assert len(workspace.context.graph.operations) == count


@pytest.mark.parametrize(
    ("b", "name"),
    [
        ({}, "not-in-checkpoint"),
        ({"b": [1, 2]}, "shape-mismatch"),
        ({"b": 0.5}, "dtype-mismatch"),
        ({"b": 2**40}, "dtype-mismatch"),
        ({"b": np.array({}, object)}, "bad-file"),
    ],
)
def test_a_restore_that_fails_changes_nothing(run_tfs, error_of, b, name):
    np.savez("v.npz", a=[9.0, 9.0], **b)
    assert error_of(PAIR + 'restore "v.npz"').name == name
    assert run_tfs("run a, b") == "[1. 2.]\n3\n"


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ('c = var 1.0; save "v.npz"', "uninitialized"),
        ('c = var "a\\x00"; init; save "v.npz"', "cannot-write"),
        ('save "v.npz" vars=[a * 2]', "not-a-variable"),
        ('reset; save "v.npz"', "not-a-variable"),
        ('reset; save "v.npz" vars=[a]', "other-graph"),
        ('save "v.tfs"', "bad-argument"),
    ],
)
def test_a_save_that_fails_leaves_the_old_file(run_tfs, error_of, statement, name):
    run_tfs(PAIR + 'save "v.npz"')
    old = Path("v.npz").read_bytes()
    assert error_of(statement).name == name
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"v.npz": old}
