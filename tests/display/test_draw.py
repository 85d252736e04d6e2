"""What `draw` shows and folds, in text and in SVG."""

from xml.etree import ElementTree

import pytest

from tfsh.cli import main
from tfsh.display.diagram.drawing import Drawing
from tfsh.display.diagram.folding import Level
from tfsh.display.diagram.routing import Run, route
from tfsh.display.view import columns

NETWORK = """
x = placeholder f32[?, 4]; y = placeholder f32[?, 2]
W1 = var truncated_normal([4, 8]); b1 = var zeros([8]); W2 = var truncated_normal([8, 2]); b2 = var zeros([2])
h = relu(x @ W1 + b1)
loss = reduce_mean(square(h @ W2 + b2 - y))
train = AdamOptimizer().minimize(loss)
"""


def titles(workspace, **options):
    return [box.title for box in Drawing(workspace.context.graph.operations, **options).diagram.boxes]


def test_only_what_a_node_needs(run_tfs):
    text = run_tfs("x = placeholder f32[?]\na = const 3.0\nunused = const 9\nz = x * a\ndraw z")
    assert all(word in text for word in ("Placeholder", "Const = 3.0", "Mul mul", "f32[?]"))
    assert "unused" not in text
    assert "unused" in run_tfs("draw")


def test_operands_keep_their_order(run_tfs):
    first = run_tfs("a = const 1\nb = const 2\ndraw b - a").splitlines()[1]
    assert first.index("b") < first.index("a")


def test_a_network_folds_its_gradients_and_optimizer(workspace):
    workspace.execute(NETWORK)
    assert titles(workspace) == ["x", "y", "h", "loss", "gradients/", "Adam/"]
    assert sorted(titles(workspace, level=Level.SLIM)) == sorted(
        "x y W1 b1 W2 b2 matmul add h matmul_1 add_1 sub Square loss gradients/ Adam/".split()  # noqa: SIM905
    )


def test_opening_a_scope_a_variable_or_everything(workspace):
    workspace.execute(NETWORK)
    opened = titles(workspace, opened=["gradients"])
    assert {"d loss / d add", "d loss / d h"} <= set(opened)
    assert "Adam/" in opened
    assert {"Variable/read", "Variable/Assign"} <= set(titles(workspace, opened=["Variable"]))
    assert not any(title.endswith("/") for title in titles(workspace, everything=True))


def test_the_key_names_a_scope_that_opens(run_tfs):
    assert 'add open="gradients" to look inside' in run_tfs(NETWORK + "draw")
    assert "ReluGrad" in run_tfs('draw train open="gradients"')


def test_control_and_loop_edges_are_set_apart(run_tfs):
    assert "▽" in run_tfs("a = const 1\ndraw group(a)")
    text = run_tfs("draw while_loop(lambda i: i < 3, lambda i: i + 1, [0])")
    assert "┃" in text
    assert "next turn" in text


def test_an_edge_between_devices_passes_a_send_and_a_recv(run_tfs):
    text = run_tfs('a = const 2\nwith device("/gpu:0") { b = a * a }\ndraw')
    assert [text.count(words) for words in ("Send CPU:0", "Recv GPU:0", "on GPU:0")] == [1, 1, 1]


def test_the_middle_of_a_huge_graph_folds_and_opens(run_tfs):
    text = run_tfs("s = const [1.0]\nfor i in range(200) { s = tanh(concat([s, [1.0]], 0)) }\ndraw")
    assert "too many nodes to draw" in text
    assert len(text.splitlines()) < 100
    assert "Tanh_101" in run_tfs('draw open="Tanh_100"')


def test_ascii_has_the_same_layout_and_wide_letters_keep_boxes_square(workspace):
    workspace.execute(NETWORK + "重み = group(while_loop(lambda i: i < 3, lambda i: i + 1, [0]))")
    drawing = Drawing(workspace.context.graph.operations)
    plain = drawing.plain(60, unicode=False)
    assert plain.isascii()
    assert list(map(len, plain.splitlines())) == list(map(columns, drawing.plain(60).splitlines()))
    workspace.execute("reset\n重み = no_op()")
    assert len(set(map(columns, Drawing(workspace.context.graph.operations).plain(60).splitlines()))) == 1


def test_wires_that_swap_columns_sidestep():
    left, right = runs = [Run("a", 2, [6]), Run("b", 6, [2])]
    assert route(runs) == 3
    assert runs[2].track < left.track < right.track
    assert (runs[2].start, runs[2].ends) == (6, [right.start])


def test_svg_is_well_formed_whatever_the_data(run_tfs, tmp_path):
    assert run_tfs('s = const "<&\\x01"\ndraw file="g.svg"') == "wrote g.svg\n"
    assert r"Const = b'<&\x01'" in "".join(ElementTree.parse(tmp_path / "g.svg").getroot().itertext())


@pytest.mark.parametrize(
    ("node", "words"),
    [
        ("const [1, 2] i32[100]", "= [1 2 2 2 2 2 2 …]"),
        ("const [1, 2] i32[2, 2]", "= [[1 2] [2 2]]"),
        ("const 7 i32[100000, 100000]", "= all 7"),
        ("unstack(ones([30]))", "30 outputs"),
    ],
)
def test_captions(run_tfs, node, words):
    assert words in run_tfs(f"draw {node}")


def test_an_empty_graph_says_so(run_tfs):
    assert "the graph is empty" in run_tfs("draw")


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("draw 3", "bad-argument"),
        ('draw file="g.png"', "bad-argument"),
        ("draw open=3", "bad-argument"),
        ('draw open="nowhere"', "no-such-node"),
        ('draw "nothing:0"', "no-such-node"),
        ("reset\ndraw a, const 2", "other-graph"),
    ],
)
def test_mistakes(error_of, statement, name):
    assert error_of(f"a = const 1\n{statement}").name == name


def test_nodes_that_ask_for_no_device_are_drawn_on_the_default_one(capsys):
    pytest.importorskip("jax")
    assert main(["--device", "XLA_CPU", "-c", "x = placeholder f32[2]; draw tanh(x)"]) == 0
    assert "XLA_CPU:0" in capsys.readouterr().out
