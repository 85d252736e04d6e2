"""Look up learned vectors, such as those of words, by number."""

from __future__ import annotations

from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.ops.arrays import gathers, joins, ranges, shapes
from tfsh.ops.core import seeds
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.math import arithmetic, operators, reductions, scans, unary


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
        tables = [convert(part, "params") for part in parts]
        ids = convert(ids, "ids")
        places = ids if len(tables) == 1 else _places(tables, ids, partition_strategy)
        table = tables[0] if len(tables) == 1 else joins.concat(tables, 0)
        seeds.spare(1 if max_norm is None else 9)
        if max_norm is None:
            return gathers.gather(table, places, name=scope)
        return _shortened(gathers.gather(table, places), ids, max_norm)


def _places(tables: list[Tensor], ids: Tensor, strategy: str) -> Tensor:
    """Where the rows stand once the parts have been joined end to end."""
    if strategy == "div":
        return ids
    if strategy != "mod":
        raise TfshValueError("bad-argument", f"there is no partition strategy {strategy!r}", help='use "mod" or "div"')
    sizes = convert([gathers.size_of_axis(table, 0) for table in tables], "sizes")
    starts = scans.cumsum(sizes, exclusive=True)
    # Looking an id up among the valid ones refuses one that would land in the wrong part.
    ids = gathers.gather(ranges.range_(reductions.reduce_sum(sizes)), ids)
    part, row = (operators.binary(symbol, ids, len(tables)) for symbol in ("%", "//"))
    return operators.binary("+", gathers.gather(starts, part), row)


def _shortened(rows: Tensor, ids: Tensor, max_norm: Any) -> Tensor:
    first, last = ids.shape.ndims, rows.shape.ndims
    known = first is not None and last is not None
    axes = list(range(first or 0, last or 0)) if known else ranges.range_(shapes.rank(ids), shapes.rank(rows))
    most = convert(max_norm, "max_norm", rows.dtype)
    squares = reductions.reduce_sum(unary.square(rows), axes, keepdims=True)
    # The larger is chosen before the root, whose gradient at a row of zeros is infinite.
    length = unary.sqrt(arithmetic.maximum(squares, unary.square(most)))
    return operators.binary("/", operators.binary("*", rows, most), length)
