"""`get_variable` and `variable_scope`, by which two parts of a model share a variable through its name."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Callable, Iterator
from typing import Any

from tfsh.catalog import Constant, usual_path
from tfsh.errors import Span, TfshError, TfshTypeError, TfshValueError
from tfsh.graph.arguments import refuse_options
from tfsh.graph.calls import function
from tfsh.graph.current import current, default_graph
from tfsh.graph.dtypes import DType, as_dtype, float32
from tfsh.graph.naming import check_is_text
from tfsh.graph.nodes import Variable
from tfsh.graph.shapes import Shape, as_shape
from tfsh.graph.wording import shown
from tfsh.library import initializers
from tfsh.library.collections import REGULARIZATION_LOSSES
from tfsh.library.opened_scopes import OpenedScopes
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import colocate_with, control_dependencies, name_scope


class _ReuseMode(enum.Enum):
    AUTO_REUSE = 1


AUTO_REUSE = Constant("AUTO_REUSE", _ReuseMode.AUTO_REUSE)


class VariableScope:
    """A prefix for the names of variables, whether to reuse them, and defaults for new ones."""

    MEMBERS = ("name", "reuse", "original_name_scope", "initializer", "dtype", "reuse_variables")

    def __init__(self, name: str, reuse: Any, original_name_scope: str, defaults: dict[str, Any]) -> None:
        self.name = name
        self.reuse = reuse
        self.original_name_scope = original_name_scope
        self.defaults = defaults

    @property
    def initializer(self) -> Any:
        return self.defaults.get("initializer")

    @property
    def dtype(self) -> DType:
        return as_dtype(self.defaults.get("dtype", float32))

    def reuse_variables(self) -> None:
        """From here to the end of the scope, get_variable finds existing variables and makes none."""
        default_graph().journal.set_attribute(self, "reuse", True)
        default_graph().store(SharedVariables).reuse_site = current().site

    def full_name(self, name: str) -> str:
        return f"{self.name}/{name}" if self.name else name

    def __repr__(self) -> str:
        return f"<VariableScope {self.name!r} reuse={self.reuse}>"


class SharedVariables:
    """What one graph knows of `get_variable`: the variables by name, and the scopes opened so far."""

    def __init__(self) -> None:
        self.by_name: dict[str, Variable] = {}
        self.current = VariableScope("", False, "", {})
        self.opened = OpenedScopes()
        self.reuse_site: Span | None = None  # of the latest `reuse_variables()`


@function(
    "get_variable_scope",
    example='with variable_scope("model") { a = get_variable("w", [2])\n'
    '  get_variable_scope().reuse_variables()\n  get_variable("w") is a }',
)
def get_variable_scope() -> VariableScope:
    """The innermost variable scope."""
    return default_graph().store(SharedVariables).current


@function(
    "variable_scope",
    example='with variable_scope("model") { a = get_variable("w", [2]) }\n'
    'with variable_scope("model", reuse=true) { b = get_variable("w") }\nprint a.name, a is b',
)
def variable_scope(
    name_or_scope: str | VariableScope | None,
    default_name: str | None = None,
    values: Any = None,
    initializer: Any = None,
    regularizer: Callable[[Variable], Any] | None = None,
    caching_device: str | None = None,
    partitioner: None = None,
    custom_getter: None = None,
    reuse: Any = None,
    dtype: Any = None,
    use_resource: bool | None = None,
    constraint: Any = None,
    auxiliary_name_scope: bool = True,
) -> contextlib.AbstractContextManager[VariableScope]:
    """For `with`: get_variable puts ``name/`` before the names inside.

    With reuse=true it finds existing variables there, and with reuse=AUTO_REUSE it finds or makes
    them. Inner scopes inherit that, and the `initializer`.
    """
    refuse_options("variable_scope", partitioner=partitioner, custom_getter=custom_getter, use_resource=use_resource)
    if not isinstance(default_name if name_or_scope is None else name_or_scope, str | VariableScope):
        message = f"a variable scope is named by a string or an earlier scope, not {shown(name_or_scope)}"
        raise TfshTypeError("bad-argument", message, help='write `variable_scope("model")`')
    if reuse not in (None, False, True, _ReuseMode.AUTO_REUSE) or (reuse and name_or_scope is None):
        message = f"`reuse` cannot be {shown(reuse)}" + (" in a scope with no name" if name_or_scope is None else "")
        raise TfshValueError(
            "bad-argument", message, help='write `variable_scope("model", reuse=true)`, or `reuse=AUTO_REUSE`'
        )
    given = {"initializer": initializer, "regularizer": regularizer, "caching_device": caching_device}
    given |= {"dtype": dtype, "constraint": constraint}
    defaults = {key: value for key, value in given.items() if value is not None}
    return _opened(name_or_scope, default_name or "", reuse, defaults, auxiliary_name_scope)


@contextlib.contextmanager
def _opened(
    which: str | VariableScope | None, default_name: str, reuse: Any, given: dict[str, Any], names_nodes: bool
) -> Iterator[VariableScope]:
    graph = default_graph()
    shared = graph.store(SharedVariables)
    outer = shared.current
    word = which.name.rpartition("/")[2] if isinstance(which, VariableScope) else which or default_name
    with name_scope(word if word and names_nodes else graph.scopes.name) as prefix:
        if isinstance(which, VariableScope):
            scope = VariableScope(which.name, reuse or which.reuse, which.original_name_scope, which.defaults | given)
        else:
            name = (
                shared.opened.unused(graph.journal, outer.full_name(word)) if which is None else outer.full_name(which)
            )
            scope = VariableScope(name, reuse or outer.reuse, prefix, outer.defaults | given)
        with shared.opened.opening(graph.journal, scope.name, is_again=isinstance(which, VariableScope)):
            shared.current = scope
            try:
                yield scope
            finally:
                shared.current = outer


@function("get_variable", example='w = get_variable("w", [2, 3], initializer=ones_initializer())\ninit\nrun w')
def get_variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Callable[[Variable], Any] | None = None,
    trainable: bool | None = None,
    collections: Any = None,
    caching_device: str | None = None,
    partitioner: None = None,
    validate_shape: bool = True,
    use_resource: bool | None = None,
    custom_getter: None = None,
    constraint: Any = None,
) -> Variable:
    """A new variable of exactly this name, or the existing one where the variable scope says to reuse.

    The initializer is a recipe such as zeros_initializer(), or a value, which then gives the shape.
    By default floats start from glorot_uniform_initializer(), and others from zero.
    """
    graph = default_graph()
    refuse_options("get_variable", partitioner=partitioner, custom_getter=custom_getter, use_resource=use_resource)
    check_is_text(name)
    shared = graph.store(SharedVariables)
    scope = shared.current
    name = scope.full_name(name)
    # Name scopes do not count: the variable scope alone decides the name.
    with name_scope(None):
        if dtype is not None and initializer is not None and not callable(initializer):
            convert(convert(initializer), dtype=as_dtype(dtype))
        initializer = scope.initializer if initializer is None else initializer
        if shape is not None and initializer is not None and not callable(initializer):
            message = f"the initializer of {name!r} is a value, which has a shape of its own"
            raise TfshValueError(
                "bad-argument", message, help="leave out `shape`, or use `constant_initializer(value)`"
            )
        wanted = scope.dtype if dtype is None else as_dtype(dtype).base_dtype
        if name in shared.by_name:
            return _reused(shared.by_name[name], scope, as_shape(shape), wanted)
        if scope.reuse is True:
            raise _nothing_to_reuse(name, shared)
        start = _initial_value(name, as_shape(shape), wanted, initializer)
        made = Variable(
            start,
            trainable,
            collections,
            validate_shape,
            caching_device or scope.defaults.get("caching_device"),
            name,
            dtype=wanted if callable(start) else None,
            constraint=constraint or scope.defaults.get("constraint"),
        )
        graph.journal.set_item(shared.by_name, name, made)
        _regularize(made, name, regularizer or scope.defaults.get("regularizer"))
        return made


def _reused(found: Variable, scope: VariableScope, shape: Shape, dtype: DType) -> Variable:
    if not scope.reuse:
        raise TfshValueError(
            "variable-sharing",
            f"get_variable has made a variable named {found.op.name!r} already",
            help="to share it, give `reuse=true` or `reuse=AUTO_REUSE` to its variable_scope or its layer; "
            "for a new one, use another name or another variable_scope (a name_scope will not do)",
        ).about(found, "has that name")
    if not shape.fits(found.shape) or dtype is not found.dtype.base_dtype:
        raise TfshValueError(
            "variable-sharing",
            f"the shared variable {found.op.name!r} is {found.type_text}, and this asks for {dtype.short}{shape.text}",
            help=f"ask for the shape `{found.shape.text}` and `dtype={found.dtype.short}`, or use another name",
        ).about(found, f"is {found.type_text}")
    return found


def _nothing_to_reuse(name: str, shared: SharedVariables) -> TfshError:
    error = TfshValueError(
        "variable-sharing",
        f"this scope reuses variables, and get_variable has made none named {name.rstrip('/')!r}",
        help="make it outside the reusing scope first, or use `reuse=AUTO_REUSE`, which makes what is missing",
    )
    known = ", ".join(each.op.name for each in list(shared.by_name.values())[:8])
    return error.note(f"it has made {known}" if known else "a variable made with `var` cannot be found by name")


def _initial_value(name: str, shape: Shape, dtype: DType, initializer: Any) -> Any:
    """A value, or a function that builds one."""
    if initializer is None:
        initializer = (initializers.GlorotUniform if dtype.is_floating else initializers.Zeros)()
    if not callable(initializer):
        return initializer
    if (sizes := shape.sizes) is not None:
        return lambda: initializers.build_initial_value(initializer, list(sizes), dtype)
    if shape.dims is None and not isinstance(initializer, initializers.Initializer) and not usual_path(initializer):
        return initializer
    raise TfshValueError(
        "bad-shape",
        f"the new variable {name!r} needs every size of its shape, and has {shape.text}",
        help=f'write `get_variable("{name.rpartition("/")[2]}", [784, 10])`, or pass a value as the initializer',
    )


def _regularize(made: Variable, name: str, regularizer: Callable[[Variable], Any] | None) -> None:
    if regularizer is None:
        return
    with colocate_with(made), name_scope(f"{name}/Regularizer/"), control_dependencies(None):
        loss = regularizer(made)
    if loss is not None:
        default_graph().add_to_collection(REGULARIZATION_LOSSES.value, loss)
