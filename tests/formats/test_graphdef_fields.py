"""Misspelt and newer fields in a `.pbtxt` file, and what a GraphDef leaves unsaid."""

import re
from pathlib import Path

import pytest
from google.protobuf import text_format
from hypothesis import given
from hypothesis import strategies as st

from tfsh.errors import TfshError
from tfsh.formats.graphdef.reader import read_graph_def
from tfsh.formats.graphdef.text import parse_text
from tfsh.graph.messages import GraphDef

CONST = """node { name: "c" op: "Const" %s attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } float_val: [1, 2] } } } }
"""
NEWER = "versions { producer: 2000 }\n"
LIBRARY = 'library { function { signature { name: "f" input_arg { name: "x" } } ret { key: "y" value: "x" } } }\n'


@given(st.data(), st.sampled_from(["", NEWER]))
def test_every_misspelt_field_is_refused(tmp_path, data, version):
    text = CONST % 'device: "/cpu:0"'
    field = data.draw(st.sampled_from(list(re.finditer(r"\b[a-z_]+(?=: | \{)", text))))
    at = data.draw(st.integers(field.start() + 1, field.end()))
    (tmp_path / "g.pbtxt").write_text(text[:at] + data.draw(st.sampled_from("sx_")) + text[at:] + version)
    with pytest.raises(TfshError):
        read_graph_def(tmp_path / "g.pbtxt")


def test_the_refusal_gives_the_line_and_the_right_spelling(error_of):
    Path("g.pbtxt").write_text((CONST % "").replace("float_val", "float_vals"))
    error = error_of('import "g.pbtxt"')
    assert ("line 2" in error.message, error.help) == (True, "did you mean `float_val`?")


@pytest.mark.parametrize(
    "text",
    [
        CONST % 'experimental_type { type_id: TFT_PRODUCT args { type_id: TFT_TENSOR } } # odd: { "\n',
        CONST % 'experimental_debug_info < original_node_names: "a: }" >' + LIBRARY + 'debug_info { files: "a" }',
        CONST % "provenance { anything: 1 }" + NEWER,
    ],
)
def test_a_newer_tensorflows_fields_are_skipped(run_tfs, text):
    Path("g.pbtxt").write_text(text)
    assert run_tfs('import "g.pbtxt"; run "c:0"') == "[1. 2.]\n"


def test_a_call_into_the_library_is_not_exported_without_it(run_tfs, error_of):
    call = 'node { name: "call" op: "PartitionedCall" attr { key: "f" value { func { name: "f" } } } }'
    Path("g.pbtxt").write_text(CONST % "" + call + LIBRARY)
    assert error_of('import "g.pbtxt"; export "g.pbtxt"').name == "not-supported"
    assert run_tfs('export "c.pb" freeze="c"; reset; import "c.pb"; run "c:0"') == "[1. 2.]\n"


def test_minimize_names_the_imported_variables_that_it_took(run_tfs, stderr):
    run_tfs('a = var 1.0 name="a"; b = var 1.0 name="b"; unused = var 1.0; multiply(a, b, name="y"); export "m.pb"')
    run_tfs('reset; import "m.pb"; y = get_default_graph().get_tensor_by_name("y:0")')
    run_tfs("chosen = sgd(0.1).minimize(y, var_list=trainable_variables())")
    assert not stderr.getvalue()
    run_tfs("guessed = sgd(0.1).minimize(y)")
    assert "this trains `a`, `b`\n" in stderr.getvalue()


@given(st.data())
def test_the_quick_way_through_text_agrees_with_protobufs_own(data):
    written = text_format.MessageToString(text_format.Parse(CONST % 'input: "a" input: "^b" device: "d"', GraphDef()))
    lines = (written * 2).splitlines(keepends=True)
    lines.insert(data.draw(st.integers(0, len(lines))), data.draw(st.sampled_from([*lines, "  # }\n", "  } node {\n"])))
    del lines[(at := data.draw(st.integers(0, len(lines)))) : at + data.draw(st.integers(0, 1))]
    try:
        expected = text_format.Merge("".join(lines), GraphDef())
    except text_format.ParseError:
        with pytest.raises((TfshError, text_format.ParseError)):
            parse_text("".join(lines), "g")
    else:
        assert parse_text("".join(lines), "g") == expected


def test_a_misspelt_field_in_tensorflows_own_layout_has_its_line():
    written = text_format.MessageToString(text_format.Parse(CONST % "", GraphDef()))
    with pytest.raises(TfshError, match=f"line {len(written.splitlines()) + 20}"):
        parse_text(written + written.replace("float_val", "float_vals"), "g")
