"""`model`, `backprop` and `monitor`: their numbers, their text, and that they change nothing."""

import io
import re
import sys

import numpy as np
import pytest

from tfsh.display.learning import training
from tfsh.display.learning.backprop import tell
from tfsh.display.learning.model import summarize
from tfsh.display.learning.monitor_text import MonitorView
from tfsh.display.learning.names import shortened
from tfsh.display.terminal import TerminalOutput
from tfsh.graph.current import activated

LINE = "x = placeholder f32[]; y = placeholder f32[]; w = var 3.0; p = w * x; miss = p - y; loss = miss ** 2; init\n"
START = "np.random.seed(0); set_random_seed(1); y = placeholder i64[?]; Y = np.arange(6) % 3\n"
END = "\nloss = losses.sparse_softmax_cross_entropy(y, logits); train = {}.minimize(loss); init\n"
STEPS = "X = np.random.randn(6, 5, 4); x = placeholder f32[?, 5, 4]\n"
MODELS = {
    "by hand": """X = np.random.randn(6, 4); x = placeholder f32[?, 4]
        W1 = var random_normal([4, 5]); b1 = var zeros([5]); W2 = var random_normal([5, 3]); b2 = var zeros([3])
        h = relu(x @ W1 + b1); logits = nn.dropout(h, keep_prob=0.8) @ W2 + b2""",
    "convnet": """X = np.random.randn(6, 36); x = placeholder f32[?, 36]
        c = layers.conv2d(reshape(x, [-1, 6, 6, 1]), 2, 3, activation=relu); pooled = layers.max_pooling2d(c, 2, 2)
        logits = layers.dense(layers.flatten(pooled), 3)""",
    "static": STEPS
    + "o, s = nn.static_rnn(nn.rnn_cell.BasicRNNCell(2), unstack(x, axis=1), dtype=f32); logits = layers.dense(s, 3)",
    "unrolled": STEPS
    + """U = var random_normal([4, 3]); W = var eye(3); logits = zeros([6, 3])
        for t in unstack(x, axis=1) { logits = tanh(t @ U + logits @ W) }""",
    "dynamic": """X = np.random.permutation(30).reshape(6, 5); x = placeholder i32[?, 5]; E = var random_normal([40, 4])
        o, s = nn.dynamic_rnn(nn.rnn_cell.LSTMCell(2), nn.embedding_lookup(E, x), dtype=f32)
        logits = layers.dense(s.h, 3)""",
}
# Each layer's name, output, parameters and cost.
LAYERS = {
    "by hand": [("h", "[?, 5]", 25, 20), ("logits", "[?, 3]", 18, 15)],
    "convnet": [("conv2d", "[?, 4, 4, 2]", 20, 288), ("pooled", "[?, 2, 2, 2]", 0, 0), ("dense", "[?, 3]", 27, 24)],
    "static": [("rnn/basic_rnn_cell", "[?, 2]", 14, 60), ("dense", "[?, 3]", 9, 6)],
    "unrolled": [("logits", "[6, 3]", 21, 105)],
    "dynamic": [("E", "[?, 5, 4]", 160, 0), ("rnn/lstm_cell", "[?, 2]", 56, 48), ("dense", "[?, 3]", 9, 6)],
}


def program(model, optimizer="sgd(0.1)"):
    return START + re.sub(r"\n +", "\n", MODELS[model]) + END.format(optimizer)


def size_of(*arrays):
    return np.sqrt(np.mean(np.concatenate([np.ravel(each) for each in arrays]) ** 2))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("of_loss", [False, True])
def test_model_finds_the_layers_with_their_sizes(workspace, model, of_loss):
    workspace.execute(program(model, "adam()"))
    first, *rows = summarize(workspace.context.graph, workspace.names["loss"] if of_loss else None).rows
    assert (first.name, first.kind) == ("x", "input")
    assert [(row.name, row.output, sum(each.size for each in row.weights), row.cost) for row in rows] == LAYERS[model]


