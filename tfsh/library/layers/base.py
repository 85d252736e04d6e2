"""What all layers share: a scope of their own, variables that the first call makes, and a second form as a function."""

from __future__ import annotations

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import Any, NamedTuple

from tfsh.errors import TfshTypeError
from tfsh.graph.arguments import check_call, signature_of
from tfsh.graph.calls import builds, function
from tfsh.graph.current import current, default_graph
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation, Tensor, Variable
from tfsh.library import initializers
from tfsh.library.collections import REGULARIZATION_LOSSES
from tfsh.library.control_flow import cond
from tfsh.library.layers.arguments import chosen
from tfsh.library.variable_scopes import SharedVariables, VariableScope, get_variable, variable_scope
from tfsh.ops.arrays import indexing, shapes
from tfsh.ops.core import casts
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.folding import static_value
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.math import unary
from tfsh.ops.nn import activations, softmax

# The defaults of biases and scales. None in their place means the default of get_variable, as in TensorFlow.
ZEROS, ONES = initializers.Zeros(), initializers.Ones()
IMAGES = "images = reshape(tf.range(16.0), [1, 4, 4, 1])\n"
SERIES = "series = reshape(tf.range(6.0), [1, 6, 1])\n"
_INITIALIZERS = {
    "zeros": initializers.Zeros,
    "ones": initializers.Ones,
    "glorot_uniform": initializers.GlorotUniform,
    "glorot_normal": initializers.GlorotNormal,
    "he_uniform": initializers.he_uniform,
    "he_normal": initializers.he_normal,
    "lecun_uniform": initializers.lecun_uniform,
    "lecun_normal": initializers.lecun_normal,
}


class WeightRecipe(NamedTuple):
    """How to make one of a layer's variables."""

    initializer: Any
    regularizer: Any = None
    constraint: Any = None


class Layer:
    """Its first call makes its variables, and every later call shares them."""

    MEMBERS: tuple[str, ...] = (
        "apply", "built", "losses", "non_trainable_variables", "non_trainable_weights", "scope_name", "trainable",
        "trainable_variables", "trainable_weights", "updates", "variables", "weights",
    )  # fmt: skip
    KIND = ""  # the name of its scope, unless it is given one

    def __init__(self, trainable: bool = True, name: str | None = None) -> None:
        self.trainable, self.name = trainable, name or self.KIND
        self.built = False
        self.scope: VariableScope | None = None
        self.reuse: Any = None
        self.other_names: dict[str, str] = {}  # what contrib.layers calls its variables
        self.collections: list[str] | None = None
        self.made: dict[str, Variable] = {}
        self.losses: list[Tensor] = []
        self.updates: list[Operation] = []

    @property
    def scope_name(self) -> str | None:
        return None if self.scope is None else self.scope.name

    @property
    def variables(self) -> list[Variable]:
        return list(self.made.values())

    @property
    def trainable_variables(self) -> list[Variable]:
        return [each for each in self.variables if self.trainable and each.trainable]

    @property
    def non_trainable_variables(self) -> list[Variable]:
        return [each for each in self.variables if not (self.trainable and each.trainable)]

    weights, trainable_weights, non_trainable_weights = variables, trainable_variables, non_trainable_variables

    @builds
    def __call__(self, inputs: Any, *values: Any, **options: Any) -> Tensor:
        journal = default_graph().journal
        is_fresh = self.scope is None and not self.reuse and self.name == self.KIND
        count = len(default_graph().operations)
        if self.scope is None:
            # A layer gets a fresh name, such as dense_1, unless it is to reuse the first of its kind.
            with variable_scope(self.name if self.reuse else None, self.name) as fresh:
                journal.set_attribute(self, "scope", fresh)
        assert self.scope is not None
        inside = variable_scope(self.scope, reuse=self.built or self.reuse, auxiliary_name_scope=False)
        with inside, name_scope(self.scope.original_name_scope):
            outputs = self._call(inputs, *values, **options)
        journal.set_attribute(self, "built", True)
        kernel = self.made.get("kernel")
        if is_fresh and self.scope.reuse and kernel and kernel.op.id >= count and isinstance(inputs, Tensor):
            current().events.unnamed_layer_made(inputs, kernel)
        return outputs

    apply = __call__

    def _call(self, inputs: Any) -> Tensor:
        raise NotImplementedError

    def _variable(
        self, name: str, sizes: list[int], dtype: DType, recipe: WeightRecipe, trainable: bool = True
    ) -> Variable:
        graph, (initializer, regularizer, constraint) = default_graph(), recipe
        if isinstance(initializer, str):
            initializer = chosen(f"{name}_initializer", initializer, _INITIALIZERS)()
        known = graph.store(SharedVariables).by_name
        count, own_name, trainable = len(known), self.other_names.get(name, name), trainable and self.trainable
        found = get_variable(
            own_name, sizes, dtype.base_dtype, initializer, None, trainable, self.collections, constraint=constraint
        )
        graph.journal.set_item(self.made, name, found)
        if regularizer is not None and len(known) > count:
            with name_scope(f"{name}/Regularizer"):
                self._add_loss(checked_callable(f"{name}_regularizer", regularizer, "l2_loss")(found))
        return found

    def _add_loss(self, penalty: Any) -> None:
        if penalty is not None:
            graph, penalty = default_graph(), convert(penalty)
            graph.journal.append(self.losses, penalty)
            graph.add_to_collection(REGULARIZATION_LOSSES.value, penalty)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} layer {self.scope_name or self.name!r}>"


