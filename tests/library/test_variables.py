"""Variables and their sharing: what `undo` and failures take back, and the errors' advice."""

import pytest


def test_a_failed_statement_takes_back_a_shared_variable_and_its_scope(run_tfs, error_of):
    make = 'with variable_scope(none, "layer") { w = get_variable("w", [2])%s }'
    error_of(make % "; missing")
    assert (
        run_tfs(make % "" + "\nw.name, len(global_variables()), get_variable_scope().name") == "('layer/w:0', 1, '')\n"
    )


def test_undo_takes_back_reuse_variables(run_tfs):
    run_tfs("get_variable_scope().reuse_variables()")
    run_tfs("undo")
    assert run_tfs('get_variable("w", []).name') == "w:0\n"


def test_a_variable_starts_from_another_that_has_no_value_yet(run_tfs):
    assert run_tfs("a = var 2.0\nb = var a * 3\nrun b.initializer\nrun b, is_variable_initialized(a)") == "6.0\nFalse\n"


def test_one_init_draws_a_shared_random_start_once(run_tfs):
    assert run_tfs("a = var random_normal([3])\nb = var a * 1\ninit\nrun reduce_all(a == b)") == "True\n"


def test_a_start_behind_a_long_chain_does_not_recurse(run_tfs):
    assert run_tfs("t = var 0\nfor _ in range(1500) { t = t + 1 }\nv = var t\nrun v.initializer\nrun v") == "1500\n"


def test_a_variable_does_not_alias_what_was_assigned_or_fetched(run_tfs):
    run_tfs("v = var [0.0, 0.0]\nx = placeholder f32[2]\ndata = np.ones(2, f32)\nrun feed x=data do assign(v, x)")
    run_tfs("data[0] = 9\nbefore = run v\nrun sgd(1).minimize(reduce_sum(v))")
    assert run_tfs("print before, data, run v") == "[1. 1.] [9. 1.] [0. 0.]\n"


def test_an_update_checks_the_shape_that_a_resized_variable_really_has(error_of):
    error = error_of("v = var [1.0]\ninit\nrun assign(v, [1.0, 2.0], validate_shape=false)\nrun assign_add(v, [1.0])")
    assert (error.kind, error.name) == ("InvalidArgumentError", "shape-mismatch")


@pytest.mark.parametrize(
    ("program", "name", "advice"),
    [
        ("w = var 1.0\nw = w + 1\nassign(w, 2.0)", "not-a-variable", "arithmetic on a variable"),
        ('get_variable("w", [1])\nget_variable("w", [1])', "variable-sharing", "reuse=true"),
        ('with variable_scope("s", reuse=true) { get_variable("w", [1]) }', "variable-sharing", "AUTO_REUSE"),
        ('get_variable("w", [?, 2])', "bad-shape", "get_variable("),
        ("var zeros_initializer()", "bad-argument", "get_variable("),
        ("Variable(1.0, use_resource=true)", "not-supported", "leave it out"),
        ("control_dependencies(no_op())", "bad-argument", "square brackets"),
        ('global_variables("(")', "bad-argument", "scope="),
    ],
)
def test_an_error_says_what_to_do(error_of, program, name, advice):
    error = error_of(program)
    assert error.name == name
    assert advice in error.help
