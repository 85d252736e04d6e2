"""`explain X` gives each kind of op's own reason for a shape and a dtype."""

import pytest

SETUP = "x = placeholder f32[?, 3]\nw = var ones([3, 2])\nm = ones([2, 3, 4])\n"


def test_broadcasting_axis_by_axis(run_tfs):
    text = run_tfs("guess = const [[1.0], [2.0], [3.0]]\ny = const [1.0, 2.0, 3.0]\nmiss = guess - y\nexplain miss")
    assert text.splitlines()[:8] == [
        " miss = guess - y is f32[3, 3], by broadcasting:",
        "   guess  [3, 1]  its 1 column is repeated 3 times",
        "   y         [3]  read as [1, 3]; its row is repeated 3 times",
        "",
        "           axis 0  axis 1",
        "   guess        3   1 → 3",
        "   y      (1) → 3       3",
        "   miss         3       3",
    ]


@pytest.mark.parametrize(
    ("subject", "words"),
    [
        ("x * 2", "one number, used for every element"),
        ("x + ones([5, 3])", "its ? must be 5 or 1 in a run"),
        ("x + x", "element by element"),
        ("x @ w", "w [3, 2] gives the columns, 2; its rows, 3, must match"),
        ("matmul(w, w, transpose_a=true)", "transposed, it gives the rows, 2; its columns, 3,"),
        ("reduce_sum(m, -1)", "axis 1 (size 3) stays axis 2 (size 4) goes"),
        ("reduce_max(m, 0, keepdims=true)", "axis 0 (size 2) shrinks to 1"),
        ("argmax(x, 1)", "dtype: i64, from the attribute output_type"),
        ("reshape(m, [-1, 4])", "-1 stands for what is left over: 6"),
        ("transpose(m, [0, 2, 1])", "axis 2 becomes axis 1; axis 1 becomes axis 2"),
        ("concat([x, x], -1)", "by joining along axis 1"),
        ("stack([m, m])", "by stacking 2 on a new axis 0"),
        (
            'conv2d(ones([1, 9, 9, 1]), ones([3, 3, 1, 2]), [1, 2, 2, 1], "VALID")',
            "(9 - 3 + 1) / stride 2, rounded up, is 4",
        ),
        ('max_pool(ones([1, 9, 9, 1]), [1, 2, 2, 1], [1, 2, 2, 1], "SAME")', "9 / stride 2, rounded up, is 5"),
        ("expand_dims(x, 1)", "its dim, which is 1"),
        ("relu(x @ w)", "matmul f32[?, 2] MatMul x, w by the matrix product"),
        ("relu(x)", "known only in a run, once x is fed"),
        ("x > 0", "dtype: bool, as Greater always gives"),
        ("const 1 / 2", "`/` first casts whole numbers to floats"),
        ("w", "w is f32[3, 2], that of its initial value"),
        ("placeholder(f32) + x", "the rank that is known only in a run"),
        ("top_k(m, 2).values.op", "as TopKV2 always gives for indices"),
    ],
)
def test_reasons(run_tfs, subject, words):
    assert words in " ".join(run_tfs(f"{SETUP}explain {subject}").split())


@pytest.mark.parametrize("subject", ["np.zeros(3)", "no_op()"])
def test_what_has_no_static_shape_is_refused(error_of, subject):
    assert error_of(f"explain {subject}").name == "bad-argument"
