"""The public TensorFlow function that builds each op type, where one does so in both 1.13 and today's release."""

from __future__ import annotations

import re
from typing import NamedTuple

from tfsh.formats.python import spelling
from tfsh.graph.nodes import Operation
from tfsh.ops.arrays import (
    arranging,
    fills,
    gathers,
    indexing,
    joins,
    padding,
    ranges,
    search,
    shapes,
    splits,
    strided,
    strings,
)
from tfsh.ops.core import casts, packing, plumbing, sources
from tfsh.ops.linalg import diagonals, factorizations, linear_algebra
from tfsh.ops.math import arithmetic, logic, matrices, numerics, reductions, scans, segments, unary
from tfsh.ops.nn import activations, biases, convolution, cross_entropy, pooling, softmax
from tfsh.ops.reporting import printing
from tfsh.ops.state import storage


class PublicFunction(NamedTuple):
    path: str
    keywords: str = ""  # the attrs that it takes, as `attr` or `attr:keyword`
    order: tuple[str, ...] = ()  # its arguments, if they are not just the op's inputs in order


def _snake(op_type: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", op_type).lower()


# These are the op's own name in small letters.
_IN_TF = (
    arithmetic.ADD, arithmetic.POW, unary.ABS, unary.SIGN, unary.SQUARE, unary.SQRT, unary.RSQRT, unary.RECIPROCAL,
    unary.EXP, unary.LOG, unary.LOG1P, unary.SIN, unary.COS, unary.TAN, unary.TANH, unary.SIGMOID, unary.FLOOR,
    unary.CEIL, arithmetic.MAXIMUM, arithmetic.MINIMUM, arithmetic.SQUARED_DIFFERENCE, arithmetic.ADD_N, logic.EQUAL,
    logic.NOT_EQUAL, logic.LESS, logic.LESS_EQUAL, logic.GREATER, logic.GREATER_EQUAL, logic.LOGICAL_AND,
    logic.LOGICAL_OR, logic.LOGICAL_NOT, numerics.IS_NAN, numerics.IS_INF, numerics.IS_FINITE, segments.SEGMENT_SUM,
    arranging.TRANSPOSE, linear_algebra.MATRIX_DETERMINANT, factorizations.CHOLESKY, diagonals.DIAG, shapes.RESHAPE,
    shapes.EXPAND_DIMS, indexing.SLICE, arranging.TILE, padding.PAD, gathers.GATHER_ND, plumbing.IDENTITY,
    plumbing.STOP_GRADIENT, fills.FILL, ranges.RANGE, plumbing.NO_OP,
)  # fmt: skip
_IN_NN = (
    activations.RELU, activations.RELU6, activations.ELU, activations.SOFTPLUS, activations.SOFTSIGN, softmax.SOFTMAX,
    softmax.LOG_SOFTMAX, biases.BIAS_ADD, cross_entropy.L2_LOSS,
)  # fmt: skip
_OTHER_NAMES = {
    arithmetic.SUB: "subtract",
    arithmetic.MUL: "multiply",
    arithmetic.REAL_DIV: "realdiv",
    arithmetic.FLOOR_MOD: "floormod",
    arithmetic.FLOOR_DIV: "floor_div",
    unary.NEG: "negative",
    logic.SELECT: "where",
    joins.CONCAT: "concat",
    arranging.REVERSE: "reverse",
}
_MASKS = "begin_mask end_mask ellipsis_mask new_axis_mask shrink_axis_mask"
_FUNCTIONS = {
    **{kind: PublicFunction(_snake(kind.name)) for kind in _IN_TF},
    **{kind: PublicFunction(f"nn.{_snake(kind.name)}") for kind in _IN_NN},
    **{kind: PublicFunction(path) for kind, path in _OTHER_NAMES.items()},
    **{
        kind: PublicFunction(f"reduce_{kind.name.lower()}", "keep_dims:keepdims")
        for kind in (
            reductions.SUM,
            reductions.PROD,
            reductions.MEAN,
            reductions.MAX,
            reductions.MIN,
            reductions.ALL,
            reductions.ANY,
        )
    },
    scans.ARG_MAX: PublicFunction("argmax", "output_type"),
    scans.ARG_MIN: PublicFunction("argmin", "output_type"),
    storage.ASSIGN: PublicFunction("assign", "validate_shape use_locking"),
    storage.ASSIGN_ADD: PublicFunction("assign_add", "use_locking"),
    storage.ASSIGN_SUB: PublicFunction("assign_sub", "use_locking"),
    pooling.AVG_POOL: PublicFunction("nn.avg_pool", "ksize strides padding"),
    casts.CAST: PublicFunction("cast", "DstT:dtype"),
    numerics.CHECK_NUMERICS: PublicFunction("check_numerics", "message"),
    convolution.CONV2D: PublicFunction("nn.conv2d", "strides padding"),
    scans.CUMSUM: PublicFunction("cumsum", "exclusive reverse"),
    gathers.GATHER: PublicFunction("gather", order=("{0}", "{1}", "axis={2}")),
    activations.LEAKY_RELU: PublicFunction("nn.leaky_relu", "alpha"),
    matrices.MAT_MUL: PublicFunction("matmul", "transpose_a transpose_b"),
    linear_algebra.MATRIX_INVERSE: PublicFunction("matrix_inverse", "adjoint"),
    linear_algebra.MATRIX_SOLVE: PublicFunction("matrix_solve", "adjoint"),
    pooling.MAX_POOL: PublicFunction("nn.max_pool", "ksize strides padding"),
    ranges.ONE_HOT: PublicFunction("one_hot", "axis"),
    packing.PACK: PublicFunction("stack", "axis"),
    sources.PLACEHOLDER: PublicFunction("placeholder", "dtype shape"),
    plumbing.PLACEHOLDER_WITH_DEFAULT: PublicFunction("placeholder_with_default", "shape"),
    printing.PRINT: PublicFunction("Print", "message first_n summarize"),
    splits.SPLIT: PublicFunction("split", "num_split:num_or_size_splits", ("{1}", "axis={0}")),
    shapes.SQUEEZE: PublicFunction("squeeze", "squeeze_dims:axis"),
    strided.STRIDED_SLICE: PublicFunction("strided_slice", _MASKS),
    strings.STRING_JOIN: PublicFunction("string_join", "separator"),
    search.TOP_K: PublicFunction("nn.top_k", "sorted"),
    search.UNIQUE: PublicFunction("unique", "out_idx"),
    packing.UNPACK: PublicFunction("unstack", "num axis"),
}
# These give a constant where they can. It would not wait for a branch or a loop, as the node does.
_OUTSIDE_CONTROL_FLOW = {
    shapes.SHAPE: PublicFunction("shape", "out_type"),
    shapes.SIZE: PublicFunction("size", "out_type"),
    shapes.RANK: PublicFunction("rank"),
}


def public_function(op: Operation, graph_has_control_flow: bool) -> PublicFunction | None:
    """The function that builds this very node, if there is one."""
    found = _FUNCTIONS.get(op.kind) or (None if graph_has_control_flow else _OUTSIDE_CONTROL_FLOW.get(op.kind))
    if found is None or (op.kind is casts.CAST and op.attrs.get("SrcT") is op.attrs.get("DstT")):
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
