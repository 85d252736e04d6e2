"""`py_func`, `custom_gradient` and `v[0].assign`. The expected names and kinds are TensorFlow 1.13.1's."""

import pytest

SOFT_ROUND = "def rounded(x, k) { return tf.round(x) * k, lambda dy: (dy * 10, none) }\nf = custom_gradient(rounded)\n"


def test_a_custom_gradient_replaces_that_of_the_nodes_inside(run_tfs):
    run_tfs(SOFT_ROUND + "x = const [1.3, 2.6]; y = f(x * 2, 2.0)")
    assert run_tfs("y.name") == "IdentityN:0\n"
    assert run_tfs("run y, gradients(y * 3, x)[0]") == "[ 6. 10.]\n[60. 60.]\n"


def test_each_call_keeps_its_own_gradient(run_tfs):
    run_tfs("def scaled(k) { return custom_gradient(lambda x: (identity(x), lambda dy: dy * k)) }; x = const 1.0")
    assert run_tfs("run gradients([scaled(2)(x), scaled(5)(x), identity_n([x])[0]], x)") == "8.0\n"


def test_an_op_made_of_a_host_function_and_its_gradient_trains(run_tfs):
    run_tfs("""
        def cube(x) {
            y = py_func(lambda a: a * a * a, [x], f32); y.set_shape(x.shape)
            return y, lambda dy: dy * 3 * x * x
        }
        w = var 1.0; train = sgd(0.005).minimize(square(custom_gradient(cube)(w) - 8)); init
        for _ in range(60) { run train }
    """)
    assert float(run_tfs("run w")) == pytest.approx(2, abs=1e-3)


def test_a_host_function_runs_once_in_each_run_and_changes_no_input(run_tfs):
    run_tfs("""
        seen = []; w = var [1.0, 2.0]; init
        def spoil(a) { seen.append(1); a[0] = 9; return a, 1.5, "text" }
        parts = py_func(spoil, [w], [f32, f64, string]); zeros([to_int32(parts[1])])
    """)
    assert run_tfs("len(seen); run parts; run w; len(seen)") == "0\n[9. 2.]\n1.5\nb'text'\n[1. 2.]\n1\n"


def test_a_part_of_a_variable_is_assigned(run_tfs):
    run_tfs("v = var [[1.0, 2.0], [3.0, 4.0]]; row = v[0].assign([5, 6]); column = assign(v[:, 1], [7, 8]); init")
    assert run_tfs("row.name; before = run v; run do row; run do column; (run v).tolist(); before.tolist()") == (
        "strided_slice/_assign:0\n[[5.0, 7.0], [3.0, 8.0]]\n[[1.0, 2.0], [3.0, 4.0]]\n"
    )


@pytest.mark.parametrize(
    ("program", "kind", "words"),
    [
        ("run py_func(lambda: 1.5, [], f32)", "InvalidArgumentError", "gave float64"),
        ("run py_func(lambda: [1, 2], [], i64)", "InvalidArgumentError", "gave 2 values"),
        ("run py_func(lambda: 1 / 0, [], f32)", "ZeroDivisionError", "zero"),
        ("py_func(3, [], f32)", "TypeError", "3 is not one"),
        ("custom_gradient(lambda x: x)(1.0)", "TypeError", "a result and a function"),
        ("x = const 1.0; gradients(custom_gradient(lambda x: (x, lambda d: (d, d)))(x), x)", "ValueError", "gave 2"),
        ("v = var [[1.0, 2.0]]; init; run v[0].assign(1.0)", "UnimplementedError", "has the shape [2]"),
        ("(const [1, 2])[0].assign(1)", "AttributeError", "a variable is needed"),
        ('y = py_func(lambda: 1.5, [], f64); export "g.pb"; reset; import "g.pb"; run "PyFunc:0"', "NotFoundError", ""),
    ],
)
def test_mistakes(error_of, program, kind, words):
    error = error_of(program)
    assert error.kind == kind
    assert words in error.message
