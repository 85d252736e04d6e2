"""The rule about a column that meets a row inside a loss, and so is compared with every example in place of its own."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from tfsh.advice.clues import is_inner, is_named_as_loss, mark
from tfsh.errors import Diagnostic, Replace, Span, suggest, warning
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.shapes import Shape
from tfsh.graph.walks import ancestors
from tfsh.ops.arrays.arranging import TRANSPOSE
from tfsh.ops.arrays.shapes import EXPAND_DIMS, RESHAPE, SQUEEZE
from tfsh.ops.arrays.strided import STRIDED_SLICE
from tfsh.ops.core.casts import CAST
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.plumbing import IDENTITY
from tfsh.ops.math.arithmetic import ADD, MAXIMUM, MINIMUM, MUL, POW, REAL_DIV, SQUARED_DIFFERENCE, SUB
from tfsh.ops.math.logic import EQUAL, NOT_EQUAL, SELECT
from tfsh.ops.math.reductions import MEAN, SUM
from tfsh.ops.math.unary import ABS, NEG, SQRT, SQUARE
from tfsh.ops.nn.activations import RELU, SOFTPLUS
from tfsh.ops.nn.cross_entropy import L2_LOSS

# The ops by which a loss or an accuracy sets predictions against labels.
COMPARING = {SUB: "minus", SQUARED_DIFFERENCE: "minus", MUL: "times", EQUAL: "against", NOT_EQUAL: "against"}
_TOTALS = frozenset((SUM, MEAN, L2_LOSS))
# What a loss does between the comparison and its total. A table that goes anywhere else is wanted as a table.
_ON_THE_WAY = _TOTALS | {
    *(SQUARE, ABS, POW, SQRT, NEG, CAST, IDENTITY, SELECT),
    *(ADD, SUB, MUL, REAL_DIV, MAXIMUM, MINIMUM, RELU, SOFTPLUS),
}


class Tables:
    """Follows each table that broadcasting makes, one node at a time, to see whether it ends in a loss."""

    def __init__(self, shape_of: Callable[[Tensor], Shape] = lambda tensor: tensor.shape) -> None:
        self._shape_of = shape_of
        self._origin: dict[Tensor, Operation] = {}
        self._judged: set[tuple[Span | None, Span | None]] = set()

    def accidental_broadcast(self, op: Operation, run: Span | None = None) -> Diagnostic | None:
        """Call it for each node, in the order of making."""
        origin = self._carried(op) if self._origin else None
        if origin is None and op.kind in COMPARING and self._makes_table(op):
            origin = op
        if origin is None:
            return None
        result = op.outputs[0]
        self._origin[result] = origin
        is_total = op.kind in _TOTALS and self._shape_of(result).num_elements() == 1
        if not (is_total or is_named_as_loss(result)) or (origin.site, op.site) in self._judged:
            return None
        self._judged.add((origin.site, op.site))
        return self._report(origin, result, run) if _sets_model_against_data(origin, result) else None

    def _makes_table(self, op: Operation) -> bool:
        a, b = (self._shape_of(tensor).dims for tensor in op.inputs)
        is_table = _column_and_row(a, b) or _column_and_row(b, a)
        if not is_table or op.is_gradient or any(is_inner(tensor, op) for tensor in op.inputs):
            return False
        return not _is_deliberate(*op.inputs)

    def _carried(self, op: Operation) -> Operation | None:
        origins = [self._origin[tensor] for tensor in op.inputs if tensor in self._origin]
        if not origins or op.kind not in _ON_THE_WAY or op.is_gradient:
            return None
        others = [self._shape_of(tensor).dims or () for tensor in op.inputs if tensor not in self._origin]
        meets_a_real_table = op.kind is not SELECT and any(len(dims) > 1 and 1 not in dims for dims in others)
        return None if meets_a_real_table else origins[0]

    def _report(self, op: Operation, loss: Tensor, run: Span | None) -> Diagnostic:
        a, b = op.inputs
        column, row = (a, b) if _column_and_row(self._shape_of(a).dims, self._shape_of(b).dims) else (b, a)
        tall, wide = self._shape_of(column), self._shape_of(row)
        size = tall.as_list()[0] or "n"
        fix = "expand_dims({}, 1)" if wide.ndims == 1 else "transpose({})"
        return warning(
            "accidental-broadcast",
            f"{self._shape_of(a).text} {COMPARING[op.kind]} {self._shape_of(b).text} makes a table, {size} by {size}, "
            "so each prediction meets every label, and not just its own",
            op.site,
            labels=[
                *mark(op, f"{column.label} is a column, and {row.label} is a row"),
                *(mark(loss, "the loss takes in the whole table") if loss.op is not op else ()),
                *mark(run, "with the shapes that this run fed"),
            ],
            help=f"give {row.label} the shape {tall.text}, where it is made or here: `{fix.format(spelling(row))}`",
            suggestion=suggest(Replace(row, fix), certain=run is None),
        )


def depends_on_feeds(ops: Iterable[Operation]) -> bool:
    """Whether static shapes leave it open that one of these nodes makes a table."""
    for op in ops:
        if op.kind in COMPARING:
            a, b = (tensor.shape for tensor in op.inputs)
            is_open = a.sizes is None or b.sizes is None
            if is_open and (_may_make_table(a, b) or _may_make_table(b, a)) and not op.is_gradient:
                return True
    return False


def _may_make_table(column: Shape, row: Shape) -> bool:
    is_row = row.fits(Shape([None])) or row.fits(Shape([1, None]))
    return column.fits(Shape([None, 1])) and is_row and row.num_elements() != 1


def _column_and_row(column: tuple[int | None, ...] | None, row: tuple[int | None, ...] | None) -> bool:
    if column is None or len(column) != 2 or column[1] != 1 or column[0] in (0, 1):
        return False
    return row in (column[:1], column[::-1])


def _is_deliberate(a: Tensor, b: Tensor) -> bool:
    """An operand has been turned or given an axis for this very purpose, or both are views of one tensor."""
    return _is_rearranged(a) or _is_rearranged(b) or _source(a) is _source(b)


def _is_rearranged(tensor: Tensor) -> bool:
    op = tensor.op
    if op.kind is STRIDED_SLICE:
        return bool(op.attrs["new_axis_mask"])
    return op.kind in (EXPAND_DIMS, TRANSPOSE) or (op.kind is RESHAPE and not tensor.alias)


def _source(tensor: Tensor) -> Tensor:
    while tensor.op.kind in (RESHAPE, SQUEEZE, STRIDED_SLICE, IDENTITY, CAST):
        tensor = tensor.op.inputs[0]
    return tensor


def _sets_model_against_data(op: Operation, total: Tensor) -> bool:
    learned = [any(each.op_def.role == "variable" for each in ancestors([tensor.op])) for tensor in op.inputs]
    if op.kind is MUL and (all(learned) or any(tensor.variable for tensor in op.inputs)):
        return False  # An outer product, or a layer with one input.
    return is_named_as_loss(total) or learned.count(True) == 1
