"""`draw`, `trace`, `step`, `explain` and `image` on whole models."""

import re

import numpy as np
import pytest

from tfsh.display.diagram.drawing import Drawing
from tfsh.display.diagram.folding import Level
from tfsh.display.pictures.sheet import make_sheet
from tfsh.display.tracing.listing import StepView
from tfsh.display.tracing.measures import measure
from tfsh.display.tracing.record import Recording
from tfsh.display.tracing.stepping import Stepping
from tfsh.display.view import columns, text_of
from tfsh.runtime.fetches import RunRequest

TRAIN = """
y = placeholder i32[?]
loss = losses.sparse_softmax_cross_entropy(y, logits)
accuracy = reduce_mean(cast(equal(argmax(logits, 1, output_type=i32), y), f32))
train_op = AdamOptimizer().minimize(loss)
"""
INPUT = "x = placeholder f32[?, 8, 8]\n"
CLASSIFIER = """
w1 = var random_normal([64, 9], seed=1); w2 = var random_normal([9, 7], seed=2); w3 = var random_normal([7, 3], seed=3)
b1 = var zeros([9]); b2 = var zeros([7])
h1 = relu(reshape(x, [-1, 64]) @ w1 + b1); h2 = relu(h1 @ w2 + b2); logits = h2 @ w3
"""
CONVNET = """
def block(t, filters) {
  net = layers.max_pooling2d(layers.conv2d(t, filters, 3, padding="same", activation=relu), 2, 2)
  return net
}
logits = layers.dense(dropout(layers.dense(layers.flatten(block(block(x[..., none], 2), 5)), 6, relu), 0.5), 3)
"""
CELL = "cell = nn.rnn_cell.BasicLSTMCell(4)\n"
STATIC = CELL + "logits = layers.dense(nn.static_rnn(cell, unstack(x, axis=1), dtype=f32)[0][-1], 3)"
DYNAMIC = CELL + "logits = layers.dense(nn.dynamic_rnn(cell, x, dtype=f32)[1].h, 3)"
RESIDUAL = """
h = layers.flatten(x)
for i in range(9) { h = h + layers.dense(layers.dense(h, 3 + i, relu), 64) }
logits = layers.dense(h, 3)
"""
FEED = "feed x=np.ones([4, 8, 8]), y=[0, 1, 2, 0]"


@pytest.fixture
def classifier(workspace):
    workspace.execute(INPUT + CLASSIFIER + TRAIN + "init")
    return workspace


def stepping_of(workspace, fetch, **fed):
    recording = Recording(workspace.context.session)
    feeds = {workspace.names[name]: value for name, value in fed.items()}
    recording.session.execute(RunRequest(workspace.names[fetch], feeds), recording)
    recording.finish()
    return Stepping(StepView(recording))


def rows(text):
    """The other cells of each numbered row, by its name."""
    cells = (re.split(r"  +", line.strip()) for line in text.splitlines())
    return {row[1]: " ".join(row[2:]).split() for row in cells if row[0].isdigit()}


@pytest.mark.parametrize("model", [CLASSIFIER, CONVNET, STATIC, DYNAMIC, RESIDUAL], ids=range(5))
def test_a_model_fits_a_page_and_loses_no_node(workspace, model):
    workspace.execute(INPUT + model + TRAIN)
    ops = workspace.context.graph.operations
    drawing = Drawing(ops)
    lines = drawing.plain(80).splitlines()
    assert len(lines) <= 40
    assert max(map(columns, lines)) <= 80
    assert not any(re.search(r"\bnet\b", line) for line in lines)
    for level in (drawing.level, Level.ENDS):
        assert sorted(op.id for box in Drawing(ops, level=level).diagram.boxes for op in box.ops) == [o.id for o in ops]


@pytest.mark.parametrize("shape", ["f32[?]", "f32"])
def test_a_line_fit_fits_a_projector(run_tfs, shape):
    run_tfs(f"x = placeholder {shape}; y = placeholder {shape}; w = var 0.0; b = var 0.0; guess = w * x + b")
    text = run_tfs("loss = reduce_mean(square(guess - y)); draw loss")
    assert len(text.splitlines()) <= 23
    assert all(word in text for word in ("Mul", "Add", "Sub", "Square", "Mean"))


def test_clipping_goes_with_its_optimizer(workspace):
    workspace.execute(INPUT + CLASSIFIER + "o = sgd(0.1); pairs = o.compute_gradients(reduce_sum(logits))")
    workspace.execute("o.apply_gradients([(clip_by_norm(g, 1.0), v) for g, v in pairs])")
    boxes = Drawing(workspace.context.graph.operations).diagram.boxes
    assert {box.kind for box in boxes for op in box.ops if op.name.startswith("clip_by_norm")} == {"update"}


def test_a_repeat_is_one_box_and_opens_one_turn(run_tfs):
    text = run_tfs(
        "h = placeholder f32[2, 2]; w = const np.eye(2) f32\nfor i in range(28) { h = tanh(h @ w + 1) }\ndraw"
    )
    assert "MatMul Add Tanh × 28" in text
    assert re.findall(r"× (\d+)", run_tfs('draw open="Tanh_10"')) == ["10", "17"]


