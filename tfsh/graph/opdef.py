"""What an op type is: its signature, shape rule, kernel, gradient and help, all in one `OpDef`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from tfsh.graph.dtypes import BY_ENUM, DType, resource, variant
from tfsh.graph.later import later
from tfsh.graph.shapes import Shape

if TYPE_CHECKING:
    from tfsh.graph.nodes import Operation

# A value during a run: an array of the device's library, or one of NumPy's scalars.
Array = Any
# An array library: numpy, cupy or jax.numpy.
Namespace = Any

ShapeRule = Callable[["Operation"], "Shape | Sequence[Shape]"]
Gradient = Callable[..., Any]

# What the planner does itself for an op, which therefore needs no kernel.
Role = Literal[
    "compute", "constant", "placeholder", "variable", "forward", "switch", "merge", "enter", "exit", "next", "loop_cond"
]

NO_GRADIENT: tuple[Gradient | None, ...] = ()
_DTYPES = {dtype.name: dtype for dtype in BY_ENUM.values()}


class Attr(NamedTuple):
    """An attribute of an op type. It is required if it has no default.

    `kind` is type, int, float, bool, string, shape, tensor, or one of these as ``list(int)``. A node
    holds them as DType, int, float, bool, str, Shape, Literal, and tuples.
    """

    kind: str
    default: Any = None
    allowed: tuple[Any, ...] = ()
    minimum: int | None = None


def type_attr(allowed: Sequence[DType] = (), default: DType | None = None) -> Attr:
    """An attribute that holds one of these dtypes, or any dtype if none is listed."""
    return Attr("type", default, tuple(allowed))


class Argument(NamedTuple):
    """An input or output in a signature: ``x: T``, ``axis: int32``, ``ref: ref T`` or ``values: N * T``."""

    name: str
    dtype: DType | None  # a fixed dtype, or else
    dtype_attr: str  # the attribute that holds it (or a list of them, one for each tensor)
    count_attr: str  # the attribute that holds the length, if this is a list of one dtype
    is_ref: bool

    @staticmethod
    def parse(text: str) -> Argument:
        name, *words = text.replace(":", " ").split()
        dtype = _DTYPES.get(words[-1])
        count = words[0] if "*" in words else ""
        return Argument(name, dtype, "" if dtype else words[-1], count, "ref" in words[:-1])


class OpDef:
    """One op type.

    signature
        ``"x: T, y: T -> z: T"``, with TensorFlow's names for inputs, outputs and attrs.
    shape
        ``shape(op)`` gives the static shape of each output from `op.inputs` and `op.attrs`, or raises
        a ValueError. Where static shapes left something open, a run applies the rule again to the
        real sizes and reports its error as an InvalidArgumentError, so a kernel need not check sizes.
    kernel
        ``kernel(xp, *inputs)`` computes the output, or a sequence of them, in exactly the node's dtype,
        and never changes an input. List inputs arrive flattened, and a ``ref`` input as its `Cell`.
        Keyword-only parameters receive the attr of that name, `op`, or `state` (a dict that lasts from
        run to run: as long as the session if the op is stateful, and else as long as the plan).
    bind
        In place of `kernel`: ``bind(xp, op)`` runs once in planning and returns ``compute(*inputs)``.
    gradient
        A tuple with ``rule(op, *dy)`` or None for each input, of which only the needed ones are
        called; or one such rule that returns a list for all inputs. `NO_GRADIENT` stops a gradient
        quietly. Leaving it out makes asking for one an error.
    derivative
        That gradient for a reader: a formula for each input, in the signature's names, where ``grad`` is the
        gradient that arrives. It may be a function of the attrs. `help` and `backprop` show it.
    example
        A tfsh program that runs a node of this type. The generic tests start from that node.
    sample
        ``(inputs, attrs)`` for those tests, for an op that only imported graphs hold.
    host_inputs
        The inputs that say how to compute (axes, sizes). They are NumPy values on every device.
    host_only
        The kernel needs NumPy itself, so the node stays on a CPU device.
    kernel_dtypes
        The values of T that can run, where TensorFlow builds more than it runs.
    elementwise
        Inputs broadcast, and array libraries refuse the same shapes as the shape rule.
    stateful
        The result depends on more than the inputs, or running it changes something.
    measures
        It reads only its inputs' sizes, and none of their numbers.
    may_pass_on
        For some shapes of its first input and values of its second, its kernel gives back the first itself.
    activation
        It is what a layer ends with, such as Relu.
    matrix_product
        It multiplies matrices, or stacks of them.
    slow_when_large
        One call of its kernel can take so long that Ctrl-C must not wait for it.
    stands_for
        On the stand-in for an imported node that cannot run: the type of that name, if tfsh has one.
    """

    def __init__(
        self,
        name: str,
        signature: str,
        attrs: Mapping[str, Attr],
        *,
        summary: str,
        shape: ShapeRule,
        kernel: Callable[..., Any] | None = None,
        bind: Callable[[Namespace, Operation], Callable[..., Any]] | None = None,
        gradient: tuple[Gradient | None, ...] | Gradient | None = None,
        derivative: tuple[str, ...] | Callable[[Mapping[str, Any]], tuple[str, ...]] = (),
        example: str = "",
        sample: tuple[Sequence[Any], Mapping[str, Any]] | None = None,
        host_inputs: tuple[str, ...] = (),
        host_only: bool = False,
        kernel_dtypes: tuple[DType, ...] = (),
        elementwise: bool = False,
        stateful: bool = False,
        measures: bool = False,
        may_pass_on: bool = False,
        activation: bool = False,
        matrix_product: bool = False,
        slow_when_large: bool = False,
        role: Role = "compute",
        stands_for: OpDef | None = None,
    ) -> None:
        self.name = name
        self.signature = signature
        self.attrs = attrs
        self.summary = summary
        self.shape = shape
        self.kernel = kernel
        self.bind = bind
        self.gradient = gradient
        self.derivative = derivative
        self.example = example
        self.sample = sample
        self.host_inputs = host_inputs
        self.host_only = host_only
        self.kernel_dtypes = kernel_dtypes
        self.elementwise = elementwise
        self.stateful = stateful
        self.measures = measures
        self.may_pass_on = may_pass_on
        self.activation = activation
        self.matrix_product = matrix_product
        self.slow_when_large = slow_when_large
        self.role = role
        self.stands_for = stands_for

    @functools.cached_property
    def inputs(self) -> tuple[Argument, ...]:
        return _arguments(self.signature.partition("->")[0])

    @functools.cached_property
    def outputs(self) -> tuple[Argument, ...]:
        return _arguments(self.signature.partition("->")[2])

    @functools.cached_property
    def defaults(self) -> dict[str, Any]:
        return {name: attr.default for name, attr in self.attrs.items() if attr.default is not None}

    @functools.cached_property
    def has_one_output(self) -> bool:
        """Whether its result is a tensor, rather than a list of any length."""
        return len(self.outputs) == 1 and not self.is_list(self.outputs[0])

    @functools.cached_property
    def plain_output(self) -> Argument | None:
        """Its output, if it has just one, and that is no variable."""
        return self.outputs[0] if self.has_one_output and not self.outputs[0].is_ref else None

    @functools.cached_property
    def plain_dtypes(self) -> frozenset[int]:
        """If it is like Neg or Add, with one or two inputs of dtype T and no other attr: the enums that T allows."""
        is_plain = {each[1:] for each in self.inputs} == {(None, "T", "", False)} and list(self.attrs) == ["T"]
        is_plain = is_plain and not self.is_list(self.inputs[0])
        allowed = self.attrs["T"].allowed if is_plain and len(self.inputs) <= 2 and self.plain_output else ()
        return frozenset(dtype.enum for dtype in allowed)

    @functools.cached_property
    def takes_ref(self) -> bool:
        """Whether it works on a variable itself, and not on its value."""
        return any(argument.is_ref for argument in self.inputs)

    @functools.cached_property
    def uses_handle(self) -> bool:
        """Whether it makes or uses something that lives on the host, such as a stack. Its kernel checks its inputs."""
        return any(argument.dtype in (resource, variant) for argument in (*self.inputs, *self.outputs))

    @functools.cached_property
    def is_foreign(self) -> bool:
        """Whether it only stands in for an imported node that tfsh cannot run, whose inputs may be anything."""
        return self.role == "compute" and self.kernel is None and self.bind is None

    @functools.cached_property
    def is_placeholder(self) -> bool:
        """Whether it is there to be fed, with or without a default."""
        return self.name in ("Placeholder", "PlaceholderWithDefault")

    def derivatives(self, attrs: Mapping[str, Any]) -> tuple[str, ...]:
        return self.derivative(attrs) if callable(self.derivative) else self.derivative

    def is_list(self, argument: Argument) -> bool:
        return bool(argument.count_attr) or (argument.dtype is None and self.attrs[argument.dtype_attr].kind != "type")

    def dtypes_of(self, argument: Argument, attrs: Mapping[str, Any]) -> list[DType]:
        """The dtype of each tensor that an argument stands for, in a node with these attrs."""
        dtype = argument.dtype or attrs[argument.dtype_attr]
        if not isinstance(dtype, DType):
            return list(dtype)
        return [dtype.ref if argument.is_ref else dtype] * (attrs[argument.count_attr] if argument.count_attr else 1)

    def output_dtypes(self, attrs: Mapping[str, Any]) -> list[DType]:
        return [dtype for argument in self.outputs for dtype in self.dtypes_of(argument, attrs)]

    def output_shapes(self, op: Operation) -> Sequence[Shape]:
        """What the shape rule gives for a node, as one shape for each output."""
        found = self.shape(op)
        return (found,) if isinstance(found, Shape) else found

    def input_arguments(self, attrs: Mapping[str, Any]) -> list[Argument]:
        """The argument that each input of a node with these attrs belongs to."""
        return [argument for argument in self.inputs for _ in self.dtypes_of(argument, attrs)]

    def computation(self, xp: Namespace, op: Operation, state: dict[str, Any]) -> Callable[..., Any]:
        """The node's kernel as a function of its inputs alone."""
        if self.bind is not None:
            return self.bind(xp, op)
        assert self.kernel is not None, f"{self.name} has no kernel"
        given = {**op.attrs, "op": op, "state": state}
        return functools.partial(self.kernel, xp, **{name: given[name] for name in self._kernel_keywords})

    @functools.cached_property
    def _kernel_keywords(self) -> tuple[str, ...]:
        code = self.kernel.__code__  # type: ignore[union-attr]
        return code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]

    def __repr__(self) -> str:
        return later.op_def_text(self)


def _arguments(text: str) -> tuple[Argument, ...]:
    return tuple(Argument.parse(part) for part in text.split(",") if part.strip())
