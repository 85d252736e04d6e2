"""The graph as data: names, the journal, shapes, device strings and walks."""

import pytest

from tfsh.errors import TfshError
from tfsh.graph.device_spec import DeviceSpec
from tfsh.graph.graph import Graph
from tfsh.graph.shapes import UNKNOWN, Shape
from tfsh.graph.walks import in_order, runs_as_made
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.sources import constant


def test_the_journal_takes_back_nodes_names_edges_and_collections(graph):
    a = constant(1)
    graph.journal.shared.take()
    b = identity(a, name="b")
    graph.add_to_collection("k", b)
    graph.finalize()
    graph.journal.shared.revert(graph.journal.shared.take())
    assert (graph.operations, a.consumers(), graph.get_collection("k")) == ([a.op], [], [])
    assert identity(a, name="b").name == "b:0"
    with pytest.raises(TfshError, match="no longer in the graph"):
        identity(b)


def test_a_control_edge_that_a_data_edge_implies_is_left_out(graph):
    first = constant(1)
    with graph.control_dependencies([first]):
        waits = constant(2)
        follows = identity(waits)
    assert (waits.op.control_inputs, follows.op.control_inputs) == ((first.op,), ())


@pytest.mark.parametrize(
    ("a", "b", "merged"),
    [([None, 3], [2, None], [2, 3]), (None, [2], [2]), ([2], [3], None), ([2], [2, 1], None)],
)
def test_shapes_merge(a, b, merged):
    assert Shape(a).merge(Shape(b)) == (merged and Shape(merged))


def test_shapes_print_as_tensorflows():
    assert [str(shape) for shape in (UNKNOWN, Shape([]), Shape([3]), Shape([None, 3]))] == [
        "<unknown>",
        "()",
        "(3,)",
        "(?, 3)",
    ]


@pytest.mark.parametrize(
    ("text", "full"),
    [("cpu:0", "/device:CPU:0"), ("CPU", "/device:CPU:*"), ("/job:a/task:1/gpu:2", "/job:a/task:1/device:GPU:2")],
)
def test_device_strings(text, full):
    assert str(DeviceSpec.parse(text)) == full


@pytest.mark.parametrize("text", ["cuda:0", "/tpu:0", "/cpu:x", "/cpu:0/gpu:0"])
def test_bad_device_strings(text):
    with pytest.raises(ValueError, match="not a device name"):
        DeviceSpec.parse(text)


def test_in_order_keeps_the_given_order_where_it_can_and_drops_cycles():
    before = {"a": "c", "b": "", "c": "", "d": "e", "e": "d"}
    assert in_order("abcde", before.get) == ["b", "c", "a"]


def test_changes_to_two_graphs_are_taken_back_in_order_and_no_further(graph):
    other, journal = Graph(), graph.journal.shared
    kept = constant(0, name="a")
    earlier = journal.take()
    for each in (graph, other, other, graph):
        with each.as_default():
            constant(1, name="a")
    journal.revert(journal.take())
    assert (graph.operations, graph.names.uses, other.operations, other.names.uses) == ([kept.op], {"a": 1}, [], {})
    assert constant(2, name="A").op.name == "A_1"
    journal.revert([*earlier, *journal.take()])
    assert (graph.operations, graph.names.uses) == ([], {})


def test_a_rewired_node_does_not_run_as_made(graph):
    a = identity(constant(1))
    b = constant(2)
    assert runs_as_made(graph.operations)
    assert not runs_as_made(graph.operations[::-1])
    a.op.control_inputs = (b.op,)
    assert not runs_as_made(graph.operations)
    a.op.control_inputs = ()
    a.op.replace_input(0, b)
    assert not runs_as_made(graph.operations)
