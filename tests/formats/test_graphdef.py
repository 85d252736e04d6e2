"""Importing GraphDef files: what loads, what is refused, and that a refusal adds nothing."""

import gzip
from pathlib import Path

import pytest

from tfsh.formats import protos
from tfsh.formats.graphdef.importer import import_graph_def
from tfsh.graph.messages import GraphDef

SAMPLES = Path(__file__).parent / "samples"
FLOAT = "type: DT_FLOAT"
MODEL = """
x = placeholder f32[?, 2] name="x"
w = var truncated_normal([2, 1], seed=1) name="w"
y = cond(reduce_sum(x) > 0, lambda: x @ w, lambda: x[:, :1])
n = while_loop(lambda i: i < 3, lambda i: i + 1, [0], name="count")
train = adam(0.1).minimize(reduce_mean(square(y - 1)), name="train")
"""


def node(name, op, *inputs, **attrs):
    edges = "".join(f' input: "{each}"' for each in inputs)
    values = "".join(f' attr {{ key: "{key}" value {{ {value} }} }}' for key, value in attrs.items())
    return f'node {{ name: "{name}" op: "{op}"{edges}{values} }}\n'


def const(name, value, shape=""):
    return node(name, "Const", dtype=FLOAT, value=f"tensor {{ dtype: DT_FLOAT tensor_shape {{ {shape} }} {value} }}")


TWO = const("two", "float_val: 2")


def write(*nodes):
    Path("g.pbtxt").write_text("".join(nodes))
    return 'import "g.pbtxt"\n'


@pytest.mark.parametrize("file", ["m.pb", "m.pbtxt"])
def test_an_exported_graph_comes_back_and_trains_alike(run_tfs, workspace, file):
    training = 'init\nfor i in range(3) { run feed "x:0"=[[1, 2]] do "train" }\nrun "w:0", "count/Exit:0"\n'
    before = run_tfs(f'{MODEL}export "{file}"\n{training}')
    nodes = {each.name: each for each in protos.graph_def(workspace.context.graph).node}
    assert run_tfs(f'reset\nimport "{file}"\n{training}') == before
    assert {each.name: each for each in protos.graph_def(workspace.context.graph).node} == nodes
    assert run_tfs("print [v.op.name for v in trainable_variables()]") == "['w']\n"


def test_nodes_may_come_in_any_order_and_lack_default_attrs(run_tfs):
    square = const("m", "float_val: 3", "dim { size: 1 } dim { size: 1 }")
    program = write(node("y", "Inv", "p", "^two", T=FLOAT), node("p", "MatMul", "m", "m:0", T=FLOAT), square, TWO)
    assert run_tfs(program + 'run "y:0"') == "[[0.11111111]]\n"


def test_an_old_placeholder_of_no_shape_takes_any(run_tfs):
    program = write(node("x", "Placeholder", dtype=FLOAT, shape="shape {}"))
    assert run_tfs(program + 'run "x:0" feed "x:0"=[1, 2]') == "[1. 2.]\n"


def test_a_newer_attr_counts_only_if_it_changes_the_result(run_tfs, error_of):
    nodes = node("a", "Neg", "two", T=FLOAT, twist="i: 0"), node("b", "Neg", "two", T=FLOAT, twist="i: 1")
    assert run_tfs(write(TWO, *nodes) + 'run "a:0"') == "-2.0\n"
    assert "Neg" in error_of('run "b:0"').message


def test_an_unknown_op_loads_exports_and_fails_only_when_needed(run_tfs, error_of):
    odd = node("odd", "Frobnicate", "two", sizes="list { i: 1 i: 2 }", f='func { name: "f" }', kind="type: DT_VARIANT")
    program = write(TWO, odd, node("y", "Add", "odd:1", "two", T=FLOAT))
    assert run_tfs(program + 'run "two:0"\nrun "y:0" feed "odd:1"=5\nexport "out.pbtxt"') == "2.0\n7.0\n"
    assert "Frobnicate" in error_of('run "y:0"').message
    exported = " ".join(Path("out.pbtxt").read_text().split())
    assert all(part in exported for part in ("list { i: 1 i: 2 }", 'func { name: "f" }', "DT_VARIANT"))


def test_tensorflows_gradient_of_a_loop_runs(run_tfs):
    # TensorFlow 1.13.1 wrote this file: x is multiplied by w three times, and `dw` is the gradient, 3 x w².
    assert run_tfs(f'import "{SAMPLES.as_posix()}/loop_gradient.pb"\nrun "dw:0" feed "x:0"=5, "w:0"=2') == "60.0\n"


def test_tensorflows_tensor_arrays_weighted_loss_and_split_embedding_run(run_tfs):
    # From TensorFlow 1.13.1 too: y is a `scan` that multiplies, and the other nodes are built on x and y.
    run_tfs(f'import "{SAMPLES.as_posix()}/scan.pb.gz"')
    values = run_tfs('run "y:0", "dx:0", "loss:0", "rows:0" feed "x:0"=[2, 3, 4], "w:0"=[1, 0, 1]')
    assert values == "[ 2.  6. 24.]\n[16. 10.  6.]\n200.0\n[24.  2.  6.]\n"


