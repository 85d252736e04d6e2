"""Variables: the four nodes that make one, and the operations that initialize them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from tfsh.errors import TfshAttributeError, TfshTypeError, TfshValueError
from tfsh.graph.calls import builds, function
from tfsh.graph.current import default_graph
from tfsh.graph.dtypes import DType, as_dtype
from tfsh.graph.graph import GLOBAL_VARIABLES, LOCAL_VARIABLES, TRAINABLE_VARIABLES
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.graph.shapes import UNKNOWN
from tfsh.graph.walks import ancestors
from tfsh.graph.wording import shown
from tfsh.library.control_flow import cond
from tfsh.library.initializers import Initializer
from tfsh.ops.control.branches import REF_SWITCH, SWITCH
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import group, identity
from tfsh.ops.core.scopes import colocate_with, control_dependencies, device, name_scope
from tfsh.ops.state.storage import VARIABLE, assign, is_variable_initialized


class Constraints(dict[Variable, Callable[[Variable], Any]]):
    """For each variable that has one, the function that an optimizer applies to it after an update."""


@builds
def build_variable(
    made: Variable,
    initial_value: Any,
    trainable: bool | None,
    collections: Any,
    validate_shape: bool,
    caching_device: str | None,
    name: str | None,
    dtype: Any,
    constraint: Callable[[Variable], Any] | None,
) -> None:
    """Add the four nodes of a new `Variable`."""
    _check_arguments(initial_value, collections, constraint)
    trainable = True if trainable is None else bool(trainable)
    wanted = None if dtype is None else as_dtype(dtype).base_dtype
    # A variable outlives any branch or loop in which it is made, and waits for nothing.
    with control_dependencies(None), name_scope(name, "Variable") as scope:
        start, ref = _start_and_storage(initial_value, wanted, validate_shape, scope)
        initializer = assign(ref, _safe_start(start, ref), validate_shape).op
        with colocate_with(ref) if caching_device is None else device(caching_device):
            made.stand_for(ref, identity(ref, "read"), start, initializer, trainable)
    graph = default_graph()
    keys = [GLOBAL_VARIABLES] if collections is None else collections
    for key in dict.fromkeys([*keys, TRAINABLE_VARIABLES] if trainable else keys):
        graph.add_to_collection(key, made)
    if constraint is not None:
        graph.journal.set_item(graph.store(Constraints), made, constraint)


def _check_arguments(initial_value: Any, collections: Any, constraint: Any) -> None:
    if initial_value is None:
        raise TfshValueError("missing-argument", "a variable needs an initial value", help="write `var zeros([3])`")
    if isinstance(initial_value, Initializer):
        message = "an initializer has no shape of its own, so it cannot be a variable's initial value"
        raise TfshTypeError("bad-argument", message, help='pass it to `get_variable("w", [2, 3], initializer=...)`')
    is_list = isinstance(collections, list | tuple) and all(isinstance(key, Hashable) for key in collections)
    if collections is not None and not is_list:
        message = f"`collections` is a list of keys, not {shown(collections)}"
        raise TfshValueError("bad-argument", message, help='write `collections=[GraphKeys.GLOBAL_VARIABLES, "mine"]`')
    if constraint is not None and not callable(constraint):
        message = "`constraint` is a function from the updated value to the value to keep"
        raise TfshValueError("bad-argument", message, help="write `constraint=lambda w: clip_by_value(w, -1, 1)`")


def _start_and_storage(
    initial_value: Any, dtype: DType | None, validate_shape: bool, scope: str
) -> tuple[Tensor, Tensor]:
    graph = default_graph()
    first = len(graph.operations)
    if callable(initial_value):
        with name_scope("Initializer"), device(None):
            start = convert(initial_value(), "initial_value", dtype)
    else:
        start = convert(initial_value, "initial_value", dtype)
    if start.op.flow is not None:
        raise TfshValueError(
            "inside-loop",
            f"the initial value {start.label} was made inside a cond or a while_loop, where `init` cannot reach it",
            help="make the variable outside, or give it a function: `var lambda: zeros([3])`",
        ).about(start, "runs only with its branch or loop")
    ref = build(VARIABLE, shape=start.shape if validate_shape else UNKNOWN, dtype=start.dtype, name=scope)
    if callable(initial_value):
        for op in graph.operations[first:]:
            op.attrs.setdefault("_class", (f"loc:@{ref.op.name}",))
    if validate_shape and start.shape.sizes is None:
        raise TfshValueError(
            "bad-shape",
            f"a variable's shape is fixed, and its initial value {start.label} has the shape {start.shape.text}",
            help="give every size; a variable holds weights, so none of its sizes depends on the batch",
        ).about(start, f"is {start.type_text}")
    return start, ref


def _safe_start(start: Tensor, ref: Tensor) -> Tensor:
    """The initial value, copied where it reads other variables so that it works before they are initialized."""
    needed = ancestors([start.op])
    roles = {op.op_def.role for op in needed}
    if "variable" not in roles or "next" in roles:
        return start
    safe: dict[Operation, Operation] = {}
    pending = [start.op]
    while pending:
        op = pending[-1]
        keeps_inputs = op.op_def is not REF_SWITCH and op.op_def.takes_ref
        if keeps_inputs:
            safe[op] = op
        elif waiting := [tensor.op for tensor in op.inputs if tensor.op not in safe]:
            pending.append(waiting[0])
            continue
        else:
            safe[op] = _safe_node(op, [safe[tensor.op].outputs[tensor.value_index] for tensor in op.inputs], ref)
        pending.pop()
    return safe[start.op].outputs[start.value_index]


def _safe_node(op: Operation, inputs: list[Tensor], ref: Tensor) -> Operation:
    if op.op_def.role == "variable":
        other = op.outputs[0].variable
        return op if other is None or other.initial_value is None else initialized_value(other).op
    if tuple(inputs) == op.inputs:
        return op
    op_def = SWITCH if op.op_def is REF_SWITCH else op.op_def
    return default_graph().create_op(op_def, inputs, dict(op.attrs), f"{op.name}_{ref.op.name}_0")


@builds
def initialized_value(variable: Variable) -> Tensor:
    """The variable's value if it has one, and else its initial value. Use it to start another variable."""
    if variable.initial_value is None:
        message = f"{variable.label} was imported without an initial value"
        raise TfshValueError(
            "uninitialized", message, help="give it a value with `restore` or assign, and use it as it is"
        )
    with control_dependencies(None):
        ready = is_variable_initialized(variable)
        return cond(ready, lambda: identity(variable.ref, "read"), lambda: variable.initial_value)


