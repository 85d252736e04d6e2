"""Updates by rows, and the mistakes that training's rarer functions refuse. tests/conformance has their numbers."""

import pytest

from tfsh.graph.walks import ancestors

TABLE = "table = var ones([1000, 2])\nids = placeholder i32[?]\nloss = reduce_sum(embedding_lookup(table, ids))\n"


@pytest.mark.parametrize("optimizer", ["sgd(0.1)", "MomentumOptimizer(0.1, 0.9)", "AdadeltaOptimizer(1.0)"])
def test_a_step_computes_nothing_of_the_size_of_the_table(run_tfs, workspace, optimizer):
    run_tfs(f"{TABLE}train = {optimizer}.minimize(loss + reduce_sum(gather(table, [[3]])))")
    computed = [op for op in ancestors([workspace.names["train"]]) if op.op_def.role == "compute"]
    assert not [t for op in computed for t in op.outputs if t.shape.dims == (1000, 2) and not t.dtype.is_ref]


def test_the_language_gets_a_whole_gradient_that_still_updates_by_rows(run_tfs):
    run_tfs(f"{TABLE}slope = gradients(loss, table)[0]\ninit")
    assert run_tfs("run slope[:3, 0] feed ids=[2, 0, 2]") == "[1. 0. 2.]\n"
    run_tfs("train = MomentumOptimizer(0.5, 0.5).apply_gradients([(slope, table)])\ninit")
    assert run_tfs("run train feed ids=[0]\nrun train feed ids=[1]\nrun table[:3, 0]") == "[0.5 0.5 1. ]\n"


def test_an_update_by_rows_leaves_an_earlier_result_alone(run_tfs):
    run_tfs("table = var [1.0, 2.0]\nfirst = table[:1]")
    run_tfs("with control_dependencies([first]) { up = scatter_add(table, 0, 5.0) }")
    assert run_tfs("init\nrun first, up") == "[1.]\n[6. 2.]\n"


def test_slices_can_be_fetched_and_fed(python):
    program = """import tensorflow as tf
rows = tf.IndexedSlices(tf.placeholder(tf.float32), tf.placeholder(tf.int32))
x = tf.placeholder(tf.int32)
got, y = tf.Session().run([rows, x], {rows: ([5.0], [1], None), x: 7})
print(got.values, got.indices, got.dense_shape, y)"""
    assert python(program).out == "[5.] [1] None 7\n"


@pytest.mark.parametrize(
    ("program", "name"),
    [
        ("IndexedSlices([1.0], [0])", "bad-argument"),
        ("identity(IndexedSlices(const [1.0], const [0]))", "missing-argument"),
        ("scatter_update(const [1.0], [0], [2.0])", "not-a-variable"),
        ("t = var [1.0]\ninit\nrun scatter_update(t, [1], [2.0])", "index-out-of-range"),
        ("run uniform_candidate_sampler([[0]], 1, 5, true, 4)", "bad-argument"),
        ("run fixed_unigram_candidate_sampler([[0]], 1, 2, true, 2, unigrams=[1, 0])", "bad-argument"),
        ("run fixed_unigram_candidate_sampler([[0]], 1, 1, true, 3, unigrams=[1, 2])", "bad-argument"),
        ("nce_loss(ones([4, 2]), ones([4]), const [1], ones([1, 2]), 2, 4)", "wrong-rank"),
        ("nce_loss(ones([4, 2]), ones([4]), ones([1, 2]), const [[1]], 2, 4)", "dtype-mismatch"),
        ("clip_by_global_norm(const [1.0], 1.0)", "bad-argument"),
        ("global_norm([none])", "no-gradient"),
        ("run clip_by_global_norm([const np.nan], 1.0)", "not-finite"),
        ("ExponentialMovingAverage(0.9).apply([Variable(1)])", "bad-argument"),
        ("piecewise_constant(const 1, [5], [0.1])", "bad-argument"),
        ("FtrlOptimizer(0.1, l1_regularization_strength=-1.0)", "bad-argument"),
    ],
)
def test_a_mistake_is_named(error_of, program, name):
    assert error_of(program).name == name
