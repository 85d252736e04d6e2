"""Products written with a letter for each axis. Two factors at a time become one matmul."""

from __future__ import annotations

import math
import re
from typing import Any

from tfsh.errors import TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Tensor
from tfsh.ops.arrays import arranging, shapes
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.scopes import name_scope
from tfsh.ops.math import arithmetic, matrices, reductions

_FORM = 'write a letter for each axis, as in `einsum("ij,jk->ik", a, b)`'


@function("einsum", "linalg.einsum", example='run einsum("ij,j->i", [[1.0, 2.0], [3.0, 4.0]], [10.0, 1.0])')
def einsum(equation: str, *inputs: Any, name: str | None = None) -> Tensor:
    """Multiply tensors whose axes are named by letters, and sum over each letter that the result lacks.

    "ij,jk->ik" is matmul, "i,i->" the dot product, "ij->ji" the transpose and "bij,bjk->bik" a batch of matmuls.
    """
    words, wanted = _read(equation, len(inputs))
    with name_scope(name, "einsum"):
        factors = [convert(each) for each in inputs]
        _check_sizes(words, factors)
        product, letters = factors[0], words[0]
        for index in range(1, len(factors)):
            summed = set(letters) & set(words[index]) - set(wanted).union(*words[index + 1 :])
            product, letters = _product(product, letters, factors[index], words[index], "".join(sorted(summed)))
        if unwanted := [axis for axis, letter in enumerate(letters) if letter not in wanted]:
            product = reductions.reduce_sum(product, unwanted)
        return _arranged(product, "".join(letter for letter in letters if letter in wanted), wanted)


def _read(equation: str, count: int) -> tuple[list[str], str]:
    """The letters of each factor, and those of the result."""
    found = re.fullmatch(r"([a-zA-Z,]+)(?:->([a-zA-Z]*))?", equation.replace(" ", ""))
    if not found:
        raise TfshValueError("bad-argument", f"einsum cannot read the equation {equation!r}", help=_FORM)
    given, wanted = found.groups()
    words = given.split(",")
    if wanted is None:
        wanted = "".join(sorted(letter for letter in set(given) - {","} if given.count(letter) == 1))
    if len(words) != count:
        problem = f"describes {len(words)} tensors, and einsum was given {count}"
    elif any(len(set(word)) < len(word) for word in (*words, wanted)):
        problem = "has one letter twice for one tensor; `matrix_diag_part` takes a diagonal"
    elif unknown := set(wanted) - set(given):
        problem = f"has {min(unknown)} in its result, but in none of its factors"
    else:
        return words, wanted
    raise TfshValueError("bad-argument", f"the equation {equation!r} {problem}", help=_FORM)


def _check_sizes(words: list[str], factors: list[Tensor]) -> None:
    sizes: dict[str, int] = {}
    for word, x in zip(words, factors, strict=True):
        if x.shape.dims is None and len(factors) == 1:
            return
        if x.shape.dims is None or len(x.shape.dims) != len(word):
            message = f"the letters {word!r} name {len(word)} axes, and {x.label} has the shape {x.shape.text}"
            raise TfshValueError("wrong-rank", message, help=_FORM).about(x, f"is {x.shape.text}")
        for letter, size in zip(word, x.shape.dims, strict=True):
            if size not in (None, 1) and sizes.setdefault(letter, size or 0) != size:
                message = f"the letter {letter} stands for the size {sizes[letter]}, and then for {size}"
                error = TfshValueError("matmul-sizes", message, help="axes with one letter must have one size")
                raise error.about(x, f"is {x.shape.text}")


def _arranged(x: Tensor, letters: str, order: str) -> Tensor:
    return arranging.transpose(x, [letters.index(letter) for letter in order])


def _product(a: Tensor, of_a: str, b: Tensor, of_b: str, summed: str) -> tuple[Tensor, str]:
    batch = "".join(sorted(set(of_a) & set(of_b) - set(summed)))
    rows, columns = ("".join(sorted(set(own) - set(other))) for own, other in ((of_a, of_b), (of_b, of_a)))
    a, b = _arranged(a, of_a, batch + rows + summed), _arranged(b, of_b, batch + summed + columns)
    front = len(batch)
    if not summed:
        for _ in columns:
            a = shapes.expand_dims(a, -1)
        for _ in rows:
            b = shapes.expand_dims(b, front)
        return arithmetic.multiply(a, b), batch + rows + columns
    sizes = _sizes(a)
    kept = sizes[: -len(summed)]
    height, inner = math.prod(kept[front:]), math.prod(sizes[len(kept) :])
    a = _reshaped(a, [*kept[:front], height, inner])
    sizes = _sizes(b)
    across = sizes[front + len(summed) :]
    b = _reshaped(b, [*sizes[:front], inner, math.prod(across)])
    return _reshaped(matrices.matmul(a, b), kept + across), batch + rows + columns


def _sizes(x: Tensor) -> list[Any]:
    """Numbers where they are known, and nodes for the others."""
    known = x.shape.as_list()
    if None not in known:
        return list(known)
    measured = shapes.shape(x)
    return [measured[axis] if size is None else size for axis, size in enumerate(known)]


def _reshaped(x: Tensor, sizes: list[Any]) -> Tensor:
    return x if x.shape.as_list() == sizes else shapes.reshape(x, sizes)
