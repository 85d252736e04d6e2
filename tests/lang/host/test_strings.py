"""The methods of strings do as Python's do, and `format` reaches nothing that a program's own dots cannot."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfsh.errors import TfshError
from tfsh.lang.attributes import attribute_names
from tfsh.lang.host.templates import Template


@pytest.mark.parametrize(
    "expression",
    [
        "'{} {{}} {k:.3f} {!r:>{}}'.format(1, 'a', 6, k=2)",
        "'{1[0]} {0[a][1]} {text}'.format({'a': 'xy'}, [5], text=1)",
        "b'caf\\xc3\\xa9'.decode() + b'\\xe9'.decode('latin-1') + b'\\xff'.decode(errors='replace')",
        "[' A b '.strip().lower().replace(' ', '_').center(7, '*'), '7'.zfill(3), 'é'.encode()]",
        "['a\\nb'.splitlines(), 'a=b'.partition('='), 'aba'.count('a'), 'ab'.find('c'), '1'.isdigit()]",
    ],
)
def test_as_in_python(run_tfs, expression):
    assert run_tfs(f"print({expression})") == f"{eval(expression)}\n"


@settings(max_examples=300)
@given(st.lists(st.sampled_from(["{", "}", "{}", "{0}", "{k", "[0]", "[1]", ":", ">4", "!r", "1", "x", "{:"])))
def test_any_template_is_filled_as_python_fills_it_or_refused(pieces):
    text, values, named = "".join(pieces), ("ab", 3), {"k": ["z"]}
    try:
        want = text.format(*values, **named)
    except (ValueError, LookupError, TypeError):
        with pytest.raises((TfshError, TypeError)):
            Template(values, named, getattr).fill(text)
    else:
        assert Template(values, named, getattr).fill(text) == want


def test_fields_reach_the_listed_attributes(run_tfs):
    assert run_tfs("'{.op.name} {a.shape[0]}'.format(const 1, a=np.ones(3))") == "Const 3\n"


@pytest.mark.parametrize(
    "value", ["const 1", "(const 1).graph", "relu", "np", "np.ones(2)", "Session()", "lambda: 1", "'a'", "'a'.format"]
)
def test_fields_reach_no_other(workspace, error_of, value):
    workspace.execute(f"v = {value}")
    held = workspace.names["v"]
    hidden = sorted(set(dir(held)) - set(attribute_names(held)))
    assert "__class__" in hidden
    for name in hidden:
        assert error_of(f"'{{0.{name}}}'.format(v)").kind == "AttributeError", name
    for template in ("{0[0].__class__}", "{k.__class__}", "{0:{k.__class__}}", "{k.__class__!r}"):
        assert error_of(f"f = {template!r}.format; f([v], k=v)").kind == "AttributeError"


def test_a_field_calls_nothing_and_builds_nothing(workspace, error_of):
    assert error_of("t = const [1]; '{0.graph.__class__}'.format(t)").kind == "AttributeError"
    assert error_of("'{0[0]}'.format(t)").name == "needs-a-value"
    assert error_of("'{t}'.format_map({})").kind == "AttributeError"
    assert len(workspace.context.graph.operations) == 1
