"""From a place in a Python program to its syntax tree."""

import ast

from tfsh.errors import Source
from tfsh.v1 import sites

PROGRAM = """a = f(1); b = g(
    2)
@wrap(3)
@wrap(4)
def h(x=k(5)):
    try: m(6)
    except E(7): n(8); o(9)
    else:
        return [p(y) for y in q()]
"""


def test_each_call_is_found_from_its_place():
    source = Source(PROGRAM)
    calls = [node for node in ast.walk(sites.tree_of(source)) if isinstance(node, ast.Call)]
    assert len(calls) == 11
    assert [sites.node_at(sites.span_of(source, call)) for call in calls] == calls


def test_a_place_in_a_long_program_is_found_in_a_few_steps(monkeypatch):
    source, span_of, steps = Source("if a:\n" + "    f(x)\n" * 500), sites.span_of, []
    call = sites.tree_of(source).body[0].body[250].value
    monkeypatch.setattr(sites, "span_of", lambda *given: steps.append(1) or span_of(*given))
    assert sites.node_at(span_of(source, call)) is call
    assert len(steps) < 10
