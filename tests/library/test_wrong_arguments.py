"""Any argument of any function may be of the wrong kind, and the report never calls that a fault in tfsh."""

import inspect

import pytest

from tfsh.catalog import Function
from tfsh.errors import InternalError, TfshError
from tfsh.graph.current import activated
from tfsh.tf import names

ODD_VALUES = """[none, "a", 2.5, -1, [], ["a"], [none], [[1], 2], {1: 2}, relu, f32, np.ones([2, 2]), np.nan,
    const [1.5, 2], placeholder f32, no_op(), Graph()]"""
FUNCTIONS = [entry for entry in names.entries() if isinstance(entry, Function)]


def usual_call(workspace, entry):
    """The arguments of the first call in the function's own example."""
    function, calls = workspace.machine.library.get(f"tf.{entry.paths[0]}"), []
    function.call = lambda *values, **options: calls.append((values, options)) or entry.call(*values, **options)
    workspace.execute(entry.example)
    function.call = entry.call
    return calls[0] if calls else None


def faults(workspace, entry, share=1):
    """Each parameter in turn gets one in `share` of the odd values."""
    if (call := usual_call(workspace, entry)) is None:
        return
    workspace.execute(f"odd_values = {ODD_VALUES}")
    signature, journal = inspect.signature(entry.call), workspace.context.journal
    for place, (key, parameter) in enumerate(signature.parameters.items(), len(entry.paths[0])):
        for value in (
            workspace.names["odd_values"][place % share :: share] if parameter.kind is not parameter.VAR_KEYWORD else ()
        ):
            bound = signature.bind(*call[0], **call[1])
            bound.apply_defaults()
            bound.arguments[key] = (value,) if parameter.kind is parameter.VAR_POSITIONAL else value
            try:
                with activated(workspace.context):
                    entry.call(*bound.args, **bound.kwargs)
            except Exception as fault:
                if isinstance(fault, InternalError) or not isinstance(fault, TfshError):
                    yield f"{entry.paths[0]}({key}={value!r}): {fault!r}"
            journal.revert(journal.take())


@pytest.mark.parametrize("entry", FUNCTIONS, ids=lambda entry: entry.paths[0])
def test_an_odd_argument_is_refused_or_accepted(workspace, entry):
    assert list(faults(workspace, entry, share=6)) == []


def test_a_fault_of_our_own_is_not_blamed_on_the_arguments(error_of, monkeypatch):
    monkeypatch.setattr("tfsh.ops.math.arithmetic.build", lambda *inputs, name: {}["oops"])
    with pytest.raises(InternalError):
        error_of("add(1, 2)")
