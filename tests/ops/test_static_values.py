"""Axes and sizes that come from a variable, or from a shape that changes."""

import pytest


@pytest.mark.parametrize(
    ("good", "bad", "call", "name"),
    [
        ("0", "5", "expand_dims([1.0, 2.0], v)", "bad-axis"),
        ("0", "3", "gather([1.0, 2.0], [0], axis=v)", "bad-axis"),
        ("[1, 2]", "[1, 1]", "split([1.0, 2.0, 3.0], v)", "shape-mismatch"),
    ],
)
def test_an_axis_or_size_in_a_variable_is_checked_in_each_run(run_tfs, error_of, good, bad, call, name):
    run_tfs(f"v = var {good}; y = {call}; init; run y")
    error = error_of(f"v = var {good}; y = {call}; init; run y; run assign(v, {bad}); run y")
    assert (error.name, error.kind) == (name, "InvalidArgumentError")


def test_a_static_value_follows_set_shape_and_its_undo(workspace):
    def shape_of_zeros():
        workspace.execute("z = zeros(sizes)")
        shape = workspace.names["z"].shape.dims
        workspace.undo()
        return shape

    workspace.execute("x = placeholder f32[?]; sizes = shape(x) + 1")
    assert shape_of_zeros() == (None,)
    workspace.execute("x.set_shape([3])")
    assert shape_of_zeros() == (4,)
    workspace.undo()
    assert shape_of_zeros() == (None,)
