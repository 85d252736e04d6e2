"""The backward walk. Each op's own rule is checked from the op table."""

import pytest


def test_a_line_fit_needs_few_nodes(run_tfs):
    printed = run_tfs("""
        x = placeholder f32[?]; y = placeholder f32[?]; w = var 2.0; b = var 1.0
        loss = reduce_mean(square(w * x + b - y))
        before = len(loss.graph.get_operations())
        slopes = gradients(loss, [w, b])
        print len(loss.graph.get_operations()) - before
        init
        run slopes feed x=[1, 2], y=[0, 1]
        run slopes feed x=[1], y=[0, 1]
    """).split()
    assert int(printed[0]) <= 22
    assert printed[1:] == ["11.0", "7.0", "5.0", "5.0"]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("gradients(x * x + x, x)", "7.0"),
        ("gradients([x * x, x * 5], x)", "11.0"),
        ("gradients(x * x, x, grad_ys=10.0)", "60.0"),
        ("gradients(x * [1, 2], x, grad_ys=10.0)", "30.0"),
        ("gradients(x, x)", "1.0"),
        ("gradients(x * y, [x, y])", "12.0 3.0"),
        ("gradients(x * y, [x, y], stop_gradients=y)", "6.0 3.0"),
        ("gradients(gradients(x * x * x, x), x)", "18.0"),
        ('gradients(const 1.0, x, unconnected_gradients="zero")', "0.0"),
    ],
)
def test_values(run_tfs, call, expected):
    assert run_tfs(f"x = const 3.0; y = x * 2; run {call}").split() == expected.split()


def test_nothing_is_built_for_a_path_that_carries_no_gradient(run_tfs):
    run_tfs("x = const 3.0; y = sin(floor(x)) + cast(cast(x, i32), f32); n = len(x.graph.get_operations())")
    assert run_tfs("gradients(y, x); len(x.graph.get_operations()) - n") == "[None]\n0\n"


def test_a_long_chain_does_not_recurse(run_tfs):
    assert run_tfs("x = const 1.0; h = x; for _ in range(5000) { h = h + x }; run gradients(h, x)") == "5001.0\n"


def test_a_loop_beside_the_path_is_no_obstacle(run_tfs):
    assert (
        run_tfs("x = const 2.0; run gradients(x * while_loop(lambda t: t < 5, lambda t: t * 2, [1.0]), x)") == "8.0\n"
    )
