"""Gradients are named as on a blackboard."""

from tfsh.display.learning.names import gradient_name


def names_in(workspace):
    tensors = [tensor for op in workspace.context.graph.operations for tensor in op.outputs]
    return list(filter(None, map(gradient_name, tensors)))


def test_only_the_last_node_of_each_gradient_has_its_name(workspace):
    workspace.execute("w = var 3.0; p = w * 2; loss = square(p); slope = gradients(loss, w)[0]")
    assert names_in(workspace) == ["d loss / d loss", "d loss / d p", "d loss / d w"]
    assert gradient_name(workspace.names["slope"]) == "d loss / d w"


def test_each_use_of_a_tensor_passes_back_a_part(workspace):
    workspace.execute("w = var 3.0; loss = sin(w) + exp(w); gradients(loss, w)")
    assert names_in(workspace)[1:] == ["part of d loss / d w", "part of d loss / d w", "d loss / d w"]


def test_a_name_that_several_tensors_have_had_gives_way_to_their_nodes(workspace):
    workspace.execute("def f(x) { h = sin(x); return h }\nw = var 3.0; loss = exp(f(f(w))); gradients(loss, w)")
    assert names_in(workspace)[1:] == ["d loss / d Sin_1", "d loss / d Sin", "d loss / d w"]
