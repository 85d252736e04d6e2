"""Add a node of any op type: convert its inputs, infer its attrs, and check both against its `OpDef`."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshError, TfshTypeError, TfshValueError
from tfsh.graph.current import default_graph
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.opdef import Argument, OpDef
from tfsh.ops.core import dtype_errors
from tfsh.ops.core.attrs import checked_attr
from tfsh.ops.core.conversion import convert


def build(op_def: OpDef, *inputs: Any, name: str | None = None, **attrs: Any) -> Any:
    """Add the node, and give its tensor, a list if it has several or a list of them, or else the operation.

    A host value among the inputs becomes a Const named after the argument, such as ``Sum/input``.
    An attr that is None gets its default.
    """
    if op_def.plain_dtypes and not attrs and name != "" and (dtype := _one_dtype(op_def, inputs)):
        graph = default_graph()
        if graph.scopes.flow is None:  # In a branch or a loop, a Switch or an Enter is named inside the node's scope.
            return graph.create_op(op_def, inputs, {"T": dtype}, name).outputs[0]
    op = build_op(op_def, inputs, name, attrs)
    if op_def.has_one_output:
        return op.outputs[0]
    return list(op.outputs) if op_def.outputs else op


def _one_dtype(op_def: OpDef, inputs: tuple[Any, ...]) -> DType | None:
    """Most nodes do arithmetic on tensors of one dtype that suits them, and there is nothing to convert or infer."""
    first, last = inputs[0], inputs[-1]
    if type(first) is Tensor is type(last) and first.dtype is last.dtype and len(inputs) == len(op_def.inputs):
        return first.dtype if first.dtype.enum in op_def.plain_dtypes else None
    return None


def build_like(op: Operation, op_def: OpDef, *inputs: Tensor) -> Tensor:
    """Add a node with the settings of `op`, such as its window, as a gradient does. Its dtypes follow its inputs."""
    return build(op_def, *inputs, **{key: op.attrs[key] for key, attr in op_def.attrs.items() if attr.kind != "type"})


def build_op(op_def: OpDef, inputs: tuple[Any, ...], name: str | None, given: dict[str, Any]) -> Operation:
    graph = default_graph()
    scopes, outer = graph.scopes, graph.scopes.name
    scopes.name = scope = graph.scope_name(op_def.name if name is None else name)
    try:
        attrs = _checked(op_def, given) if given else {}
        tensors: list[Tensor] = []
        variables: list[Tensor] = []
        for argument, value in zip(op_def.inputs, inputs, strict=True):
            if op_def.is_list(argument):
                tensors += _list_input(op_def, argument, value, attrs)
            else:
                tensors.append(_input(op_def, argument, value, attrs, tensors))
                if argument.is_ref:
                    variables.append(tensors[-1])
        attrs = {**op_def.defaults, **attrs}
        if len(attrs) < len(op_def.attrs):
            missing = next(key for key in op_def.attrs if key not in attrs)
            message = f"{op_def.name} needs a value for `{missing}`"
            raise TfshTypeError("missing-argument", message, help=f"pass `{missing}=...`")
        if not variables:
            return graph.create_op(op_def, tensors, attrs, scope)
        with graph.colocate_with(variables[0]):
            scopes.colocation += tuple(tensor.op for tensor in variables[1:])
            return graph.create_op(op_def, tensors, attrs, scope)
    finally:
        scopes.name = outer


def _checked(op_def: OpDef, given: dict[str, Any]) -> dict[str, Any]:
    return {key: checked_attr(op_def, key, value) for key, value in given.items() if value is not None}


def _input(op_def: OpDef, argument: Argument, value: Any, attrs: dict[str, Any], earlier: list[Tensor]) -> Tensor:
    """Convert one input. The first input of a dtype attr fixes that attr for the rest."""
    key = argument.dtype_attr
    wanted = argument.dtype or attrs.get(key)
    if type(value) is not Tensor:
        value = _converted(op_def, argument, value, wanted)
    dtype = value.dtype.base_dtype
    if wanted is None:
        allowed = op_def.attrs[key].allowed
        if allowed and dtype not in allowed:
            raise dtype_errors.not_allowed(op_def, argument.name, value, allowed)
        attrs[key] = dtype
    elif dtype is not wanted:
        raise dtype_errors.mismatch(op_def, argument, value, wanted, earlier)
    if argument.is_ref and not value.dtype.is_ref:
        raise TfshTypeError(
            "not-a-variable",
            f"{op_def.name} works on a variable, and {value.label} is a plain tensor",
            help="only a variable keeps a value between runs; make one with `var`",
        ).about(value, "is not a variable")
    return value


def _converted(op_def: OpDef, argument: Argument, value: Any, wanted: DType | None) -> Tensor:
    if isinstance(value, Variable):
        return value.ref if argument.is_ref else value.read
    if isinstance(value, Tensor):
        return value
    preferred = None if wanted else op_def.attrs[argument.dtype_attr].default
    try:
        return convert(value, argument.name, wanted, preferred)
    except TfshError as error:
        if value is None:
            error.message = f"the input `{argument.name}` of {op_def.name} is `none`, which cannot become a tensor"
        raise


def _list_input(op_def: OpDef, argument: Argument, values: Any, attrs: dict[str, Any]) -> list[Tensor]:
    if not isinstance(values, list | tuple):
        message = f"`{argument.name}` of {op_def.name} is a list of tensors"
        raise TfshTypeError("bad-argument", message, help="put the tensors in square brackets: [a, b]")
    key = argument.dtype_attr
    if not argument.count_attr:
        tensors = [convert(value, f"{argument.name}_{index}") for index, value in enumerate(values)]
        attrs[key] = tuple(tensor.dtype.base_dtype for tensor in tensors)
        return tensors
    stated = (value.dtype.base_dtype for value in values if isinstance(value, Tensor))
    wanted = argument.dtype or attrs.get(key) or next(stated, None)
    tensors = [
        value.ref
        if argument.is_ref and isinstance(value, Variable)
        else convert(value, f"{argument.name}_{index}", None, wanted or op_def.attrs[key].default)
        for index, value in enumerate(values)
    ]
    least = op_def.attrs[argument.count_attr].minimum or 0
    if len(tensors) < least or attrs.setdefault(argument.count_attr, len(tensors)) != len(tensors):
        needed = attrs.get(argument.count_attr, f"at least {least}")
        message = f"{op_def.name} needs {needed} tensors in `{argument.name}`, and got {len(tensors)}"
        raise TfshValueError("bad-argument", message, help="check how the list was made")
    if tensors:
        wanted = wanted or tensors[0].dtype.base_dtype
        if any(tensor.dtype.base_dtype is not wanted for tensor in tensors):
            raise dtype_errors.mixed_list(op_def, tensors, wanted)
        _input(op_def, argument, tensors[0], attrs, [])
    return tensors
