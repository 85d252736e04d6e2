"""A variable's storage, and the ops that set it and ask about it."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfsh.errors import InvalidArgumentError, TfshAttributeError, TfshError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.alignment import aligned_copy
from tfsh.graph.calls import function
from tfsh.graph.cell import Cell
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.graph.wording import shown
from tfsh.ops.core.building import build
from tfsh.ops.core.shape_rules import scalar
from tfsh.ops.state.slice_updates import assign_part, is_part_of_variable

UPDATE_ATTRS = {"T": type_attr(dtypes.NUMBERS), "use_locking": Attr("bool", False)}

VARIABLE = OpDef(
    "VariableV2",
    "-> ref: ref dtype",
    {"shape": Attr("shape"), "dtype": type_attr(), "container": Attr("string", ""), "shared_name": Attr("string", "")},
    summary="Stands for a value that the session keeps from one run to the next.",
    shape=lambda op: op.attrs["shape"],
    gradient=NO_GRADIENT,
    role="variable",
    stateful=True,
    example="w = var [1.0, 2.0]\ninit\nrun w",
)


def _wrong_shape(kind: type[TfshError], op: Operation, held: Shape, given: Shape) -> TfshError:
    variable, value = op.inputs
    return (
        kind(
            "shape-mismatch",
            f"{variable.label} has the shape {held.text}, and {op.type} was given a value of shape {given.text}",
            help=f"a variable keeps its shape, and an update does not broadcast; give a value of shape {held.text}",
        )
        .about(variable, f"is {held.text}")
        .about(value, f"is {given.text}")
    )


def _updated_shape(op: Operation) -> Shape:
    held, given = (tensor.shape for tensor in op.inputs)
    if not op.attrs.get("validate_shape", True):
        return given
    merged = held.merge(given)
    if merged is None:
        raise _wrong_shape(TfshValueError, op, held, given)
    return merged


def _check_update(op: Operation, ref: Cell, value: Array) -> None:
    # Static shapes cannot vouch for this, since an Assign without validate_shape may have resized the variable.
    if ref.value.shape != value.shape:
        raise _wrong_shape(InvalidArgumentError, op, Shape(ref.value.shape), Shape(value.shape))


def _assign(xp: Namespace, ref: Cell, value: Array, *, op: Operation, validate_shape: bool) -> Cell:
    if validate_shape and ref.initialized:
        _check_update(op, ref, value)
    is_in_rows = type(value) is np.ndarray and value.flags.c_contiguous
    ref.value = aligned_copy(value, value.dtype) if is_in_rows else value.copy()
    return ref


ASSIGN = OpDef(
    "Assign",
    "ref: ref T, value: T -> output_ref: ref T",
    {"T": type_attr(), "validate_shape": Attr("bool", True), "use_locking": Attr("bool", True)},
    summary="Stores a value in a variable.",
    shape=_updated_shape,
    kernel=_assign,
    gradient=NO_GRADIENT,
    stateful=True,
    example="n = var 1\nchange = assign(n, 5)\ninit\nrun n\nrun change\nrun n",
)


@function("assign", example=ASSIGN.example)
def assign(
    ref: Any, value: Any, validate_shape: bool | None = None, use_locking: bool | None = None, name: str | None = None
) -> Tensor:
    """A node that stores `value` in the variable each time it is run, and gives the new value.

    `ref` may be a part of a variable, as in `v[0].assign(7)`.
    """
    if is_part_of_variable(ref):
        return assign_part(ref, value, name)
    return build(ASSIGN, storage_of(ref), value, validate_shape=validate_shape, use_locking=use_locking, name=name)


def _assign_add(xp: Namespace, ref: Cell, value: Array, *, op: Operation) -> Cell:
    _check_update(op, ref, value)
    ref.value = ref.value + value
    return ref


ASSIGN_ADD = OpDef(
    "AssignAdd",
    "ref: ref T, value: T -> output_ref: ref T",
    UPDATE_ATTRS,
    summary="Adds a value to a variable.",
    shape=_updated_shape,
    kernel=_assign_add,
    gradient=NO_GRADIENT,
    stateful=True,
    example="n = var 0\nbump = assign_add(n, 1)\ninit\nrun bump\nrun bump",
)


@function("assign_add", example=ASSIGN_ADD.example)
def assign_add(ref: Any, value: Any, use_locking: bool | None = None, name: str | None = None) -> Tensor:
    """A node that adds `value` to the variable each time it is run, and gives the new value."""
    return build(ASSIGN_ADD, storage_of(ref), value, use_locking=use_locking, name=name)


def _assign_sub(xp: Namespace, ref: Cell, value: Array, *, op: Operation) -> Cell:
    _check_update(op, ref, value)
    ref.value = ref.value - value
    return ref


ASSIGN_SUB = OpDef(
    "AssignSub",
    "ref: ref T, value: T -> output_ref: ref T",
    UPDATE_ATTRS,
    summary="Subtracts a value from a variable.",
    shape=_updated_shape,
    kernel=_assign_sub,
    gradient=NO_GRADIENT,
    stateful=True,
    example="n = var 10\ncount_down = assign_sub(n, 1)\ninit\nrun count_down\nrun count_down",
)


@function("assign_sub", example=ASSIGN_SUB.example)
def assign_sub(ref: Any, value: Any, use_locking: bool | None = None, name: str | None = None) -> Tensor:
    """A node that subtracts `value` from the variable each time it is run, and gives the new value."""
    return build(ASSIGN_SUB, storage_of(ref), value, use_locking=use_locking, name=name)


IS_VARIABLE_INITIALIZED = OpDef(
    "IsVariableInitialized",
    "ref: ref dtype -> is_initialized: bool",
    {"dtype": type_attr()},
    summary="Tells whether a variable has a value in this session.",
    shape=scalar,
    kernel=lambda xp, ref: xp.asarray(ref.initialized),
    gradient=NO_GRADIENT,
    stateful=True,
    example="w = var 1.0\nready = is_variable_initialized(w)\nrun ready\ninit\nrun ready",
)


@function("is_variable_initialized", example=IS_VARIABLE_INITIALIZED.example)
def is_variable_initialized(variable: Any) -> Tensor:
    """A node that gives true once the variable has a value in the session that runs it."""
    return build(IS_VARIABLE_INITIALIZED, storage_of(variable))


def storage_of(value: Any) -> Tensor:
    if isinstance(value, Variable):
        return value.ref
    if isinstance(value, Tensor) and value.dtype.is_ref:
        return value
    advice = "only a variable keeps a value between runs; make one with `var`"
    if not isinstance(value, Tensor):
        raise TfshAttributeError("not-a-variable", f"a variable is needed here, not {shown(value)}", help=advice)
    if any(tensor.variable for tensor in value.op.inputs):
        advice = "arithmetic on a variable gives a plain tensor; keep the variable itself under a name of its own"
    message = f"a variable is needed here, and {value.label} is a plain tensor"
    raise TfshAttributeError("not-a-variable", message, help=advice).about(value, "is not a variable")
