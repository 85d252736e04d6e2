"""A slot: a variable in which an optimizer or a moving average remembers something about another node."""

from __future__ import annotations

from tfsh.graph.nodes import Tensor, Variable
from tfsh.library.initializers import ConstantInitializer
from tfsh.library.variable_scopes import get_variable, variable_scope
from tfsh.library.variables import initialized_value
from tfsh.ops.arrays import fills, shapes
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import colocate_with


def make_slot(owner: Variable | Tensor, name: str, start: float | Tensor) -> Variable:
    """It is named after its owner, and kept beside it. A number as `start` fills the owner's shape."""
    dtype, is_variable = owner.dtype.base_dtype, isinstance(owner, Variable)
    with (
        colocate_with(owner if is_variable else None, not is_variable),
        variable_scope(None, f"{owner.op.name}/{name}"),
    ):
        if not isinstance(start, Tensor):
            if owner.shape.sizes is not None:
                return get_variable("", owner.shape, dtype, ConstantInitializer(start), trainable=False)
            like = initialized_value(owner) if isinstance(owner, Variable) else owner
            start = fills.fill(shapes.shape(like), convert(start, dtype=dtype))
        return get_variable("", initializer=start, trainable=False, validate_shape=start.shape.sizes is not None)
