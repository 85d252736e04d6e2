"""A variable: a handle on four nodes, which are its initial value, its storage, its initializer and ``read``."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tfsh.errors import TfshValueError
from tfsh.graph.arguments import refuse_options
from tfsh.graph.dtypes import DType
from tfsh.graph.later import later
from tfsh.graph.operation import Operation
from tfsh.graph.shapes import Shape
from tfsh.graph.tensor import Tensor
from tfsh.graph.tensor_like import TensorLike

if TYPE_CHECKING:
    from tfsh.graph.graph import Graph


class Variable(TensorLike):
    """A value that a session keeps between runs. `var` is its short form.

    It has no value until its initializer has been run, as `init` does. Optimizers change it unless
    `trainable` is false.
    """

    __slots__ = ("alias", "initial_value", "initializer", "read", "ref", "superseded", "trainable")

    def __init__(
        self,
        initial_value: Any = None,
        trainable: bool | None = None,
        collections: Any = None,
        validate_shape: bool = True,
        caching_device: str | None = None,
        name: str | None = None,
        variable_def: None = None,
        dtype: Any = None,
        expected_shape: Any = None,
        import_scope: str | None = None,
        constraint: Callable[[Variable], Any] | None = None,
        use_resource: bool | None = None,
    ) -> None:
        refuse_options("Variable", variable_def=variable_def, use_resource=use_resource)
        later.build_variable(
            self, initial_value, trainable, collections, validate_shape, caching_device, name, dtype, constraint
        )

    def stand_for(
        self, ref: Tensor, read: Tensor, initial_value: Tensor | None, initializer: Operation | None, trainable: bool
    ) -> None:
        """Take these as its four nodes. An imported graph may lack the initial value and the initializer."""
        self.ref = ref
        self.read = read
        self.initial_value = initial_value
        self.initializer = initializer
        self.trainable = trainable
        self.alias = ""
        self.superseded = False
        for tensor in (ref, read):
            ref.graph.journal.set_item(ref.graph.variable_of, tensor, self)

    @property
    def op(self) -> Operation:
        return self.ref.op

    @property
    def name(self) -> str:
        return self.ref.name

    @property
    def graph(self) -> Graph:
        return self.ref.graph

    @property
    def device(self) -> str:
        return self.ref.device

    @property
    def dtype(self) -> DType:
        return self.ref.dtype

    @property
    def shape(self) -> Shape:
        return self.ref.shape

    @property
    def type_text(self) -> str:
        return self.ref.type_text

    @property
    def label(self) -> str:
        return self.ref.label

    def get_shape(self) -> Shape:
        return self.ref.shape

    def value(self) -> Tensor:
        return self.read

    def read_value(self) -> Tensor:
        """A new node that reads it, and so waits for the control dependencies around this call."""
        return later.identity(self.ref, name="read")

    def set_shape(self, shape: Any) -> None:
        self.ref.set_shape(shape)
        self.read.set_shape(shape)

    def load(self, value: Any, session: Any = None) -> None:
        """Give it a host value at once. No node is added: the value is fed to its initializer."""
        if self.initializer is None:
            message = f"{self.label} has no initializer, through which `load` would feed it"
            raise TfshValueError("not-supported", message, help="run its `assign` instead")
        later.run(self.initializer, {self.initializer.inputs[1]: value}, session)

    def initialized_value(self) -> Tensor:
        """Its value if it has one, and else its initial value. Use it to start another variable."""
        return later.initialized_value(self)

    def eval(self, session: Any = None) -> Any:
        """Its value, in the default session unless another is given."""
        return later.run(self, None, session)

    def assign(self, value: Any, use_locking: bool = False, name: str | None = None, read_value: bool = True) -> Any:
        """A node that stores `value` in the variable each time it is run."""
        update = later.assign(self, value, use_locking=use_locking, name=name)
        return update if read_value else update.op

    def assign_add(
        self, delta: Any, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        """A node that adds `delta` to the variable each time it is run."""
        update = later.assign_add(self, delta, use_locking=use_locking, name=name)
        return update if read_value else update.op

    def assign_sub(
        self, delta: Any, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        """A node that subtracts `delta` from the variable each time it is run."""
        update = later.assign_sub(self, delta, use_locking=use_locking, name=name)
        return update if read_value else update.op

    def __repr__(self) -> str:
        return f"<tf.Variable '{self.name}' shape={self.shape} dtype={self.dtype.name}>"
