"""Loops over the rows of a tensor: `map_fn`, `scan`, `foldl` and `foldr`. Each is a `while_loop` with tensor arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.dtypes import as_dtype
from tfsh.graph.nodes import Tensor
from tfsh.graph.shapes import Shape
from tfsh.graph.structures import check_alike, flatten, pack
from tfsh.library.control_flow import checked_function
from tfsh.library.loops import while_loop
from tfsh.ops.arrays import shapes
from tfsh.ops.control.tensor_array import TensorArray
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.core.sources import constant

_ADDING = "lambda total, row: total + row"


class _Rows:
    """The rows of a tensor, or of several that are nested in lists, ready for a loop to read."""

    def __init__(self, owner: str, elems: Any) -> None:
        self.owner, self.elems = owner, elems
        self.tensors = [convert(each, "elem") for each in flatten(elems)]
        if not self.tensors or any(tensor.shape.ndims == 0 for tensor in self.tensors):
            advice = "a list stands for several tensors; for the rows of one, write `const([1, 2, 3])`"
            raise TfshValueError("wrong-rank", f"{owner} goes through rows, and a single number has none", help=advice)
        counts = {tensor.shape.dims[0] for tensor in self.tensors if tensor.shape.dims} - {None}
        if len(counts) > 1:
            message = f"{owner} takes a row of each tensor at a time, and their first sizes differ"
            error = TfshValueError("shape-mismatch", message, help="give them all the same number of rows")
            for tensor in self.tensors:
                error.about(tensor, f"is {tensor.type_text}")
            raise error
        self.known_count = counts.pop() if counts else None
        first = self.tensors[0]
        self.count: Any = (first.shape.dims and first.shape.dims[0]) or shapes.shape(first)[0]
        arrays: Iterable[TensorArray] = (TensorArray(tensor.dtype, self.count) for tensor in self.tensors)
        if owner in ("map_fn", "scan"):  # TensorFlow makes all their arrays before it fills the first.
            arrays = list(arrays)
        self.arrays = [array.unstack(tensor) for array, tensor in zip(arrays, self.tensors, strict=True)]

    def read(self, index: Any) -> Any:
        return pack(self.elems, [array.read(index) for array in self.arrays])

    def loop(self, cond: Callable[..., Any], body: Callable[..., Any], starts: Any, parallel: Any, back: bool) -> Any:
        return while_loop(cond, body, starts, None, parallel or 10, back, maximum_iterations=self.count)

    def leaves(self, expected: Any, result: Any, advice: str) -> list[Any]:
        """The tensors that the program's function gave, if they are nested as expected."""
        check_alike(expected, result, f"{self.owner} expects {{}} of its function, which returns {{}}", advice)
        return flatten(result)

    def stacked(self, like: Any, arrays: list[TensorArray]) -> Any:
        results = [array.stack() for array in arrays]
        for result in results:
            if result.shape.dims:
                result.set_shape(Shape((self.known_count, *result.shape.dims[1:])))
        return pack(like, results)


def _written(arrays: list[TensorArray], index: Any, values: list[Any]) -> list[TensorArray]:
    return [array.write(index, value) for array, value in zip(arrays, values, strict=True)]


@function("map_fn", example="m = const [[1, 2], [3, 4]]\nrun map_fn(lambda row: row * reduce_sum(row), m)")
def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
) -> Any:
    """`fn(row)` for each row of `elems`, stacked. The function is called once, now, to build its nodes.

    For a tuple of tensors, it gets a tuple of their rows. If its result differs from its argument in
    dtype or in nesting, `dtype` says how.
    """
    checked_function("map_fn", "fn", fn, "lambda row: row * 2", 1)
    with name_scope(name, "map"):
        rows = _Rows("map_fn", elems)
        kinds = pack(elems, [tensor.dtype for tensor in rows.tensors]) if dtype is None else dtype
        first = constant(0)
        results = [TensorArray(kind, rows.count, infer_shape=infer_shape) for kind in flatten(kinds)]

        def turn(i: Tensor, arrays: list[TensorArray]) -> Any:
            values = rows.leaves(
                kinds, fn(rows.read(i)), "say what it returns, as in `dtype=(f32, i32)` or `dtype=f32`"
            )
            for kind, value in zip(flatten(kinds), values, strict=True):
                _check_dtype(kind, value)
            arrays = _written(arrays, i, values)
            return i + 1, arrays

        _, results = rows.loop(lambda i, _: i < rows.count, turn, (first, results), parallel_iterations, back_prop)
        return rows.stacked(kinds, results)


