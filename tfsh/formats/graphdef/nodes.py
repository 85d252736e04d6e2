"""One node of a file: its attrs and edges, and how it fits the op types that tfsh has.

A node that contradicts its own op type raises ValueError, with the reason.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfsh.formats.attr_values import Message, kind_of, read_attr
from tfsh.graph import dtypes
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Tensor
from tfsh.graph.opdef import Attr, OpDef
from tfsh.graph.shapes import SCALAR, UNKNOWN
from tfsh.ops.input.files import WRITE_FILE
from tfsh.ops.table import op_table

# Other names, most of them older, of ops that compute the same.
_RENAMED = {
    "Variable": "VariableV2",
    "PlaceholderV2": "Placeholder",
    "Inv": "Reciprocal",
    "InvGrad": "ReciprocalGrad",
    **{f"Batch{name}": name for name in ("Cholesky", "MatrixDeterminant", "MatrixInverse", "MatrixSolve")},
    **{f"Batch{name}": name for name in ("MatrixBandPart", "MatrixDiag", "MatrixDiagPart", "MatrixSetDiag")},
    "BatchMatrixTriangularSolve": "MatrixTriangularSolve",
}
# Attrs newer than TensorFlow 1.13 that do not change a result, whatever they hold.
_HINTS = ("grad_a", "grad_b", "grad_x", "grad_y", "incompatible_shape_error")
# Up to this version of the format, a placeholder's shape of [] meant any shape.
_LAST_WITHOUT_SCALAR_PLACEHOLDERS = 21
_MOST_OUTPUTS = 100_000


class FileNode:
    """`op_def` is None if tfsh cannot run the node, and `lack` then says what is missing."""

    __slots__ = ("attrs", "controls", "device", "inputs", "lack", "name", "op_def", "type")

    def __init__(self, node: Message, producer: int) -> None:
        self.name: str = node.name
        self.type: str = _RENAMED.get(node.op, node.op)
        self.device: str = node.device
        self.inputs = [_edge(text) for text in node.input if not text.startswith("^")]
        self.controls = list(dict.fromkeys(text[1:] for text in node.input if text.startswith("^")))
        self.attrs = {key: read_attr(node.attr[key]) for key in sorted(node.attr)}
        self.op_def = op_table().get(self.type)
        self.lack = ""
        if self.op_def is WRITE_FILE:  # A file of nodes is data, and running it leaves the disk alone.
            self.op_def, self.lack = None, "an imported node"
        is_old = node.op == "Variable" or (node.op == "Placeholder" and producer <= _LAST_WITHOUT_SCALAR_PLACEHOLDERS)
        if is_old and self.attrs.get("shape") == SCALAR:
            self.attrs["shape"] = UNKNOWN
        if self.op_def is not None:
            self._check_count(self.op_def)
            self._fit_attrs(self.op_def)

    def _check_count(self, op_def: OpDef) -> None:
        """Even a node that tfsh cannot run keeps its type's name, and code that reads a graph goes by that."""
        count, least = len(self.inputs), sum(not op_def.is_list(argument) for argument in op_def.inputs)
        if count < least or count > least == len(op_def.inputs):
            raise ValueError(f"it has {count} inputs, where {least} belong")

    def _fit_attrs(self, op_def: OpDef) -> None:
        """Fill in defaults and drop idle newer attrs, or else give the node up and leave its attrs as they are."""
        fitted = {}
        for key, value in self.attrs.items():
            declared = op_def.attrs.get(key)
            if key.startswith("_") or (declared and _is_supported(key, declared, value)):
                fitted[key] = value
            elif declared or not self._is_idle(key, value):
                self.op_def, self.lack = None, f"{key}={getattr(value, 'name', value)!s:.40}".partition("\n")[0]
                if declared and declared.kind == "func":
                    self.lack = "a function from a file"
                return
        # A dtype that is left out is better taken from the inputs, once they are there.
        inferred = {argument.dtype_attr for argument in op_def.inputs}
        self.attrs = {key: value for key, value in op_def.defaults.items() if key not in inferred} | fitted

    def _is_idle(self, key: str, value: Any) -> bool:
        if isinstance(value, DType):
            return value is dtypes.int32 or key == "Tk"
        return key in _HINTS or (isinstance(value, int | str | tuple) and not value)

    def wanted_dtypes(self) -> list[DType]:
        """The dtype of each input, or nothing if the attrs do not tell."""
        if self.op_def is None:
            return []
        try:
            return [dtype for argument in self.op_def.inputs for dtype in self.op_def.dtypes_of(argument, self.attrs)]
        except KeyError:
            return []

    def check_inputs(self, op_def: OpDef, inputs: Sequence[Tensor]) -> None:
        """Complete the attrs from the inputs, and check that the two agree."""
        if not op_def.attrs.keys() <= self.attrs.keys():
            self._infer_attrs(op_def, inputs)
        wanted = self.wanted_dtypes()
        if len(wanted) != len(inputs):
            raise ValueError(f"it has {len(inputs)} inputs, where {len(wanted)} belong")
        for tensor, dtype in zip(inputs, wanted, strict=True):
            if dtype is not tensor.dtype and dtype is not tensor.dtype.base_dtype:
                raise ValueError(f"its input {tensor.name} is {tensor.dtype.name}, where {dtype.name} belongs")
        if op_def.role == "constant" and self.attrs["value"].dtype is not self.attrs["dtype"]:
            raise ValueError("its value is not of its dtype")

    def _infer_attrs(self, op_def: OpDef, inputs: Sequence[Tensor]) -> None:
        place = 0
        for argument in op_def.inputs:
            count = 1
            if argument.count_attr:
                count = self.attrs.setdefault(argument.count_attr, max(1, len(inputs) - len(op_def.inputs) + 1))
            elif op_def.is_list(argument):
                break
            if argument.dtype_attr and place < len(inputs):
                dtype = inputs[place].dtype.base_dtype
                if argument.dtype_attr not in self.attrs and _is_allowed(op_def.attrs[argument.dtype_attr], dtype):
                    self.attrs[argument.dtype_attr] = dtype
            place += count
        self.attrs = op_def.defaults | self.attrs
        for key in op_def.attrs:
            if key not in self.attrs:
                raise ValueError(f"it lacks the attr `{key}`")


