"""Axes and sizes that come from a variable, through a branch, or from a shape that changes."""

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


def test_the_result_of_an_assign_is_checked_like_any_tensor(error_of):
    error = error_of("""
        p = placeholder f32[?]
        resized = assign(Variable([1.0], validate_shape=false), p, validate_shape=false)
        run unstack(resized, 2) feed p=[1, 2, 3]
    """)
    assert (error.name, error.kind) == ("shape-mismatch", "InvalidArgumentError")


def test_a_size_fault_in_a_branch_speaks_of_the_tensor_that_was_written(error_of):
    error = error_of("x = placeholder f32[?]\nrun cond(const true, lambda: x[5], lambda: 0.0) feed x=[1]")
    assert error.message == "the index 5 is out of range for axis 0 of `x`, whose shape is [1]"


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
