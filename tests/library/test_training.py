"""Optimizers: the order of their updates, their slots, and why a loss has no gradient."""

import numpy as np
import pytest

from tfsh.graph.walks import ancestors


def test_every_gradient_uses_the_values_from_before_the_step(run_tfs):
    assert (
        run_tfs("a = var 2.0; b = var 3.0\ntrain = sgd(0.1).minimize(a * b)\ninit\nrun train\nrun a, b") == "1.7\n2.8\n"
    )


@pytest.mark.parametrize("count", [3, 20])
def test_edges_make_each_update_wait_for_all_gradients(run_tfs, workspace, count):
    run_tfs(f"ws = [Variable(1.0) for _ in range({count})]\noptimizer = sgd(0.1)")
    run_tfs("pairs = optimizer.compute_gradients(add_n([w * w for w in ws]))\ntrain = optimizer.apply_gradients(pairs)")
    grads = {grad.op for grad, _ in workspace.names["pairs"]}
    updates = workspace.names["train"].control_inputs
    assert len(updates) == count
    for update in updates:
        assert grads <= set(ancestors([update]))
        assert len(update.control_inputs) < 10


def test_undo_takes_back_the_slots(run_tfs):
    run_tfs("w = var 1.0\noptimizer = adam(0.5)\ntrain = optimizer.minimize(w)")
    run_tfs("undo")
    run_tfs("train = optimizer.minimize(w * 2)\ninit\nrun train")
    assert run_tfs('len(global_variables()), optimizer.get_slot(w, "v").name') == "(5, 'Variable/Adam_1:0')\n"


def test_a_variable_of_unknown_shape_gets_slots_of_its_real_shape(run_tfs):
    run_tfs("w = var [1.0, 2.0] validate_shape=false\ntrain = MomentumOptimizer(0.5, 0.5).minimize(reduce_sum(w))")
    assert run_tfs("init\nrun train; run train\nrun w") == "[-0.25  0.75]\n"


def test_an_idle_average_never_turns_denormal(run_tfs, workspace):
    run_tfs("w = var [1.0, 1.0]\nx = placeholder f32[2]\noptimizer = adam(0.1, 0.5)")
    run_tfs("train = optimizer.minimize(reduce_sum(w * x))\ninit\nrun train feed x=[1, 1]")
    run_tfs('for _ in range(140) { run train feed x=[0, 1] }\nm = run optimizer.get_slot(w, "m")')
    np.testing.assert_array_equal(workspace.names["m"], [0, 1])


@pytest.mark.parametrize(
    ("program", "reason"),
    [
        ("w = var [1.0, 2.0]\nloss = cast(argmax(w), f32)", "ArgMax on line 2"),
        ("w = var 1.0\n\nloss = floor(w) * 2", "Floor on line 3"),
        ("w = var 1.0\nloss = stop_gradient(w)", "StopGradient on line 2"),
        ("w = var 1.0\nloss = const 2.0", "does not depend on any"),
        ("w = var 1\nloss = cast(w, f32)", "`var 3.0`"),
        ("w = var 1\nloss = w * w", "only floats"),
        ("loss = const 1.0", "no trainable variable"),
    ],
)
def test_minimize_says_why_there_is_no_gradient(error_of, program, reason):
    error = error_of(f"{program}\nsgd(0.1).minimize(loss)")
    assert (error.kind, error.name) == ("ValueError", "no-gradient")
    assert reason in error.message + error.help