def test_initializers_and_savers_are_left_out_until_asked_for(run_tfs):
    text = run_tfs("w = var 1.0; start = global_variables_initializer(); saver = train.Saver(); draw")
    assert "left out: save, init" in text
    assert not any(word in text for word in ("NoOp", "save/", "CPU"))
    assert "NoOp" in run_tfs("draw start")
    assert "SaveV2" in run_tfs('draw open="save"')


def test_the_outline_of_a_training_step_has_true_measures(classifier, run_tfs):
    run_tfs(f"g = run gradients(loss, w3)[0] {FEED}")
    text = run_tfs(f"trace train_op {FEED}")
    assert len(text.splitlines()) <= 45
    assert {"h1", "logits", "d loss / d h2", "d loss / d w1"} <= set(rows(text))
    slope, (_, _, low, _, high, *_) = classifier.names["g"], rows(text)["d loss / d w3"]
    np.testing.assert_allclose([float(low), float(high)], [slope.min(), slope.max()], rtol=0.01)
    assert "beta1_power" not in text
    assert "beta1_power" in run_tfs(f"trace train_op {FEED} with open=true")


@pytest.mark.parametrize(
    ("only", "names"), [('"Relu"', ["h1", "h2"]), ('[w1, "logits"]', ["w1", "logits"]), ('"d loss / d w2"', None)]
)
def test_a_filter(classifier, run_tfs, only, names):
    assert list(rows(run_tfs(f"trace train_op {FEED} with only={only}"))) == (names or [only.strip('"')])


def test_a_wrong_filter_costs_no_run(run_tfs, error_of):
    run_tfs("n = var 0; bump = n.assign_add(1); init")
    assert "AssignAdd" in error_of('trace bump with only="AsignAdd"').help
    assert error_of("trace bump with only=3").name == "bad-argument"
    assert run_tfs("run n") == "0\n"


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([0, 0, 1, 3], "0 to 3, mean 1, 50% zeros"),
        ([np.nan, np.inf, -2, 4], "-2 to 4, mean 1, 1 nan, 1 inf"),
        ([np.nan] * 2, "all nan"),
        ([0] * 999 + [1], "0 to 1, mean 0.001, 99% zeros"),
    ],
)
def test_measures(values, words):
    assert text_of(measure(np.array(values)).in_words()) == words


def test_the_turn_of_the_first_nan_is_kept(workspace, run_tfs):
    run_tfs("r = while_loop(lambda i, s: i < 40.0, lambda i, s: (i + 1, s + sqrt(20 - i)), [0.0, 0.0])[1]")
    text = run_tfs('trace r with only="nan"')
    assert "turn 22" in text.splitlines()[1]
    assert re.search(r"the first nan is at step \d+, while/Sqrt", text)
    stepping = stepping_of(workspace, "r")
    assert stepping.go_to_flaw()
    assert (stepping.event.step.op.type, stepping.event.turn) == ("Sqrt", 22)


def test_step_passes_a_box_in_one_move_and_goes_in_and_out(classifier):
    stepping = stepping_of(classifier, "train_op", x=np.ones([1, 8, 8]), y=[0])
    assert stepping.go_in()
    assert not any(box.is_folded for op, box in stepping.box_of.items() if op.name in ("matmul", "add"))
    assert stepping.go_out()
    seen = []
    for _ in range(7):
        seen.append(stepping.box.title)
        stepping.move(1)
    assert [title for title in seen if "/" not in title] == ["h1", "h2", "logits"]
    assert seen[-1] == "Adam/"
    stepping.move(-1)
    end = stepping.position
    assert stepping.box.title == "gradients/"
    assert stepping.go_in()
    assert stepping.position < end
    assert stepping.event.step.op.is_gradient
    assert stepping.go_out()
    assert (stepping.position, stepping.box.title) == (end, "gradients/")
    assert not stepping.go_out()
    assert not stepping.go_to_flaw()
    assert stepping.go_to("d loss / d w2")
    assert stepping.box.title == "d loss / d w2"
    assert "d loss / d w2" in text_of(stepping.details(80)[0])


def test_explain_names_a_gradient(classifier, run_tfs):
    assert run_tfs("explain gradients(loss, w3)[0]").startswith(" d loss / d w3 is f32[7, 3]")


@pytest.mark.parametrize(
    ("shape", "kind", "count", "picture"),
    [
        ((5, 5, 1, 8), None, 8, lambda a: a[..., 2]),
        ((3, 3, 3, 16), None, 16, lambda a: a[..., 2]),
        ((3, 3, 2, 4), None, 8, lambda a: a[:, :, :1, 1]),
        ((2, 7, 7, 6), None, 12, lambda a: a[0, :, :, 2:3]),
        ((7, 7, 6), None, 6, lambda a: a[:, :, 2:3]),
        ((1, 7, 7, 4), "activations", 4, lambda a: a[0, :, :, 2:3]),
        ((4, 4, 4, 3), None, 4, lambda a: a[2]),
    ],
)
def test_image_takes_filters_and_activations_apart(shape, kind, count, picture):
    array = np.linspace(0, 1, np.prod(shape)).reshape(shape)
    pictures = make_sheet(array, None, None, kind).pictures
    assert len(pictures) == count
    np.testing.assert_allclose(pictures[2], picture(array))
