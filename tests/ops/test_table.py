"""Tests that every op type and every function gets, just by being in its table."""

import copy
import itertools
import re
from pathlib import Path

import numpy as np
import pytest

from tests.ops.probing import gradient_gap, record, sightings_on_the_cpu
from tfsh.catalog import Function, gather
from tfsh.graph.opdef import OpDef
from tfsh.graph.shapes import Shape
from tfsh.lang import library
from tfsh.ops.math import arithmetic
from tfsh.ops.table import op_table
from tfsh.runtime.observer import UNSET
from tfsh.runtime.steps import DEAD

OPS = list(op_table().values())
FUNCTIONS = [entry for entry in library.entries() if isinstance(entry, Function)]
# A node that takes a handle cannot be rebuilt by itself, so tests/library/test_loops.py checks those gradients.
DIFFERENTIABLE = [op for op in OPS if op.gradient and op.role in ("compute", "forward") and not op.uses_handle]
DIFFERENTIABLE.remove(op_table()["RefIdentity"])
TOLERANCE = 1e-5


def name_of(each):
    return each.paths[0] if isinstance(each, Function) else each.name


def test_no_op_type_is_defined_twice():
    assert sorted(op_def.name for op_def in gather(OpDef, "tfsh.ops")) == sorted(op_table())


def assert_as_inferred(sighting):
    for tensor, value in zip(sighting.op.outputs, sighting.outputs, strict=True):
        if value is not DEAD and value is not UNSET:
            assert isinstance(value, np.ndarray | np.generic), tensor
            assert value.dtype == tensor.dtype.numpy, tensor
            assert tensor.shape.fits(Shape(value.shape)), tensor


@pytest.mark.parametrize("op_def", OPS, ids=name_of)
def test_an_op_runs_and_gives_the_inferred_shape_and_dtype(op_def):
    assert op_def.summary.endswith(".")
    assert op_def.example or op_def.sample, "an op needs an example or a sample"
    assert sightings_on_the_cpu(op_def), "its example runs no node of this type"
    for sighting in sightings_on_the_cpu(op_def):
        assert_as_inferred(sighting)


@pytest.mark.parametrize("entry", FUNCTIONS, ids=name_of)
def test_a_function_has_help_whose_example_runs(entry):
    assert entry.call.__doc__
    assert any(path.rpartition(".")[2] in entry.example for path in entry.paths)
    for sighting in record(entry.example).sightings:
        assert_as_inferred(sighting)


def float_sighting(op_def):
    def has_floats(tensors):
        return any(tensor.dtype.is_floating for tensor in tensors)

    found = [
        each for each in sightings_on_the_cpu(op_def) if has_floats(each.op.inputs) and has_floats(each.op.outputs)
    ]
    assert found, "the example of an op with a gradient must run it on floats"
    return found[0]


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("op_def", DIFFERENTIABLE, ids=name_of)
def test_a_gradient_agrees_with_finite_differences(op_def, order):
    for seed, sizes_known in itertools.product(range(2), (True, False)):
        assert gradient_gap(op_def, float_sighting(op_def), seed, order, sizes_known) < TOLERANCE


@pytest.mark.parametrize(
    "spoil",
    [
        lambda right: (right[1], right[0]),
        lambda right: (lambda op, dy: arithmetic.multiply(right[0](op, dy), 1.01), right[1]),
    ],
    ids=["rules swapped", "one percent off"],
)
def test_the_checker_catches_a_wrong_gradient(spoil):
    right = op_table()["Mul"]
    wrong = copy.copy(right)
    wrong.gradient = spoil(right.gradient)
    sighting = next(each for each in record("run const [1.0, 2.0] * const [3.0, 5.0]").sightings if each.inputs)
    assert gradient_gap(right, sighting, seed=1) < TOLERANCE
    assert gradient_gap(wrong, sighting, seed=1) > 10 * TOLERANCE


def test_the_op_that_the_architecture_page_adds_is_sound():
    page = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text(encoding="utf-8")
    module = {}
    exec(re.search(r"## Add an op.*?```python\n(.*?)```", page, re.DOTALL)[1], module)
    op_def = module["EXPM1"]
    op_def.example, op_def.sample = "", (([0.0, 1.0],), {})  # The language has not gathered its function.
    sighting = float_sighting(op_def)
    assert_as_inferred(sighting)
    assert np.allclose(sighting.outputs[0], [0, np.e - 1])
    assert gradient_gap(op_def, sighting, seed=1) < TOLERANCE