def _edge(text: str) -> tuple[str, int]:
    name, colon, index = text.partition(":")
    if colon and not (index.isdecimal() and len(index) < 10 and int(index) < _MOST_OUTPUTS):
        raise ValueError(f"{text!r:.60} is not the name of a tensor")
    return name, int(index or 0)


def _is_supported(key: str, declared: Attr, value: Any) -> bool:
    is_list = declared.kind.startswith("list(")
    kind = f"list({kind_of(value)})" if isinstance(value, tuple) else kind_of(value)
    if kind == "":
        return False
    if kind != declared.kind and not (is_list and kind == "list()"):
        raise ValueError(f"its attr `{key}` holds {kind}, where {declared.kind} belongs")
    if declared.minimum is not None and (len(value) if is_list else value) < declared.minimum:
        raise ValueError(f"its attr `{key}` is below the least allowed, {declared.minimum}")
    if key in ("N", "num", "num_split", "num_partitions") and not 0 <= value <= _MOST_OUTPUTS:
        raise ValueError(f"its attr `{key}` is {value}, which cannot be a count of tensors")
    return all(_is_allowed(declared, item) for item in (value if is_list else (value,)))


def _is_allowed(declared: Attr, value: Any) -> bool:
    if isinstance(value, DType) and value.is_ref:
        raise ValueError(f"an attr holds {value.name}, which only a tensor can be")
    return not declared.allowed or any(
        value is each if isinstance(value, DType) else value == each for each in declared.allowed
    )