class KernelLayer(Layer):
    """A layer with a kernel, a bias and an activation."""

    MEMBERS = (*Layer.MEMBERS, "kernel", "bias")
    activation: Any
    activity_regularizer: Any
    for_kernel: WeightRecipe
    for_bias: WeightRecipe | None

    @property
    def kernel(self) -> Variable | None:
        return self.made.get("kernel")

    @property
    def bias(self) -> Variable | None:
        return self.made.get("bias")

    def _kernel_and_bias(self, x: Tensor, sizes: list[int], units: int) -> tuple[Variable, Variable | None]:
        kernel = self._variable("kernel", sizes, x.dtype, self.for_kernel)
        return kernel, None if self.for_bias is None else self._variable("bias", [units], x.dtype, self.for_bias)

    def _activated(self, x: Tensor) -> Tensor:
        x = activated(x, self.activation)
        if self.activity_regularizer is not None:
            with name_scope("ActivityRegularizer"):
                penalty = convert(checked_callable("activity_regularizer", self.activity_regularizer, "l2_loss")(x))
                self._add_loss(penalty / casts.cast(batch_size(x), penalty.dtype))
        return x


def activated(x: Tensor, activation: Any, parameter: str = "activation") -> Tensor:
    if isinstance(activation, str):
        bends = (activations.relu, activations.elu, activations.selu, activations.softplus, activations.softsign)
        named = {each.__name__: each for each in bends} | {"sigmoid": unary.sigmoid, "tanh": unary.tanh}
        activation = chosen(parameter, activation, named | {"softmax": softmax.softmax, "linear": None})
    return x if activation is None else checked_callable(parameter, activation, "relu")(x)


def checked_callable(parameter: str, value: Any, sample: str) -> Callable[..., Any]:
    if not callable(value):
        message = f"`{parameter}` is a function for the layer to call, not its result"
        raise TfshTypeError("bad-argument", message, help=f"pass only its name: `{parameter}={sample}`")
    return value


def batch_size(x: Tensor) -> Tensor:
    return indexing.subscript(shapes.shape(x), 0)


def known_truth(training: Any) -> bool | None:
    """Whether a layer is training, or None if only a run can tell."""
    known = static_value(convert(training)) if isinstance(training, Tensor | Variable) else training
    return None if known is None and training is not None else bool(known)


def when(training: Any, if_so: Callable[[], Any], if_not: Callable[[], Any]) -> Any:
    """Choose now if that is possible, and else with a `cond`."""
    known = known_truth(training)
    return cond(training, if_so, if_not) if known is None else if_so() if known else if_not()


def applied_once(layer: Layer, name: Any, reuse: Any, inputs: Any, *values: Any) -> Tensor:
    """Call a new layer in the variable scope of exactly this name, so that `reuse` finds the same variables."""
    layer.reuse = reuse
    if name:
        with variable_scope(name) as layer.scope:
            pass
    return layer(inputs, *values)


def as_function(kind: type[Layer], path: str, example: str) -> Callable[..., Tensor]:
    """Offer ``layers.dense(x, 10)`` for ``layers.Dense(10)(x)``. It has the class's parameters and its help."""
    own = signature(kind).parameters
    first = Parameter("inputs", Parameter.POSITIONAL_OR_KEYWORD)
    last = [Parameter("reuse", Parameter.POSITIONAL_OR_KEYWORD, default=None)] if "trainable" in own else []
    wanted = Signature([first, *own.values(), *last])

    def call(*values: Any, **options: Any) -> Tensor:
        check_call(path, signature_of(call) or wanted, values, options)
        given = wanted.bind(*values, **options).arguments
        inputs, reuse = given.pop("inputs"), given.pop("reuse", None)
        return applied_once(kind(**given), given.get("name") if last else None, reuse, inputs)

    call.__name__, call.__signature__ = kind.KIND, wanted  # type: ignore[attr-defined]
    call.__doc__ = (kind.__doc__ or "").partition("\n\n")[0]
    return function(path, example=example)(call)