def test_a_second_import_keeps_its_own_variables_and_loops(run_tfs, stderr):
    run_tfs(f'{MODEL}export "m.pb"\nimport "m.pb" name="copy"')
    assert not stderr.getvalue()
    fetches = '"count/Exit:0", "copy/count/Exit:0", "count/Exit_1:0"'
    assert run_tfs(f'import "m.pb"\ninit\nrun {fetches}') == "3\n3\n3\n"
    assert "renamed-on-import" in stderr.getvalue()
    assert run_tfs('save "all.npz"\nlen(load("all.npz"))\nconst 1 name="x"').startswith('15\nTensor("x_2:0"')


@pytest.mark.parametrize(
    ("nodes", "reason"),
    [
        ([node("y", "Neg", "gone", T=FLOAT)], "'gone', which is not in the file"),
        ([TWO], "same name"),
        ([node("a", "Neg", "b", T=FLOAT), node("b", "Neg", "two", "^a", T=FLOAT)], "cycle"),
        ([node("y", "Neg", "two:1", T=FLOAT)], "output 1"),
        ([node("y", "Add", "two", T=FLOAT)], "1 inputs, where 2"),
        ([node("y", "Neg", "two", T="type: DT_INT32")], "float32, where int32"),
        ([node("y", "Neg", "two", T="i: 1")], "holds int"),
        ([node("y", "Placeholder")], "lacks the attr `dtype`"),
        ([node("y", "MatMul", "two", "two", T=FLOAT)], "MatMul"),
        ([node("y", "Assign", "two", "two", T=FLOAT)], "float32_ref"),
        ([node("my y", "NoOp")], "cannot name"),
        ([const("y", 'tensor_content: "abc"')], "3 bytes"),
        ([const("y", "", "dim { size: -1 }")], "unknown"),
    ],
)
def test_an_unsound_graph_adds_nothing_even_inside_try(run_tfs, error_of, nodes, reason):
    program = write(TWO, *nodes)
    error = error_of(program)
    assert (error.name, error.kind) == ("bad-file", "ValueError")
    assert reason in error.message
    after = run_tfs(f'try {{ {program} }} catch e {{ }}\nget_default_graph()\nconst 1 name="two"')
    assert after.startswith('<Graph with 0 operations>\nTensor("two:0"')


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"\x08\x01\x12\x03\x0a\x01x", "SavedModel"),
        (b"saved_model_schema_version: 1\nmeta_graphs { }", "SavedModel"),
        (b"\x89HDF\r\n\x1a\n\x00", "Keras"),
        (b"<!DOCTYPE html>", "web page"),
        (b"version https://git-lfs.example/spec/v1\n", "LFS"),
        (TWO.encode()[:-9], "cut off"),
        (b"\x0a\x40\x0a\x01x\x12\x04NoOp", "cut off"),
        (b"colour: 3", "no nodes"),
        (b"a { " * 50_000, "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_kind_of_file_is_named(error_of, data, reason):
    Path("m.pb").write_bytes(data)
    assert reason in error_of('import "m.pb"').message


def test_a_saved_models_folder_is_named(error_of):
    Path("model").mkdir()
    Path("model/saved_model.pb").touch()
    assert "SavedModel" in error_of('import "model"').message


@pytest.mark.parametrize("encode", [lambda text: text.encode("utf-16"), lambda text: gzip.compress(text.encode())])
def test_the_contents_decide_how_a_file_is_read(run_tfs, encode):
    Path("m.pb").write_bytes(encode(TWO))
    assert run_tfs('import "m.pb"\nrun "two:0"') == "2.0\n"


def test_a_long_chain_written_backwards_imports_without_recursion(graph):
    message = GraphDef()
    for index in range(5_000):
        message.node.add(name=f"n{index}", op="NoOp", input=[f"^n{index + 1}"] if index < 4_999 else [])
    import_graph_def(graph, message, "chain.pb")
    assert [each.name for each in protos.graph_def(graph).node] == [each.name for each in message.node][::-1]


def test_tensorflow_2s_diagonal_ops_run(run_tfs):
    def whole(name, value):
        return node(name, "Const", dtype="type: DT_INT32", value=f"tensor {{ dtype: DT_INT32 int_val: {value} }}")

    program = write(
        *(TWO, whole("k", 0), whole("any", -1), whole("three", 3), const("d", "float_val: 5", "dim { size: 2 }")),
        node("m", "MatrixDiagV3", "d", "k", "any", "three", "two", T=FLOAT),
        node("back", "MatrixDiagPartV3", "m", "k", "two", T=FLOAT),
    )
    assert run_tfs(program + 'run "m:0", "back:0"') == "[[5. 2. 2.]\n [2. 5. 2.]]\n[5. 5.]\n"


def test_a_node_that_cannot_run_still_needs_its_inputs(error_of):
    program = write(node("odd", "Identity", newer="i: 1"), node("chances", "Softmax", "odd", T=FLOAT))
    assert "0 inputs, where 1 belong" in error_of(program).message