def test_model_names_the_variables_that_a_loss_leaves_out_and_a_penalty_is_no_layer(run_tfs):
    text = run_tfs(program("by hand") + "spare = var 1.0; total = loss + 0.1 * nn.l2_loss(W1)\nmodel total")
    assert "43 parameters in 4 variables" in text
    assert "total does not depend on spare" in text
    assert "no model yet" in run_tfs("reset\nmodel")


def test_backprop_reads_as_a_blackboard(run_tfs):
    lines = [" ".join(line.split()) for line in run_tfs(LINE + "backprop loss feed x=2, y=1").splitlines()]
    assert lines[3] == "p 6.0 = w * x"
    assert lines[-3:] == [
        "d loss / d miss 10.0 = 1.0 * (2 * miss) = 1.0 * (2 * 5.0)",
        "d loss / d p 10.0 = 10.0 * 1",
        "d loss / d w 20.0 = 10.0 * x = 10.0 * 2.0",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a = const 2.0; f = a * a + sin(a)\nbackprop f", "d f / d a 3.584 = 1.0 * cos(a) + 1.0 * a + 1.0 * a"),
        ("b = var 1.0; f = reduce_sum([1.0, 2.0] + b); init\nbackprop f", "d f / d b 2.0 = sum(d(add))"),
        ("w = var 0.0; f = sqrt(w); init\nbackprop f", "explodes: the first gradient that holds inf"),
        ("w = var -1.0; f = 2 * log(w); init\nbackprop f", "= log(w) ↑ the first value that holds nan"),
        ("w = var -1.0; f = relu(w * 2) + 1; init\nbackprop f", "dies: the relu is off for this input"),
        ("w = var 1.0; f = cond(w > 0, lambda: w * 3, lambda: w); init\nbackprop f", "d f / d w 3.0"),
        ("w = var 2.0; h = w * 5; f = h * w; init\nbackprop f feed h=7", "d f / d w 7.0"),
        ("w = var 2.0; init\nbackprop w", "d w / d w 1.0"),
        ("x = placeholder f32[]\nbackprop x feed x=2", "d x / d x 1.0"),
        ("backprop const 1.0", "1.0"),
        (LINE + "get_default_graph().finalize()\nbackprop loss feed x=2, y=1", "d loss / d w 20.0"),
    ],
)
def test_backprop_on_small_cases(run_tfs, text, expected):
    assert expected in " ".join(run_tfs(text).split())


@pytest.mark.parametrize("model", ["convnet", "static", "unrolled", "dynamic"])
def test_backprop_and_monitor_agree_with_gradients(workspace, model):
    workspace.execute(program(model) + "dense = [convert_to_tensor(g) for g in gradients(loss, trainable_variables())]")
    workspace.execute("slopes, first = run dense, loss feed x=X, y=Y")
    names, session = workspace.names, workspace.context.session
    with activated(workspace.context):
        story = tell(session, names["loss"], {names["x"]: names["X"], names["y"]: names["Y"]})
    sizes = sorted(row.value.size for row in story.backward if row.is_variable)
    assert sizes == pytest.approx(sorted(map(size_of, names["slopes"])), rel=1e-4)
    before = [session.value_of(each.op) for each in session.graph.get_collection("trainable_variables")]
    workspace.execute("monitor\nrun train feed x=X, y=Y")
    (report,) = workspace.context.monitor.reports()
    assert report.curve == [(1, pytest.approx(names["first"]))]
    count = 1 if model == "dynamic" else 2  # the variables of the first layer
    slope = size_of(*names["slopes"][:count])
    assert report.layers[0].first_gradient == pytest.approx(slope, rel=1e-4)
    assert report.layers[0].lately.update == pytest.approx(0.1 * slope / size_of(*before[:count]), rel=1e-2)


