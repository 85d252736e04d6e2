"""`cond`: a choice that is made during the run, between two branches that are both built now."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.calls import function
from tfsh.graph.nodes import Node, Operation, Tensor, Variable
from tfsh.graph.structures import check_alike, flatten, pack
from tfsh.graph.wording import counted, shown
from tfsh.ops.control.branches import SWITCH, Branch, both_branches, merge
from tfsh.ops.control.tensor_array import as_flow, like
from tfsh.ops.core.conversion import spelling
from tfsh.ops.core.plumbing import identity
from tfsh.ops.core.scopes import colocate_with, control_dependencies, name_scope


@function("cond", example=SWITCH.example)
def cond(
    pred: Any,
    true_fn: Callable[[], Any] | None = None,
    false_fn: Callable[[], Any] | None = None,
    strict: bool = False,
    name: str | None = None,
    fn1: Callable[[], Any] | None = None,
    fn2: Callable[[], Any] | None = None,
) -> Any:
    """The result of `true_fn` in a run where `pred` is true, and else that of `false_fn`.

    Both functions are called once, now, to build their nodes. A run skips the nodes of the branch
    not taken. A node that was built outside the functions runs whichever branch uses it.
    """
    true_fn, false_fn = _one_of("true_fn", true_fn, fn1), _one_of("false_fn", false_fn, fn2)
    with name_scope(name, "cond"):
        when_true, when_false = _branches(pred)
        true_result, true_tensors = _build_branch(when_true, true_fn, strict)
        false_result, false_tensors = _build_branch(when_false, false_fn, strict)
        message = "the branches of a cond must match, and true_fn gives {} where false_fn gives {}"
        check_alike(true_result, false_result, message, "return the same number of values from both, bracketed alike")
        pairs = list(zip(false_tensors, true_tensors, strict=True))
        for pair in pairs:
            _check_dtypes(*pair)
        merges = [merge(pair) for pair in pairs]
        merged = pack(true_result, map(like, flatten(true_result), merges))
        return merged if strict else _unwrapped(merged)


def _one_of(parameter: str, given: Any, older: Any) -> Callable[[], Any]:
    if given is not None and older is not None:
        raise TfshTypeError("bad-argument", f"cond was given `{parameter}` twice", help="leave out fn1 and fn2")
    given = older if given is None else given
    sample = spelling(given) if isinstance(given, Tensor | Variable) else "x * 2"
    return checked_function("cond", parameter, given, f"lambda: {sample}")


def checked_function(owner: str, parameter: str, value: Any, sample: str, count: int = 0) -> Callable[..., Any]:
    """`value`, if it is a function that can be called with `count` arguments."""
    if callable(value):
        try:
            if signature := getattr(value, "__signature__", None):
                signature.bind(*range(count))
        except TypeError:
            is_loop = owner == "while_loop"
            passed = counted(count, "argument") if count else "no arguments"
            passed = f"the {counted(count, 'loop variable')}" if is_loop else passed
            wanted = ", ".join(signature.parameters) if signature else ""
            advice = f"write `{sample}`, which uses the tensors around it"
            raise TfshTypeError(
                "bad-argument",
                f"{owner} calls `{parameter}` with {passed}, and this function takes ({wanted})",
                help="give it a parameter for each loop variable, even one that it does not use" if is_loop else advice,
            ).about(value, f"takes ({wanted})") from None
        return value
    given = f"the node {value.label}" if isinstance(value, Node) else shown(value)
    raise TfshTypeError(
        "missing-argument" if value is None else "bad-argument",
        f"`{parameter}` of {owner} is a function that builds nodes, not {given}",
        help=f"{owner} has to build those nodes itself, so pass a function, as in `{sample}`",
    )


def _branches(pred: Any) -> tuple[Branch, Branch]:
    if isinstance(pred, bool):
        message = "cond chooses during a run, and this condition is a host value that is known now"
        raise TfshTypeError("bad-argument", message, help="use `if`, or pass a tensor such as `const true`")
    return both_branches(pred)


def _build_branch(branch: Branch, call: Callable[[], Any], strict: bool) -> tuple[Any, list[Tensor]]:
    """What the function returns, and a tensor inside the branch for each leaf of that."""
    with branch.entered():
        result = call()
        leaves = flatten(result)
        if result is None or not leaves:
            raise TfshValueError(
                "structure-mismatch",
                f"{'true_fn' if branch.side else 'false_fn'} of cond returns nothing",
                help="return a tensor from each branch, or `no_op()` from both",
            )
        tensors = [
            _after(branch, leaf) if isinstance(leaf, Operation) else branch.result(as_flow(leaf)) for leaf in leaves
        ]
    return result if strict else _unwrapped(result), tensors


def _after(branch: Branch, op: Operation) -> Tensor:
    """An operation has no value to merge, so its branch gives the condition once the operation has run."""
    assert branch.pivot is not None
    with colocate_with(branch.pivot), control_dependencies([op]):
        return identity(branch.pivot.outputs[0], "control_dependency")


def _unwrapped(result: Any) -> Any:
    return result[0] if isinstance(result, list | tuple) and len(result) == 1 else result


def _check_dtypes(if_false: Tensor, if_true: Tensor) -> None:
    true_dtype, false_dtype = if_true.dtype.base_dtype, if_false.dtype.base_dtype
    if true_dtype is not false_dtype:
        if_true, if_false = (
            each.op.inputs[0] if each.op.kind.role == "switch" else each for each in (if_true, if_false)
        )
        error = TfshValueError(
            "dtype-mismatch",
            f"the branches of a cond give one dtype, and true_fn gives {true_dtype.name}, false_fn {false_dtype.name}",
            help=f"convert one of them, as in `cast(..., {true_dtype.short})`; 0 is an int32 and 0.0 a float32",
        )
        raise error.about(if_true, f"is {if_true.type_text}").about(if_false, f"is {if_false.type_text}")
