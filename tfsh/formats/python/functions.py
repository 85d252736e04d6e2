"""The public TensorFlow function that builds each op type, where one does so in both 1.13 and today's release."""

from __future__ import annotations

import re
from typing import NamedTuple

from tfsh.formats.python import spelling
from tfsh.graph.nodes import Operation


class PublicFunction(NamedTuple):
    path: str
    keywords: str = ""  # the attrs that it takes, as `attr` or `attr:keyword`
    order: tuple[str, ...] = ()  # its arguments, if they are not just the op's inputs in order


def _snake(op_type: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", op_type).lower()


# These are the op's own name in small letters.
_IN_TF = """Add Pow Abs Sign Square Sqrt Rsqrt Reciprocal Exp Log Log1p Sin Cos Tan Tanh Sigmoid Floor Ceil Maximum
    Minimum SquaredDifference AddN Equal NotEqual Less LessEqual Greater GreaterEqual LogicalAnd LogicalOr LogicalNot
    IsNan IsInf IsFinite UnsortedSegmentSum Transpose MatrixDeterminant Cholesky Diag Reshape ExpandDims Slice Tile
    Pad GatherNd Identity StopGradient Fill Range NoOp"""
_IN_NN = "Relu Relu6 Elu Softplus Softsign Softmax LogSoftmax BiasAdd L2Loss"
_OTHER_NAMES = {
    "Sub": "subtract",
    "Mul": "multiply",
    "RealDiv": "realdiv",
    "FloorMod": "floormod",
    "FloorDiv": "floor_div",
    "Neg": "negative",
    "Select": "where",
    "ConcatV2": "concat",
    "ReverseV2": "reverse",
}
_MASKS = "begin_mask end_mask ellipsis_mask new_axis_mask shrink_axis_mask"
_FUNCTIONS = {
    **{name: PublicFunction(_snake(name)) for name in _IN_TF.split()},
    **{name: PublicFunction(f"nn.{_snake(name)}") for name in _IN_NN.split()},
    **{name: PublicFunction(path) for name, path in _OTHER_NAMES.items()},
    **{
        name: PublicFunction(f"reduce_{name.lower()}", "keep_dims:keepdims")
        for name in ("Sum", "Prod", "Mean", "Max", "Min", "All", "Any")
    },
    "ArgMax": PublicFunction("argmax", "output_type"),
    "ArgMin": PublicFunction("argmin", "output_type"),
    "Assign": PublicFunction("assign", "validate_shape use_locking"),
    "AssignAdd": PublicFunction("assign_add", "use_locking"),
    "AssignSub": PublicFunction("assign_sub", "use_locking"),
    "AvgPool": PublicFunction("nn.avg_pool", "ksize strides padding"),
    "Cast": PublicFunction("cast", "DstT:dtype"),
    "CheckNumerics": PublicFunction("check_numerics", "message"),
    "Conv2D": PublicFunction("nn.conv2d", "strides padding"),
    "Cumsum": PublicFunction("cumsum", "exclusive reverse"),
    "GatherV2": PublicFunction("gather", order=("{0}", "{1}", "axis={2}")),
    "LeakyRelu": PublicFunction("nn.leaky_relu", "alpha"),
    "MatMul": PublicFunction("matmul", "transpose_a transpose_b"),
    "MatrixInverse": PublicFunction("matrix_inverse", "adjoint"),
    "MatrixSolve": PublicFunction("matrix_solve", "adjoint"),
    "MaxPool": PublicFunction("nn.max_pool", "ksize strides padding"),
    "OneHot": PublicFunction("one_hot", "axis"),
    "Pack": PublicFunction("stack", "axis"),
    "Placeholder": PublicFunction("placeholder", "dtype shape"),
    "PlaceholderWithDefault": PublicFunction("placeholder_with_default", "shape"),
    "Print": PublicFunction("Print", "message first_n summarize"),
    "Split": PublicFunction("split", "num_split:num_or_size_splits", ("{1}", "axis={0}")),
    "Squeeze": PublicFunction("squeeze", "squeeze_dims:axis"),
    "StridedSlice": PublicFunction("strided_slice", _MASKS),
    "StringJoin": PublicFunction("string_join", "separator"),
    "TopKV2": PublicFunction("nn.top_k", "sorted"),
    "Unique": PublicFunction("unique", "out_idx"),
    "Unpack": PublicFunction("unstack", "num axis"),
}
# These give a constant where they can. It would not wait for a branch or a loop, as the node does.
_OUTSIDE_CONTROL_FLOW = {
    "Shape": PublicFunction("shape", "out_type"),
    "Size": PublicFunction("size", "out_type"),
    "Rank": PublicFunction("rank"),
}


def public_function(op: Operation, graph_has_control_flow: bool) -> PublicFunction | None:
    """The function that builds this very node, if there is one."""
    found = _FUNCTIONS.get(op.type) or (None if graph_has_control_flow else _OUTSIDE_CONTROL_FLOW.get(op.type))
    if found is None or (op.type == "Cast" and op.attrs.get("SrcT") is op.attrs.get("DstT")):
        return None
    taken = {word.partition(":")[0] for word in found.keywords.split()}
    return found if taken.issuperset(stated_attrs(op)) else None


def stated_attrs(op: Operation) -> list[str]:
    """The attrs that neither the inputs nor a default supply."""
    op_def = op.op_def
    inferred = {key for argument in op_def.inputs for key in (argument.dtype_attr, argument.count_attr)}
    return [
        key
        for key, value in op.attrs.items()
        if key not in inferred and not key.startswith("_") and not _is_default(value, op_def.defaults.get(key))
    ]


def _is_default(value: object, default: object) -> bool:
    return default is not None and value == default


def arguments_of(function: PublicFunction, op: Operation, inputs: list[str]) -> list[str]:
    """`inputs` has the text of each of the node's inputs."""
    remaining, grouped = iter(inputs), []
    for argument in op.op_def.inputs:
        parts = ", ".join(next(remaining) for _ in op.op_def.dtypes_of(argument, op.attrs))
        grouped.append(f"[{parts}]" if op.op_def.is_list(argument) else parts)
    stated = stated_attrs(op)
    pairs = [(word.partition(":")[0], word.rpartition(":")[2]) for word in function.keywords.split()]
    return [
        *([pattern.format(*grouped) for pattern in function.order] or grouped),
        *(f"{keyword}={spelling.attr(op.attrs[key])}" for key, keyword in pairs if key in stated),
    ]
