import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfsh.display.code import highlight
from tfsh.display.view import text_of
from tfsh.editing.completion import complete
from tfsh.shell.toolbar import signature_lines, status_line

PROGRAM = """
x = placeholder f32[?, 3]; labels = placeholder i32[?]; unused = placeholder f32
w = var zeros([3, 2]); h = x @ w; loss = reduce_sum(h) + to_float(reduce_sum(labels))
nameless = placeholder(f32, name="secret") + 1; train = sgd(0.1).minimize(loss); both = [h, nameless]
def scale(value, by=2) { return value * by }
"""


@pytest.fixture
def built(workspace, tmp_path):
    workspace.execute(PROGRAM)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "iris.csv").touch()
    return workspace


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("insp", ["inspect"]),
        ("y = insp", []),
        ("if true { insp", ["inspect"]),
        ("1 + labe", ["labels"]),
        ("reduce_m", ["reduce_max", "reduce_mean", "reduce_min"]),
        ("tf.nn.rel", ["relu", "relu6", "relu_layer"]),
        ("np.random.se", ["seed"]),
        ("train.Adam", ["AdamOptimizer"]),
        ("h.op.inputs[0].sha", ["shape"]),
        ("w.initial_value.dtype.ba", ["base_dtype"]),
        ("h[0].", []),
        ("relu(h).", []),
        ("matmul(x, w, transpose_", ["transpose_a=", "transpose_b="]),
        ("matmul(x, w, transpose_a=true, transpose_", ["transpose_b="]),
        ("scale(1, by", ["by="]),
        ("plot [1, 2] ki", ["kind="]),
        ("run loss feed ", ["x=", "labels="]),
        ("run loss feed x=[[1, 2, 3]], ", ["labels="]),
        ("run loss feed h=[[1, 2]] ", ["labels="]),
        ("a = run h feed ", ["x="]),
        ("trace both feed ", ["x=", '"secret:0"=']),
        ('run "matmul:0" feed ', ["x="]),
        ('run "secr', ["secret:0"]),
        ('load("da', ["data/"]),
        ('load("data/', ["iris.csv"]),
        ('load("nowhere/', []),
        ("help broadcasti", ["broadcasting"]),
        ("help MatM", ["MatMul"]),
        ("# insp", []),
    ],
)
def test_what_is_offered(built, typed, offered):
    assert [text for text, _ in complete(built, typed)[1]] == offered


def test_targets_after_the_cursor_count_too(built):
    assert [text for text, _ in complete(built, "run feed ", " do train")[1]] == ["x="]


def test_a_name_comes_with_its_dtype_and_shape(built):
    assert complete(built, "labe") == ("labe", [("labels", "placeholder i32[?]")])


WORDS = [
    *"xwhT..()[]{}0,='\"#\n\\é",
    "both",
    "scale",
    "run",
    "feed",
    "do",
    "plot",
    "help",
    "draw",
    "tf",
    "op",
    "inputs",
]


@given(st.lists(st.sampled_from([*WORDS, " ", " ", "assign_add", "initialized_value"]), max_size=12).map("".join))
def test_looking_never_fails_and_never_changes_the_graph(built, text):
    size = len(built.context.graph.operations)
    for end in range(len(text) + 1):
        complete(built, text[:end], text[end:])
        signature_lines(built, text[:end], 60)
    assert "\n".join(map(text_of, highlight(text, built.commands))) == text
    assert len(built.context.graph.operations) == size
    assert not built.context.journal.changes


@pytest.mark.parametrize(
    ("typed", "marked"),
    [("matmul(", "a"), ("matmul(relu(x), ", "b"), ("matmul(x, w, name=", "name"), ("w.assign(scale([1, 2], ", "by")],
)
def test_the_signature_marks_the_argument_at_the_cursor(built, typed, marked):
    [line] = signature_lines(built, typed, 200)
    assert [text for text, style in line if "underline" in style] == [marked]


def test_the_toolbar_shows_the_status_and_fits(workspace):
    workspace.execute("const 1")
    workspace.status = "lesson first-steps, step 2 of 9"
    assert text_of(status_line(workspace, 60)).endswith("| lesson first-steps, step 2 of 9")
    assert len(text_of(status_line(workspace, 30))) < 30