@pytest.mark.parametrize("model", ["unrolled", "dynamic"])
def test_backprop_leaves_the_graph_and_its_variables_as_they_were(workspace, run_tfs, error_of, model):
    run_tfs(program(model) + "n = var 0.0\nwith control_dependencies([n.assign_add(1)]) { f = identity(loss) }\ninit")
    graph = workspace.context.graph
    before = graph.as_graph_def(add_shapes=True), workspace.undoable
    run_tfs("backprop f feed x=X, y=Y")
    assert error_of("backprop f feed x=X").name == "missing-feed"
    assert error_of("backprop f feed x=X, y=Y[:2]").kind == error_of("run loss feed x=X, y=Y[:2]").kind
    assert (graph.as_graph_def(add_shapes=True), workspace.undoable) == before
    assert run_tfs("run n") == "0.0\n"
    run_tfs("again = sgd(0.1).minimize(loss)\nrun again feed x=X, y=Y")


@pytest.mark.parametrize("line", ["backprop loss, p", "backprop sgd(0.1).minimize(loss)", "model 3", "monitor train"])
def test_a_wrong_argument_is_refused(error_of, line):
    assert error_of(LINE + line).name == "bad-argument"


def trained_weights(run_tfs, model, switch):
    run_tfs("reset\n" + program(model, "adam(0.01)") + f"monitor {switch}")
    return run_tfs(
        "for i in range(8) { run train feed x=X, y=Y }\nprint [w.tolist() for w in (run trainable_variables())]"
    )


@pytest.mark.parametrize("model", ["by hand", "dynamic"])
def test_monitor_changes_no_result(run_tfs, model):
    assert trained_weights(run_tfs, model, "off") == trained_weights(run_tfs, model, "on")
    assert "8 steps of train" in run_tfs("monitor")


def test_monitor_sees_into_compiled_steps_and_changes_no_result(run_tfs, xla):
    assert trained_weights(run_tfs, "by hand", "off") == trained_weights(run_tfs, "by hand", "on")
    assert re.search(r"loss \d.*\n h +\d\S+ +\d\S+ +\d\S+ +\d+%", run_tfs("monitor"), re.DOTALL)


def test_monitor_keeps_few_samples_of_few_trainings(workspace, monkeypatch):
    monkeypatch.setattr(training, "MOST_SAMPLES", 20)
    workspace.execute(LINE + "train = sgd(0.01).minimize(loss)\nmonitor")
    workspace.execute("for n in [1, 2, 3, 4, 5, 600] { init; for i in range(n) { run train feed x=2, y=1 } }")
    reports = workspace.context.monitor.reports()
    assert [each.steps for each in reports] == [3, 4, 5, 600]
    assert len(reports[-1].curve) == 20
    assert reports[-1].curve[0] == (1, 25)
    assert not reports[-1].verdicts


def test_runs_that_fetch_more_are_steps_of_the_same_training(run_tfs):
    run_tfs(LINE + "step = w.assign_sub(0.01 * gradients(loss, w)[0]).op\nmonitor\nrun loss feed x=2, y=1")
    assert "no training run" in run_tfs("monitor")
    run_tfs("run step feed x=2, y=1\nrun step, p feed x=2, y=1")
    assert run_tfs("monitor").startswith(" 2 steps of step; loss 25 → 21.2")


@pytest.mark.parametrize(
    "text",
    [
        LINE + "t = sgd(1.0).minimize(loss)\nmonitor\nfor i in range(60) { run t feed x=2, y=1 }  # allow: diverging",
        "w = var zeros([2]); t = sgd(2.0).minimize(reduce_sum(square(w * [1.0, 2.0] - 1))); init\nmonitor\n"
        "for i in range(30) { run t }",
    ],
)
def test_a_line_fit_that_diverges_has_too_high_a_rate(run_tfs, text):
    assert "the rate is too high" in run_tfs(text + "\nmonitor")


