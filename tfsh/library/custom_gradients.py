"""`custom_gradient`: a function whose gradient is the program's own, and not that of the nodes inside it."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from typing import Any

from tfsh.errors import TfshTypeError, TfshValueError
from tfsh.graph.calls import builds, function
from tfsh.graph.nodes import Operation, Tensor
from tfsh.graph.structures import flatten, pack
from tfsh.graph.wording import counted, shown
from tfsh.ops.core.conversion import convert
from tfsh.ops.core.plumbing import identity_n

_FORM = "end it with `return y, lambda dy: dy * slope`"


@function(
    "custom_gradient",
    example="def rounded(x) { return tf.round(x), lambda dy: dy }\n"
    "x = const 1.3\ny = custom_gradient(rounded)(x)\nrun y, gradients(y, x)",
)
def custom_gradient(f: Any) -> Callable[..., Any]:
    """Make an op of your own from a function that returns its result and a function for its gradient.

    That one gets the gradient of each result, and returns one for each argument.
    """
    if not callable(f):
        message = f"custom_gradient takes a function, not {shown(f)}"
        raise TfshTypeError("bad-argument", message, help="pass its name, and call the result: `custom_gradient(f)(x)`")

    @builds
    def with_own_gradient(*values: Any, **options: Any) -> Any:
        if options:
            message = "a function with a custom gradient takes its arguments by position"
            raise TfshValueError("bad-argument", message, help=f"leave out `{next(iter(options))}=`")
        inputs = [convert(value) for value in values]
        returned = f(*inputs)
        if not isinstance(returned, list | tuple) or len(returned) != 2 or not callable(returned[1]):
            message = f"a function with a custom gradient returns a result and a function, not {shown(returned)}"
            raise TfshTypeError("bad-argument", message, help=_FORM)
        result, rule = returned
        results = flatten(result)
        # One node takes in the results and the arguments, so that its gradient can lead straight from one to the other.
        outputs = identity_n([*results, *inputs])
        op = outputs[0].op
        op.op_def = op.kind = copy.copy(op.op_def)
        op.op_def.gradient = functools.partial(_pass_back, rule, len(results))
        return pack(result, outputs[: len(results)])

    return functools.update_wrapper(with_own_gradient, f, ("__name__", "__doc__"), ())


def _pass_back(rule: Callable[..., Any], results: int, op: Operation, *dy: Tensor) -> list[Tensor | None]:
    inputs, slopes = op.inputs[results:], flatten(rule(*dy[:results]))
    if len(slopes) != len(inputs):
        raise TfshValueError(
            "no-gradient",
            f"this function has {counted(len(inputs), 'argument')}, and its gradient gave {len(slopes)}",
            help="return one gradient for each argument, and `none` for one that has no gradient",
            span=op.site,
        )
    pairs = zip(inputs, slopes, strict=True)
    return [None] * results + [None if dx is None else convert(dx, dtype=x.dtype.base_dtype) for x, dx in pairs]
