"""Updates to some rows of a variable. TensorFlow trains an embedding with them, so imported graphs hold them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.errors import InvalidArgumentError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.cell import Cell
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import gathers
from tfsh.ops.core.scatter import scatter_add
from tfsh.ops.core.shape_rules import with_rank, with_rank_at_least
from tfsh.ops.state import updates
from tfsh.ops.state.storage import UPDATE_ATTRS

_INDEX_ATTRS = {"Tindices": type_attr(dtypes.INDICES)}
_TABLE, _ROWS, _INDICES = [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]], [[0.5, -0.5], [0.25, 0.5]], [2, 0]


def _rows_shape(op: Operation, indices: Tensor, rows: Tensor) -> Shape:
    table = op.inputs[0]
    sizes = with_rank_at_least(op, table, 1)
    if sizes is not None and indices.shape.dims is not None:
        wanted = Shape(indices.shape.dims + sizes[1:])
        if not rows.shape.fits(wanted):
            raise TfshValueError(
                "shape-mismatch",
                f"{op.type} needs one row of {table.label} for each index, so {wanted.text}, not {rows.shape.text}",
                help=f"give {rows.label} the shape {wanted.text}",
            ).about(rows, f"is {rows.type_text}")
    return table.shape


def _check_indices(xp: Namespace, table: Cell, indices: Array) -> int:
    if not table.value.ndim:
        message = f"{table.op.label} is one number, so it has no rows to update"
        raise InvalidArgumentError("wrong-rank", message, help="use assign_add or assign_sub")
    count = len(table.value)
    gathers.check_indices(xp, indices, count, f"{table.op.label} has {count} rows")
    return count


def _spread(xp: Namespace, table: Cell, indices: Array, rows: Array) -> Array:
    """The rows at their places in zeros of the table's shape."""
    flat = xp.reshape(indices, -1)
    count, row_shape = _check_indices(xp, table, flat), table.value.shape[1:]
    each = xp.broadcast_to(rows, (*indices.shape, *row_shape)).reshape(flat.size, *row_shape)
    return scatter_add(xp, count, flat, each)


def _scatter_add(xp: Namespace, ref: Cell, indices: Array, rows: Array) -> Cell:
    ref.value = ref.value + _spread(xp, ref, indices, rows)
    return ref


def _scatter_sub(xp: Namespace, ref: Cell, indices: Array, rows: Array) -> Cell:
    ref.value = ref.value - _spread(xp, ref, indices, rows)
    return ref


def _scatter_op(name: str, summary: str, kernel: Callable[..., Cell]) -> OpDef:
    return OpDef(
        name,
        "ref: ref T, indices: Tindices, updates: T -> output_ref: ref T",
        UPDATE_ATTRS | _INDEX_ATTRS,
        summary=summary,
        shape=lambda op: op.inputs[0].shape if op.inputs[2].shape.ndims == 0 else _rows_shape(op, *op.inputs[1:]),
        kernel=kernel,
        gradient=NO_GRADIENT,
        stateful=True,
        sample=((_TABLE, _INDICES, _ROWS), {}),
    )


SCATTER_ADD = _scatter_op("ScatterAdd", "Adds to the listed rows of a variable.", _scatter_add)
SCATTER_SUB = _scatter_op("ScatterSub", "Subtracts from the listed rows of a variable.", _scatter_sub)


def _sample_inputs(dense: OpDef) -> list[Any]:
    values: list[Any] = []
    for argument in dense.inputs:
        if argument.name == "grad":
            values += [_ROWS, _INDICES]
        elif argument.name == "mg":  # The mean's square must stay below the mean square.
            values.append([[0.0, 0.0]] * len(_TABLE))
        else:
            values.append(_TABLE if argument.is_ref else 0.5)
    return values


def _for_rows(dense: OpDef, attrs: dict[str, Attr]) -> OpDef:
    """The op type that makes the update of `dense` in the listed rows alone. Its indices follow its gradient."""
    names = [argument.name for argument in dense.inputs]
    tables, at = sum(argument.is_ref for argument in dense.inputs), names.index("grad")

    def shape(op: Operation) -> Shape:
        with_rank(op, op.inputs[at + 1], 1)
        return _rows_shape(op, op.inputs[at + 1], op.inputs[at])

    def kernel(xp: Namespace, *inputs: Any, op: Operation) -> Cell:
        cells, grad, indices = inputs[:tables], inputs[at], inputs[at + 1]
        _check_indices(xp, cells[0], indices)
        update = dense.computation(xp, op, {})
        # A row that is listed twice is updated twice, the second time from the result of the first.
        repeats = len(xp.unique(indices)) < len(indices)
        for part in [slice(n, n + 1) for n in range(len(indices))] if repeats else [slice(None)]:
            rows = [Cell(cell.op, cell.value[indices[part]]) for cell in cells]
            update(*rows, *inputs[tables:at], grad[part], *inputs[at + 2 :])
            for row, cell in zip(rows, cells, strict=True):
                cell.writable(xp)[indices[part]] = row.value
        return cells[0]

    inputs = [f"{each.name}: {'ref T' if each.is_ref else 'T'}" for each in dense.inputs]
    inputs.insert(at + 1, "indices: Tindices")
    summary = f"{dense.name}, for the listed rows alone."
    options = {"shape": shape, "host_only": True, "sample": (_sample_inputs(dense), {})}
    return updates.update_op(
        f"Sparse{dense.name}", ", ".join(inputs[1:]), summary, kernel, attrs | _INDEX_ATTRS, **options
    )


SPARSE_APPLY_MOMENTUM = _for_rows(updates.APPLY_MOMENTUM, updates.NESTEROV)
SPARSE_APPLY_ADAGRAD = _for_rows(updates.APPLY_ADAGRAD, updates.UPDATE_SLOTS)
SPARSE_APPLY_RMS_PROP = _for_rows(updates.APPLY_RMS_PROP, {})
SPARSE_APPLY_CENTERED_RMS_PROP = _for_rows(updates.APPLY_CENTERED_RMS_PROP, {})
