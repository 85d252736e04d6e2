"""Updates to some rows of a variable. An embedding is trained with them, so a step costs the same for any table."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.errors import InvalidArgumentError, TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.cell import Cell
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.opdef import NO_GRADIENT, Array, Attr, Namespace, OpDef, type_attr
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import gathers
from tfsh.ops.core.building import build
from tfsh.ops.core.checking import any_outside, at_hand
from tfsh.ops.core.scatter import added_into, written_into
from tfsh.ops.core.shape_rules import with_rank, with_rank_at_least
from tfsh.ops.state import rarer_updates, updates
from tfsh.ops.state.storage import UPDATE_ATTRS, storage_of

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


def _check_indices(xp: Namespace, table: Cell, indices: Array) -> None:
    if not table.value.ndim:
        message = f"{table.op.label} is one number, so it has no rows to update"
        raise InvalidArgumentError("wrong-rank", message, help="use assign_add or assign_sub")
    count = len(table.value)
    if any_outside(xp, indices, count):  # Finding a label costs more than the update.
        gathers.check_indices(xp, indices, count, f"{table.op.label} has {count} rows")


def _listed(xp: Namespace, table: Cell, indices: Array, rows: Array) -> tuple[Array, Array]:
    """The indices as a vector, and one row for each."""
    _check_indices(xp, table, indices)
    row_shape = table.value.shape[1:]
    each = rows if rows.ndim else xp.broadcast_to(rows, (*indices.shape, *row_shape))
    return indices.reshape(-1), each.reshape(indices.size, *row_shape)


def _scatter_add(xp: Namespace, ref: Cell, indices: Array, rows: Array, negated: bool = False) -> Cell:
    indices, rows = _listed(xp, ref, indices, rows)
    ref.value = added_into(xp, xp.asarray(ref.writable(xp)), indices, rows, negated)
    return ref


def _scatter_update(xp: Namespace, ref: Cell, indices: Array, rows: Array) -> Cell:
    indices, rows = _listed(xp, ref, indices, rows)
    ref.value = written_into(xp.asarray(ref.writable(xp)), (indices,), rows)
    return ref


def _scatter_op(verb: str, summary: str, kernel: Callable[..., Cell], attrs: dict[str, Attr]) -> OpDef:
    return OpDef(
        f"Scatter{verb.title()}",
        "ref: ref T, indices: Tindices, updates: T -> output_ref: ref T",
        attrs | _INDEX_ATTRS,
        summary=summary,
        shape=lambda op: op.inputs[0].shape if op.inputs[2].shape.ndims == 0 else _rows_shape(op, *op.inputs[1:]),
        kernel=kernel,
        gradient=NO_GRADIENT,
        stateful=True,
        example=f"table = var {_TABLE}\ninit\nrun scatter_{verb}(table, {_INDICES}, {_ROWS})",
    )


SCATTER_ADD = _scatter_op("add", "Adds to the listed rows of a variable.", _scatter_add, UPDATE_ATTRS)
SCATTER_SUB = _scatter_op(
    "sub",
    "Subtracts from the listed rows of a variable.",
    lambda xp, ref, indices, rows: _scatter_add(xp, ref, indices, rows, negated=True),
    UPDATE_ATTRS,
)
SCATTER_UPDATE = _scatter_op(
    "update",
    "Stores values in the listed rows of a variable.",
    _scatter_update,
    {"T": type_attr(), "use_locking": Attr("bool", True)},
)


@function("scatter_update", example=SCATTER_UPDATE.example)
def scatter_update(ref: Any, indices: Any, updates: Any, use_locking: bool = True, name: str | None = None) -> Tensor:
    """A node that stores updates[i] in row indices[i] of the variable each time it is run, and gives the new value."""
    return build(SCATTER_UPDATE, storage_of(ref), indices, updates, use_locking=use_locking, name=name)


@function("scatter_add", example=SCATTER_ADD.example)
def scatter_add(ref: Any, indices: Any, updates: Any, use_locking: bool = False, name: str | None = None) -> Tensor:
    """A node that adds updates[i] to row indices[i] of the variable. A row that is listed twice gets both."""
    return build(SCATTER_ADD, storage_of(ref), indices, updates, use_locking=use_locking, name=name)


@function("scatter_sub", example=SCATTER_SUB.example)
def scatter_sub(ref: Any, indices: Any, updates: Any, use_locking: bool = False, name: str | None = None) -> Tensor:
    """A node that subtracts updates[i] from row indices[i] of the variable. A row that is listed twice loses both."""
    return build(SCATTER_SUB, storage_of(ref), indices, updates, use_locking=use_locking, name=name)


def _sample_inputs(dense: OpDef) -> list[Any]:
    values: list[Any] = []
    for argument in dense.inputs:
        if argument.name in ("grad", "delta"):
            values += [_ROWS, _INDICES]
        elif argument.name == "mg":  # The mean's square must stay below the mean square.
            values.append([[0.0, 0.0]] * len(_TABLE))
        elif argument.name == "lr_power":
            values.append(-0.5)
        else:
            values.append(_TABLE if argument.is_ref else 0.5)
    return values


def _for_rows(dense: OpDef) -> OpDef:
    """The op type that makes the update of `dense` in the listed rows alone. Its indices follow its gradient."""
    names = [argument.name.replace("delta", "grad") for argument in dense.inputs]
    tables, at = sum(argument.is_ref for argument in dense.inputs), names.index("grad")

    def shape(op: Operation) -> Shape:
        with_rank(op, op.inputs[at + 1], 1)
        return _rows_shape(op, op.inputs[at + 1], op.inputs[at])

    def kernel(xp: Namespace, *inputs: Any, op: Operation) -> Cell:
        cells, grad, indices = inputs[:tables], inputs[at], inputs[at + 1]
        _check_indices(xp, cells[0], indices)
        update = dense.computation(xp, op, {})
        # A row that is listed twice is updated twice, the second time from the result of the first.
        library, listed = at_hand(xp, indices)
        repeats = len(library.unique(listed)) < len(indices)
        for part in [slice(n, n + 1) for n in range(len(indices))] if repeats else [slice(None)]:
            rows = [Cell(cell.op, cell.value[indices[part]]) for cell in cells]
            update(*rows, *inputs[tables:at], grad[part], *inputs[at + 2 :])
            for row, cell in zip(rows, cells, strict=True):
                cell.writable(xp)[indices[part]] = row.value
        return cells[0]

    inputs = [f"{name}: {'ref T' if index < tables else 'T'}" for index, name in enumerate(names)]
    inputs.insert(at + 1, "indices: Tindices")
    summary = f"{dense.name}, for the listed rows alone."
    options = {"shape": shape, "host_only": True, "sample": (_sample_inputs(dense), {})}
    return updates.update_op(
        f"Sparse{dense.name}", ", ".join(inputs[1:]), summary, kernel, {**dense.attrs} | _INDEX_ATTRS, **options
    )


FOR_ROWS = {
    dense: _for_rows(dense)
    for dense in (
        updates.APPLY_MOMENTUM,
        updates.APPLY_ADAGRAD,
        updates.APPLY_RMS_PROP,
        updates.APPLY_CENTERED_RMS_PROP,
        rarer_updates.APPLY_ADADELTA,
        rarer_updates.APPLY_PROXIMAL_DESCENT,
        rarer_updates.APPLY_PROXIMAL_ADAGRAD,
        rarer_updates.APPLY_FTRL,
        rarer_updates.APPLY_FTRL_V2,
    )
}
# The table of op types finds each one by a name of this module.
globals().update({each.name: each for each in FOR_ROWS.values()})
