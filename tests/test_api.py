"""The public face: `tfsh.Workspace` and the error classes."""

import io

import numpy as np
import pandas as pd
import pytest

import tfsh


def test_values_go_in_and_out():
    printed = io.StringIO()
    shell = tfsh.Workspace(stdout=printed)
    shell["a"] = np.array([1.0, 2.0])
    shell["table"] = pd.DataFrame({"n": [1, 2], "flag": [True, False]})
    shell.execute("total = run reduce_sum(const a); run const table; quit; print 'never'")
    assert shell["total"] == 3.0
    assert printed.getvalue() == "[[1 1]\n [2 0]]\n"
    assert list(shell) == ["a", "table", "total"]


def test_workspaces_share_nothing():
    first, second = tfsh.Workspace(), tfsh.Workspace()
    for shell in (first, second):
        shell.execute("name = (const 1).name")
    assert first["name"] == second["name"] == "Const:0"


def test_errors_are_raised():
    with pytest.raises(tfsh.InvalidArgumentError) as caught:
        tfsh.Workspace().execute("run placeholder f32")
    assert caught.value.name == "missing-feed"


@pytest.mark.parametrize(
    ("name", "value"), [("run", 1), ("a b", 1), ("f", open), ("t", pd.DataFrame({"a": [1], "b": ["x"]}))]
)
def test_what_cannot_be_bound(name, value):
    with pytest.raises(tfsh.TfshError):
        tfsh.Workspace()[name] = value
