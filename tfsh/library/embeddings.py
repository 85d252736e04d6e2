"""Look up learned vectors, such as those of words, by number."""

from __future__ import annotations

from typing import Any

from tfsh.catalog import function
from tfsh.errors import TfshValueError
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Tensor
from tfsh.ops.arrays import gathers, joins, ranges, shapes
from tfsh.ops.core import seeds
from tfsh.ops.core.conversion import convert
from tfsh.ops.math import arithmetic, operators, reductions, scans, unary


@function(
    "nn.embedding_lookup",
    example="table = const [[0.0, 0.1], [1.0, 1.1], [2.0, 2.1]]\nrun embedding_lookup(table, [2, 0, 2])",
)
def embedding_lookup(
    g: Graph,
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
    with g.name_scope(name, "embedding_lookup") as scope:
        tables = [convert(g, part, "params") for part in parts]
        ids = convert(g, ids, "ids")
        places = ids if len(tables) == 1 else _places(g, tables, ids, partition_strategy)
        table = tables[0] if len(tables) == 1 else joins.concat(g, tables, 0)
        seeds.spare(g, 1 if max_norm is None else 9)
        if max_norm is None:
            return gathers.gather(g, table, places, name=scope)
        return _shortened(g, gathers.gather(g, table, places), ids, max_norm)


def _places(g: Graph, tables: list[Tensor], ids: Tensor, strategy: str) -> Tensor:
    """Where the rows stand once the parts have been joined end to end."""
    if strategy == "div":
        return ids
    if strategy != "mod":
        raise TfshValueError("bad-argument", f"there is no partition strategy {strategy!r}", help='use "mod" or "div"')
    sizes = convert(g, [gathers.size_of_axis(g, table, 0) for table in tables], "sizes")
    starts = scans.cumsum(g, sizes, exclusive=True)
    # Looking an id up among the valid ones refuses one that would land in the wrong part.
    ids = gathers.gather(g, ranges.range_(g, reductions.reduce_sum(g, sizes)), ids)
    part, row = (operators.binary(g, symbol, ids, len(tables)) for symbol in ("%", "//"))
    return operators.binary(g, "+", gathers.gather(g, starts, part), row)


def _shortened(g: Graph, rows: Tensor, ids: Tensor, max_norm: Any) -> Tensor:
    first, last = ids.shape.ndims, rows.shape.ndims
    known = first is not None and last is not None
    axes = list(range(first or 0, last or 0)) if known else ranges.range_(g, shapes.rank(g, ids), shapes.rank(g, rows))
    most = convert(g, max_norm, "max_norm", rows.dtype)
    squares = reductions.reduce_sum(g, unary.square(g, rows), axes, keepdims=True)
    # The larger is chosen before the root, whose gradient at a row of zeros is infinite.
    length = unary.sqrt(g, arithmetic.maximum(g, squares, unary.square(g, most)))
    return operators.binary(g, "/", operators.binary(g, "*", rows, most), length)
