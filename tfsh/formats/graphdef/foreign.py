"""Stand-ins for op types that tfsh lacks, so that a graph that holds one still loads, draws and exports."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tfsh.formats.graphdef.nodes import FileNode
from tfsh.graph import dtypes
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Tensor
from tfsh.graph.opdef import OpDef
from tfsh.graph.shapes import UNKNOWN
from tfsh.ops.table import op_table

# A GraphDef does not state the dtypes of outputs. These attrs usually do, the likeliest first.
_OUTPUT_DTYPES = ("Tout", "dtypes", "component_types", "output_types", "out_type", "output_type", "DstT", "dtype", "T")


def stand_in(node: FileNode, inputs: Sequence[Tensor], used: Mapping[int, DType | None]) -> OpDef:
    """An op type with no kernel. `used` has the outputs that other nodes take, with the dtype if they state it."""
    stated = _stated_dtypes(node)
    count = max(len(stated), max(used, default=0) + 1)
    outputs = [used.get(index) or stated[min(index, len(stated) - 1)] for index in range(count)]
    taken = ", ".join(f"input_{index}: {tensor.dtype.base_dtype.name}" for index, tensor in enumerate(inputs))
    given = ", ".join(f"output_{index}: {dtype.name}" for index, dtype in enumerate(outputs))
    return OpDef(
        node.type,
        f"{taken} -> {given}",
        {},
        summary=f"tfsh has {node.type}, but not with {node.lack}." if node.lack else f"tfsh has no {node.type} op.",
        shape=lambda op: [UNKNOWN] * count,
        stateful=True,
        stands_for=op_table().get(node.type),
    )


def _stated_dtypes(node: FileNode) -> list[DType]:
    if node.type == "VarHandleOp" or node.type.endswith("QueueV2"):
        return [dtypes.resource]
    for key in _OUTPUT_DTYPES:
        value: Any = node.attrs.get(key)
        found = [each for each in (value if isinstance(value, tuple) else (value,)) if isinstance(each, DType)]
        if found:
            return found
    return [dtypes.variant]
