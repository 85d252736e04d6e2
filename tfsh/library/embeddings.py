"""Look up learned vectors, such as those of words, by number."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph import dtypes
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.graph.shapes import Shape
from tfsh.ops.arrays import gathers, indexing, joins, ranges, shapes, stitching
from tfsh.ops.core import casts
from tfsh.ops.core.building import build
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import colocate_with, name_scope
from tfsh.ops.core.sources import constant
from tfsh.ops.math import arithmetic, logic
from tfsh.ops.math.clipping import clip_by_norm


@function(
    "nn.embedding_lookup",
    example="table = const [[0.0, 0.1], [1.0, 1.1], [2.0, 2.1]]\nrun embedding_lookup(table, [2, 0, 2])",
)
def embedding_lookup(
    params: Any,
    ids: Any,
    partition_strategy: str = "mod",
    name: str | None = None,
    validate_indices: bool = True,
    max_norm: Any = None,
) -> Tensor:
    """Row i of the table `params` for each i in `ids`. With `max_norm`, a longer row is scaled down to that length.

    A list of tensors is one table kept in parts. With the strategy "mod" its rows were dealt out to
    the parts in turn, and with "div" each part holds a run of them. Ids are always checked.
    """
    parts = params if isinstance(params, list) else [params]
    if params is None or not parts:
        raise TfshValueError("bad-argument", "there is no table to look in", help="pass a matrix, one row for each id")
    with name_scope(name, "embedding_lookup") as scope:
        tables = [convert(part, f"params_{index}") for index, part in enumerate(parts)]
        ids = convert(ids, "ids")
        if len(tables) > 1:
            return _shortened(_from_parts(tables, ids, partition_strategy, scope), ids, max_norm)
        with colocate_with(tables[0]):
            rows = _shortened(gathers.gather(tables[0], ids, name=scope), ids, max_norm)
        return identity(rows)


def _from_parts(tables: list[Tensor], ids: Tensor, strategy: str, name: str) -> Tensor:
    """Send each id to the part that holds its row, and put the rows back in the order of the ids."""
    if strategy not in ("mod", "div"):
        raise TfshValueError("bad-argument", f"there is no partition strategy {strategy!r}", help='use "mod" or "div"')
    flat, count = shapes.reshape(ids, [-1]), len(tables)
    order = ranges.range_(shapes.size(flat))
    part, row = (flat % count, flat // count) if strategy == "mod" else _places_in_runs(tables, flat)
    part = casts.cast(part, dtypes.int32)
    wanted, places = (build(stitching.DYNAMIC_PARTITION, each, part, num_partitions=count) for each in (row, order))
    found = []
    for table, each in zip(tables, wanted, strict=True):
        with colocate_with(table):
            found.append(gathers.gather(table, each))
    rows = build(stitching.PARALLEL_DYNAMIC_STITCH, places, found, name=name)
    one_row = Shape(None if tables[0].shape.dims is None else tables[0].shape.dims[1:])
    sizes = indexing.subscript(shapes.shape(tables[0]), slice(1, None)) if one_row.sizes is None else one_row
    rows = shapes.reshape(rows, joins.concat([shapes.shape(ids), sizes], 0))
    if ids.shape.dims is not None and one_row.dims is not None:
        rows.set_shape([*ids.shape.dims, *one_row.dims])
    return rows


def _places_in_runs(tables: list[Tensor], ids: Tensor) -> tuple[Tensor, Tensor]:
    """Each id's part and row, where the first parts hold one more row than the rest if need be."""
    lengths = [table.shape.dims[0] if table.shape.dims else None for table in tables]
    if None in lengths:
        total = casts.cast(arithmetic.add_n([gathers.size_of_axis(table, 0) for table in tables]), ids.dtype)
    else:
        total = constant(sum(length or 0 for length in lengths), ids.dtype)
    each, longer = total // len(tables), total % len(tables)
    part = arithmetic.maximum(ids // (each + 1), (ids - longer) // each)
    return part, logic.where(part < longer, ids % (each + 1), (ids - longer) % each)


def _shortened(rows: Tensor, ids: Tensor, max_norm: Any) -> Tensor:
    if max_norm is None:
        return rows
    first, last = (x.shape.ndims or shapes.rank(x) for x in (ids, rows))
    are_known = isinstance(first, int) and isinstance(last, int)
    return clip_by_norm(rows, max_norm, list(range(first, last)) if are_known else ranges.range_(first, last))  # type: ignore[arg-type]
