"""Indexing and gathering, against NumPy where the two agree, and the errors where they do not."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, basic_indices

from tfsh.library.gradients import gradients
from tfsh.ops.arrays.gathers import gather
from tfsh.ops.arrays.indexing import subscript
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.scatter import scatter_add, written_into
from tfsh.ops.core.sources import constant


def numbered(shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def check_picks(x, picked, expected):
    """Each element of `x` holds its own number, so the gradient of the sum counts how often it was picked."""
    assert picked.shape.sizes == expected.shape
    np.testing.assert_array_equal(static_value(picked), expected)
    (dx,) = gradients(picked, x)
    counts = np.bincount(expected.astype(int).ravel(), minlength=x.shape.num_elements())
    np.testing.assert_array_equal(static_value(dx), counts.reshape(x.shape.sizes))


@given(array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4), st.data())
def test_an_index_picks_what_numpy_picks(graph, shape, data):
    key = data.draw(basic_indices(shape, allow_newaxis=True))
    array = numbered(shape)
    x = constant(array)
    check_picks(x, subscript(x, key), array[key])


@given(array_shapes(max_dims=4, max_side=3), array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=3), st.data())
def test_gather_picks_what_numpy_takes(graph, shape, index_shape, data):
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    indices = np.random.default_rng(0).integers(shape[axis], size=index_shape)
    array = numbered(shape)
    x = constant(array)
    check_picks(x, gather(x, indices, axis=axis), np.take(array, indices, axis))


def test_an_index_that_is_fed_is_read_anew_in_each_run(run_tfs):
    program = "i = placeholder i32[]\npart = (const [5, 6, 7])[i:]\nfor n in [0, 2, 2, 1] { run part feed i=n }"
    assert run_tfs(program) == "[5 6 7]\n[7]\n[7]\n[6 7]\n"


@pytest.mark.parametrize("library", ["numpy", "jax.numpy"])
@pytest.mark.parametrize("dtype", [np.float32, np.int32, np.uint8])
def test_each_library_adds_repeated_rows_up(library, dtype):
    xp = pytest.importorskip(library)
    rows = xp.asarray([[1, 2], [3, 4], [5, 6]], dtype)
    sums = scatter_add(xp, 3, xp.asarray([2, 0, 2]), rows)
    assert (sums.tolist(), sums.dtype) == ([[3, 4], [0, 0], [6, 8]], dtype)
    assert written_into(xp.zeros([2, 3], rows.dtype), (1, slice(1, None)), rows[0]).tolist() == [[0, 0, 0], [0, 1, 2]]


@pytest.mark.parametrize(
    ("program", "kind", "advice"),
    [
        ("v[v > 1]", "TypeError", "gather_nd(v, where(v > 1))"),
        ("v[np.array([0, 1])]", "TypeError", "gather(v, indices)"),
        ("v[3 / 2]", "TypeError", "`//`"),
        ("v[3]", "ValueError", "the last index is 2"),
        ("run gather(v, [-1])", "InvalidArgumentError", "does not count from the end"),
        ("run slice(v, [1], [3])", "InvalidArgumentError", "is no end"),
        ("zeros(2, 3)", "TypeError", "zeros([2, 3])"),
        ("concat(0, [v, v])", "ValueError", "concat([a, b], 0)"),
        ("concat([[v], [v, v]], 1)", "ValueError", "would join along axis 0"),
        ("stack(v, v)", "TypeError", "stack([a, b])"),
        ("split(0, 3, const [1.0])", "TypeError", "split(x, 3, 0)"),
        ("split(v, 2)", "ValueError", "[1, 2]"),
        ("x = placeholder f32[?, 4, 2]\nreshape(x, [3, 5])", "ValueError", "reshape(x, [-1, 8])"),
    ],
)
def test_a_mistake_comes_with_its_fix(error_of, program, kind, advice):
    error = error_of("v = const [1, 2, 3]\n" + program)
    assert error.kind == kind
    assert advice in error.help


@pytest.mark.parametrize("call", ["zeros([2**40, 1000])", "one_hot(tf.range(10**6), 2**30)", "tf.range(1e17)"])
def test_a_huge_result_is_refused_before_it_is_made(error_of, call):
    assert error_of(f"run {call}").name == "too-large"


def test_several_results_print_with_their_field_names(run_tfs):
    assert run_tfs("print run unique([4, 1, 4])\nprint run top_k([1, 3, 3], 2)") == (
        "Unique(y=array([4, 1], dtype=int32), idx=array([0, 1, 0], dtype=int32))\n"
        "TopKV2(values=array([3, 3], dtype=int32), indices=array([1, 2], dtype=int32))\n"
    )


def test_a_long_chain_of_slices_is_still_read_as_a_shape(run_tfs):
    program = "x = placeholder f32[?, 3]\ns = shape(x)\nfor i in range(520) { s = concat([s[:1], s[1:]], 0) }"
    assert run_tfs(program + "\nzeros(s).shape") == "(?, 3)\n"
