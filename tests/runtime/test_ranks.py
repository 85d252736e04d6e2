"""A tensor has at most 64 axes, however it comes by them."""

import pytest

MOST = "x = ones([1] * 64); p = placeholder f32; sizes = placeholder i32\n"


@pytest.mark.parametrize(
    ("program", "kind"),
    [
        ("zeros([1] * 65)", "ValueError"),
        ("const(1.0, shape=[1] * 65)", "ValueError"),
        ("random_normal([1] * 65)", "ValueError"),
        ("stack([x, x])", "ValueError"),
        ("run fill(sizes, 0.0) feed sizes=[1] * 65", "InvalidArgumentError"),
        ("run expand_dims(p, 0) feed p=(run x)", "InvalidArgumentError"),
    ],
)
def test_more_axes_are_refused(program, kind, error_of):
    error = error_of(MOST + program)
    assert (error.kind, error.name) == (kind, "wrong-rank")
    assert "at most 64 axes" in error.message


def test_the_most_axes_work(run_tfs):
    program = 'run squeeze(top_k(x + 1, 1).values); run squeeze(as_string(cast(x, i32)) + "a")'
    assert run_tfs(MOST + program) == "2.0\nb'1a'\n"