@function("global_variables", "all_variables", example="w = var 1.0\nsteps = var 0 trainable=false\nglobal_variables()")
def global_variables(scope: str | None = None) -> list[Variable]:
    """The graph's variables in the order of making, or those whose names start with `scope`."""
    return default_graph().get_collection(GLOBAL_VARIABLES, scope)


@function("trainable_variables", example="w = var 1.0\nsteps = var 0 trainable=false\ntrainable_variables()")
def trainable_variables(scope: str | None = None) -> list[Variable]:
    """The variables that an optimizer changes by default, or those whose names start with `scope`."""
    return default_graph().get_collection(TRAINABLE_VARIABLES, scope)


@function(
    "variables_initializer",
    "initializers.variables",
    "initialize_variables",
    example="a = var 1; b = var 2\nrun variables_initializer([a])\nrun a, is_variable_initialized(b)",
)
def variables_initializer(var_list: Any, name: str = "init") -> Operation:
    """One operation that gives each of these variables its initial value."""
    if not isinstance(var_list, list | tuple | None):
        message = "`var_list` is a list of variables"
        raise TfshTypeError("bad-argument", message, help="put them in square brackets: `variables_initializer([w])`")
    for each in var_list or ():
        if not isinstance(each, Variable):
            message = f"{shown(each)} is not a variable, so it has no initializer"
            raise TfshAttributeError("not-a-variable", message, help="list only what `var` or `get_variable` made")
    return group([each.initializer for each in var_list or () if each.initializer], name=name)


@function(
    "global_variables_initializer",
    "initializers.global_variables",
    "initialize_all_variables",
    example="w = var 3.0\nstart = global_variables_initializer()\nrun start\nrun w",
)
def global_variables_initializer() -> Operation:
    """One operation that initializes all the variables made so far. It does nothing until it is run."""
    return variables_initializer(global_variables())


_WITH_LOCAL = "seen = Variable(0, trainable=false, collections=[GraphKeys.LOCAL_VARIABLES])\n"


@function("local_variables", example=_WITH_LOCAL + "local_variables()")
def local_variables(scope: str | None = None) -> list[Variable]:
    """The variables that are no part of the model, such as the count of an input's epochs."""
    return default_graph().get_collection(LOCAL_VARIABLES, scope)


@function(
    "local_variables_initializer",
    "initializers.local_variables",
    "initialize_local_variables",
    example=_WITH_LOCAL + "run local_variables_initializer()\nrun seen",
)
def local_variables_initializer() -> Operation:
    """One operation that initializes the local variables, which `global_variables_initializer` leaves out."""
    return variables_initializer(local_variables())
