"""Nodes as messages and text. The expected text is what TensorFlow 1.13.1 prints."""

import numpy as np
import pytest

from tfsh.formats import op_defs, protos
from tfsh.formats.attr_values import read_attr
from tfsh.ops.core.sources import constant
from tfsh.ops.table import op_table


@pytest.mark.parametrize(
    ("value", "shape", "text"),
    [
        (0.1, None, "float_val: 0.10000000149011612"),
        (123456789.0, None, "float_val: 123456792.0"),
        (-np.inf, None, "float_val: -inf"),
        (np.float64(0.1), None, "double_val: 0.1"),
        ([1, 2], [3], "int_val: 1 int_val: 2"),
        (np.ones(2, "i1"), None, r'tensor_content: "\001\001"'),
        (np.ones(2, "f2"), None, "half_val: 15360 half_val: 15360"),
        (np.uint64(2**64 - 1), None, "uint64_val: 18446744073709551615"),
        (np.complex64(1), None, "scomplex_val: 1.0 scomplex_val: 0.0"),
        ([True, True], None, "bool_val: true bool_val: true"),
        (["a", "é"], None, r'string_val: "a" string_val: "\303\251"'),
        ([], None, "tensor_shape { dim { } }"),
    ],
)
def test_a_constant_is_written_as_tensorflow_writes_it_and_read_back(graph, value, shape, text):
    op = constant(value, shape=shape).op
    message = protos.node_def(op).attr["value"]
    assert " ".join(protos.proto_text(message).split()).endswith(f"{text} }}")
    np.testing.assert_array_equal(read_attr(message).array, op.attrs["value"].array, strict=True)


def test_an_op_type_is_written_as_tensorflow_writes_it():
    assert " ".join(op_defs.op_def_text(op_table()["MergeSummary"]).split()) == (
        'name: "MergeSummary" input_arg { name: "inputs" type: DT_STRING number_attr: "N" } '
        'output_arg { name: "summary" type: DT_STRING } attr { name: "N" type: "int" has_minimum: true minimum: 1 }'
    )
    assert all(op_defs.op_def_text(op_def).startswith("name: ") for op_def in op_table().values())
