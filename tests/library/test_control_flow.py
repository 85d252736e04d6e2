"""cond and while_loop, where tfsh goes beyond TensorFlow or has words of its own."""

import pytest

from tfsh.graph import dtypes
from tfsh.library.gradients import gradients
from tfsh.ops.control import branches
from tfsh.ops.core import sources
from tfsh.ops.math import unary


def test_a_shape_invariant_may_be_written_as_a_list(run_tfs):
    run_tfs(
        "r = while_loop(lambda i, m: i < 2, lambda i, m: (i + 1, concat([m, m], 0)), [0, ones([1, 2])], [[], [?, 2]])"
    )
    assert run_tfs("print r[1].shape, (run r[1]).shape") == "(?, 2) (4, 2)\n"


def test_a_counted_loop_takes_a_tuple_for_a_list(run_tfs):
    program = "run while_loop(lambda i, t: true, lambda i, t: (i + 1, t * 2), [0, 1], maximum_iterations=5)[1]"
    assert run_tfs(program) == "32\n"


def test_a_gradient_through_a_branch_can_be_undone_and_built_again(run_tfs):
    run_tfs("x = placeholder f32[]\ny = cond(x > 0, lambda: x * x, lambda: -x)\nslope = gradients(y, x)")
    run_tfs("undo")
    assert run_tfs("run gradients(y, x) feed x=3") == "6.0\n"


def test_the_gradient_of_a_branch_not_taken_does_not_run(run_tfs):
    run_tfs("x = placeholder f32[]\ny = cond(x > 0, lambda: sqrt(x), lambda: x * 3)")
    assert run_tfs("run gradients(y, x) feed x=-4") == "3.0\n"


def test_a_gradient_passes_a_bare_switch_and_merge_as_an_imported_graph_has_them(graph, workspace):
    session = workspace.context.session
    x, pred = sources.placeholder(dtypes.float32, []), sources.placeholder(dtypes.bool_, [])
    if_true = branches.switch(x, pred)[1]
    if_false = branches.switch(sources.constant(7.0), pred)[0]
    [slope] = gradients(branches.merge([if_false, unary.square(if_true)]), x)
    [bend] = gradients(slope, x)
    assert session.run([slope, bend], {x: 3, pred: True}) == [6, 2]
    assert session.run([slope, bend], {x: 3, pred: False}) == [0, 0]


def test_the_functions_of_a_cond_build_in_the_graph_of_its_condition(run_tfs):
    run_tfs("g = Graph()\nwith g.as_default() { p = const false }\ny = cond(p, lambda: const 1, lambda: const 2)")
    assert run_tfs("Session(graph=g).run(y), len(get_default_graph().get_operations())") == "(2, 0)\n"


def test_a_failure_inside_a_branch_leaves_the_branch(run_tfs):
    run_tfs("try { cond(const true, lambda: missing, lambda: 1) }")
    assert run_tfs('c = const 5 name="after"\nprint c.name, c.op.control_inputs, run c') == "after:0 [] 5\n"


@pytest.mark.parametrize(
    ("program", "name", "words"),
    [
        ("cond(x > 0, x, -x)", "bad-argument", "lambda"),
        ("cond(x > [0, 1], lambda: x, lambda: x)", "wrong-rank", "reduce_all"),
        ("cond(x > 0, lambda: (x, x), lambda: x)", "structure-mismatch", "(value, value)"),
        ("cond(x > 0, lambda: x, lambda: 0)", "dtype-mismatch", "0.0 a float32"),
        ("while_loop(lambda i, t: i < 3, lambda i, t: i + 1, [0, 0])", "structure-mismatch", "[value, value]"),
        ("l = []; l.append(l); while_loop(lambda i: true, lambda i: i, l)", "too-deep", "holds itself"),
    ],
)
def test_an_error_says_what_to_do(error_of, program, name, words):
    error = error_of(f"x = const 2.0\n{program}")
    assert error.name == name
    assert words in error.message + error.help
