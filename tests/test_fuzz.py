"""Whatever tfsh is given, the outcome is a result, or an error with a place and a help line."""

import random
import sys

import pytest

from tests import fuzzing


@pytest.mark.parametrize(
    ("name", "rounds", "refusal"),
    [
        ("programs", 150, "syntax"),
        ("tables", 200, "ragged-table"),
        ("lessons", 200, "unknown-name"),
        ("graphdefs", 100, "bad-file"),
    ],
)
def test_no_input_breaks_tfsh(tmp_path, monkeypatch, name, rounds, refusal):
    outcomes = set()
    for slow_to_load in ("jax", "cupy"):
        monkeypatch.setitem(sys.modules, slow_to_load, None)
    for seed in range(rounds):
        (folder := tmp_path / str(seed)).mkdir()
        monkeypatch.chdir(folder)
        workspace = fuzzing.new_workspace(chance := random.Random(seed))
        for text in fuzzing.MAKERS[name](chance, workspace):
            print(seed, repr(text))
            outcomes.add(fuzzing.outcome(workspace, text))
    assert {"worked", refusal} <= outcomes
