"""A slot: a variable in which an optimizer or a moving average remembers something about another node."""

from __future__ import annotations

from tfsh.errors import TfshValueError
from tfsh.graph.nodes import Tensor, Variable
from tfsh.library.initializers import ConstantInitializer
from tfsh.library.variable_scopes import SharedVariables, get_variable, variable_scope
from tfsh.library.variables import initialized_value
from tfsh.ops.arrays import fills, shapes
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import colocate_with


def make_slot(owner: Variable | Tensor, name: str, start: float | Tensor) -> Variable:
    """It is named after its owner, and kept beside it. A number as `start` fills the owner's shape."""
    dtype, is_variable = owner.dtype.base_dtype, isinstance(owner, Variable)
    with (
        colocate_with(owner if is_variable else None, not is_variable),
        variable_scope(None, f"{owner.op.name}/{name}") as scope,
    ):
        shared = owner.graph.store(SharedVariables)
        if scope.reuse is True and scope.full_name("") not in shared.by_name:
            raise TfshValueError(
                "variable-sharing",
                f"reuse is on here, so the optimizer or average cannot make its own variable {scope.name!r}",
                help='share only inside a block, `with variable_scope("model", reuse=true) { ... }`, '
                "and build the optimizer outside it",
            ).at(shared.reuse_site, "this switched reuse on for the rest of its scope")
        if not isinstance(start, Tensor):
            if owner.shape.sizes is not None:
                return get_variable("", owner.shape, dtype, ConstantInitializer(start), trainable=False)
            like = initialized_value(owner) if isinstance(owner, Variable) else owner
            start = fills.fill(shapes.shape(like), convert(start, dtype=dtype))
        return get_variable("", initializer=start, trainable=False, validate_shape=start.shape.sizes is not None)