def test_a_model_that_has_finished_learning_and_a_frozen_layer_get_no_remark(run_tfs):
    run_tfs(LINE + "t = sgd(0.1).minimize(loss)\nfor i in range(50) { run t feed x=2, y=1 }\nmonitor")
    assert "!" not in run_tfs("for i in range(50) { run t feed x=2, y=1 }\nmonitor")
    run_tfs(program("by hand") + "t = sgd(0.1).minimize(loss, var_list=[W2, b2])\nmonitor on")
    text = run_tfs("for i in range(30) { run t feed x=X, y=Y }\nmonitor")
    assert re.search(r"\n h +none", text)
    assert "!" not in text


@pytest.mark.parametrize("width", [60, 80])
def test_each_view_fits_and_has_an_ascii_form(workspace, width):
    views = []
    workspace.execute(program("dynamic") + "monitor\nfor i in range(3) { run train feed x=X, y=Y }")
    workspace.context.output.show = views.append
    workspace.execute("model\nmonitor\nbackprop loss feed x=X, y=Y")
    assert len(views) == 3
    for view in views:
        assert max(map(len, view.plain(width).splitlines())) <= width
        assert view.plain(width, unicode=False).count("?") == view.plain(width).count("?")


def test_long_names_are_shortened_and_stay_distinct():
    names = [f"rnn/multi_rnn_cell/cell_{n}/basic_lstm_cell/kernel" for n in (0, 1)] + ["a/long/way/down/to/the/bias"]
    short = shortened(names)
    assert len(set(short)) == 3
    assert max(map(len, short)) <= 24


def test_the_live_view_is_erased_before_a_program_prints(monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stdout", screen)
    TerminalOutput(width=80).show_live(MonitorView([]))
    start = screen.tell()
    print("step 1")
    assert re.fullmatch(r".*\x1b\[J.*step 1\n", screen.getvalue()[start:])
    assert sys.stdout is screen


IN_PYTHON = """
import numpy as np, tensorflow as tf
def layer(x, size, name):
    with tf.variable_scope(name):
        w = tf.get_variable("w", [x.shape[1], size])
        return tf.matmul(x, w) + tf.get_variable("b", initializer=tf.fill([size], -9.0))
x = tf.placeholder(tf.float32, [None, 2])
loss = tf.reduce_mean(tf.square(layer(tf.nn.relu(layer(x, 4, "hidden")), 1, "out")))
train = tf.train.GradientDescentOptimizer(0.001).minimize(loss)
X = np.eye(2)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for i in range(25):
        sess.run(train, {x: X})
"""


def test_the_flag_monitors_a_python_program_and_a_script(python):
    assert "! hidden: all of its relus are off" in python(IN_PYTHON, flags=["--monitor"]).out
    script = python(LINE + "run sgd(0.01).minimize(loss) feed x=2, y=1\n1 / 0", name="a.tfs", flags=["--monitor"])
    assert (script.status, script.out[:11]) == (1, " 1 step of ")


def test_the_views_work_on_a_graph_from_python(python):
    ran = python(IN_PYTHON, flags=["-i", "--monitor"], typed="model\nbackprop loss feed x=X\n")
    assert (ran.status, ran.err) == (0, "")
    assert "25 steps of train" in ran.out
    assert re.search(r"hidden +dense relu +\[\?, 4\] +w \[2, 4\], b \[4\] +12", ran.out)
    assert "d loss / d hidden/w" in ran.out
    assert "dies: 100% of the relus" in ran.out


@pytest.mark.parametrize(
    "result",
    [
        "dynamic_rnn(LSTMCell(4), x, dtype=f32)[0]",
        "map_fn(lambda rows: layers.dense(rows, 2), x)",
        "cond(reduce_sum(x) > 0, lambda: layers.dense(x[:, 0], 3), lambda: x[:, 0])",
    ],
)
def test_model_alone_finds_a_layer_inside_a_loop_or_a_branch_that_nothing_follows(run_tfs, result):
    run_tfs(f"x = placeholder f32[?, 5, 3]; y = {result}")
    assert " input " in (alone := run_tfs("model"))
    assert alone == run_tfs("model y")
    assert alone == run_tfs("train = adam(0.1).minimize(reduce_sum(y)); model")