def _check_dtype(kind: Any, value: Any) -> None:
    wanted = as_dtype(kind).base_dtype
    if isinstance(value, Tensor) and value.dtype.base_dtype is not wanted:
        message = f"map_fn expects {wanted.name} of its function, which returns {value.dtype.name}"
        error = TfshValueError("dtype-mismatch", message, help=f"give map_fn `dtype={value.dtype.short}`")
        raise error.about(value, f"is {value.type_text}")


@function("scan", example=f"run scan({_ADDING}, const [1, 2, 3, 4])")
def scan(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    """The running value after each row of `elems`, stacked. `fn(value, row)` gives the next one.

    It starts from `initializer`, or else from the first row. With `reverse`, it goes from the last row back.
    """
    checked_function("scan", "fn", fn, _ADDING, 2)
    with name_scope(name, "scan"):
        rows = _Rows("scan", elems)
        count, like = rows.count, elems if initializer is None else initializer
        if initializer is None:
            starts = [array.read(count - 1 if reverse else 0) for array in rows.arrays]
        else:
            starts = [convert(each) for each in flatten(initializer)]
        done = constant(int(initializer is None))
        results = [
            TensorArray(start.dtype, count, infer_shape=infer_shape, element_shape=start.shape if infer_shape else None)
            for start in starts
        ]
        if initializer is None:
            results = [array.write(count - 1 if reverse else 0, x) for array, x in zip(results, starts, strict=True)]

        def turn(i: Tensor, values: list[Tensor], arrays: list[TensorArray]) -> Any:
            advice = "return the next running value, nested like `initializer`"
            values = rows.leaves(like, fn(pack(like, values), rows.read(i)), advice)
            arrays = _written(arrays, i, values)
            return i - 1 if reverse else i + 1, values, arrays

        def goes_on(i: Tensor, *_: Any) -> Any:
            return i >= 0 if reverse else i < count

        first = count - 1 - done if reverse else done
        *_, results = rows.loop(goes_on, turn, (first, starts, results), parallel_iterations, back_prop)
        return rows.stacked(like, results)


@function("foldl", example=f"run foldl({_ADDING}, const [1, 2, 3, 4])")
def foldl(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """One value from all rows of `elems`, first to last. `fn(value, row)` takes in one more row.

    It starts from `initializer`, or else from the first row.
    """
    checked_function("foldl", "fn", fn, _ADDING, 2)
    with name_scope(name, "foldl"):
        rows = _Rows("foldl", elems)
        start = rows.read(0) if initializer is None else initializer

        def turn(i: Tensor, value: Any) -> Any:
            value = fn(value, rows.read(i))
            return [i + 1, value]

        starts = [constant(int(initializer is None)), start]
        return rows.loop(lambda i, _: i < rows.count, turn, starts, parallel_iterations, back_prop)[1]


@function("foldr", example="run foldr(lambda number, digit: number * 10 + digit, const [1, 2, 3])")
def foldr(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """As `foldl`, but from the last row to the first."""
    checked_function("foldr", "fn", fn, _ADDING, 2)
    with name_scope(name, "foldr"):
        rows = _Rows("foldr", elems)
        left = rows.count - 1 if initializer is None else rows.count
        start = rows.read(left) if initializer is None else initializer

        def turn(i: Tensor, value: Any) -> Any:
            i = i - 1
            return [i, fn(value, rows.read(i))]

        return rows.loop(lambda i, _: i > 0, turn, [left, start], parallel_iterations, back_prop)[1]
