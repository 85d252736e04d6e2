"""Vary an op's example in dtype, rank, size and attrs, and hold a device to what the CPU makes of each variation."""

import itertools
from unittest import mock

import numpy as np

from tests.ops.probing import new_workspace, sightings_of, sightings_on_the_cpu
from tests.ops.test_table import assert_as_inferred
from tests.runtime import models
from tfsh import limits
from tfsh.errors import InternalError, TfshError
from tfsh.graph import dtypes
from tfsh.graph.current import activated
from tfsh.graph.nodes import Variable
from tfsh.library.gradients import gradients
from tfsh.ops.core.sources import placeholder
from tfsh.runtime.backends import host_memory
from tfsh.runtime.observer import UNSET, Listener
from tfsh.runtime.steps import DEAD

RESHAPES = {
    "no rows": lambda x: x[:0] if x.ndim else x,
    "no columns": lambda x: x[..., :0] if x.ndim else x,
    "one number": lambda x: x.ravel()[0] if x.size else x,
    "one axis more": lambda x: np.stack([x, x]),
    "an empty batch": lambda x: np.stack([x])[:0],
    "the most axes": lambda x: x.reshape((1,) * (limits.TENSOR_AXES - x.ndim) + x.shape),
}
STEPS = {"strides": [(1, 1, 1, 1), (1, 2, 1, 1)], "ksize": [(1, 1, 1, 1), (1, 2, 3, 1)], "dilations": [(1, 1, 2, 1)]}


def variations(sighting):
    """Each is (what differs, attrs, inputs). Many make no sense for the op, and the CPU refuses those."""
    op_def = sighting.op.op_def
    pairs = zip(sighting.op.inputs, sighting.inputs, strict=True)
    inputs = [np.zeros(tensor.shape.sizes) if value is UNSET else np.asarray(value) for tensor, value in pairs]
    attrs = {key: value for key, value in sighting.op.attrs.items() if key in op_def.attrs}
    yield "as in its example", attrs, inputs
    for key, attr in op_def.attrs.items():
        if attr.kind == "type":
            choices = [dtype for dtype in attr.allowed or dtypes.ALL if dtype is not dtypes.string]
        else:
            choices = (False, True) if attr.kind == "bool" and key != "use_locking" else attr.allowed
        for choice in (*choices, *STEPS.get(key, ())):
            if choice != attrs[key]:
                yield f"{key}={getattr(choice, 'name', choice)}", {**attrs, key: choice}, inputs
    arguments = op_def.input_arguments(attrs)
    data = [n for n, argument in enumerate(arguments) if argument.name not in op_def.host_inputs]
    groups = {tuple(data), tuple(n for n in data if inputs[n].ndim), *((n,) for n in data[:3])} - {()}
    for (label, reshape), group in itertools.product(RESHAPES.items(), sorted(groups)):
        yield f"{label} in inputs {group}", attrs, [reshape(x) if n in group else x for n, x in enumerate(inputs)]


def outcome(context, op_def, attrs, values, device):
    """What a node and its gradients give on a device. Every input is fed, so that nothing is worked out beforehand."""
    g, inputs, feeds = context.graph, [], {}
    wanted = [dtype for argument in op_def.inputs for dtype in op_def.dtypes_of(argument, attrs)]
    with activated(context), g.device(f"/device:{device}"):
        for dtype, value in zip(wanted, values, strict=True):
            value = np.asarray(value).astype(dtype.numpy)
            if dtype.is_ref:
                holder = Variable(value)
                context.session.run(holder.initializer)
                inputs.append(holder.ref)
            else:
                inputs.append(placeholder(dtype, value.shape))
                feeds[inputs[-1]] = value
        op = g.create_op(op_def, inputs, dict(attrs))
        ys, xs = ([each for each in tensors if each.dtype.is_floating] for tensors in (op.outputs, feeds))
        slopes = gradients(ys, xs) if op_def.gradient and xs and ys else []
    # A GPU leaves small work to NumPy, and this node's kernel is to be tried on the card.
    usual = host_memory.suits_host
    with mock.patch.object(host_memory, "suits_host", lambda node: None if node is op else usual(node)):
        return context.session.run([*op.outputs, *(slope for slope in slopes if slope is not None)], feeds)


def faults(op_def, device, compare_values=True):
    """Gives, for each variation that the CPU can run, a line that says how the device differs, or else None."""
    if op_def.role != "compute":
        return
    sighting = sightings_on_the_cpu(op_def)[0]
    if any(tensor.dtype.numpy.kind == "O" for tensor in (*sighting.op.inputs, *sighting.op.outputs)):
        return
    context = new_workspace().context
    context.listener = Listener()  # No warnings are wanted.
    for label, attrs, values in variations(sighting):
        try:
            expected = outcome(context, op_def, attrs, values, "CPU:0")
        except InternalError as fault:
            yield f"{op_def.name}, {label}, on the CPU: {fault}"
            continue
        except (TfshError, ValueError):
            continue
        try:
            for want, got in zip(expected, outcome(context, op_def, attrs, values, device), strict=True):
                _compare(np.asarray(want), np.asarray(got), compare_values and "seed" not in attrs)
            yield None
        except (TfshError, AssertionError) as fault:
            yield f"{op_def.name}, {label}: {' '.join(str(fault).split())}"


def example_fault(op_def, device, compare_values=True):
    """The same for the op's own example, which also reaches loops, containers and strings."""
    try:
        for expected, found in zip(sightings_on_the_cpu(op_def), sightings_of(op_def, device), strict=True):
            assert_as_inferred(found)
            is_repeatable = "seed" not in op_def.attrs or expected.op.attrs["seed"] or expected.op.attrs["seed2"]
            for want, got in zip(expected.outputs, found.outputs, strict=True):
                if want is DEAD or want is UNSET:
                    assert got is want
                elif want.dtype.kind == "O" and op_def.uses_handle and not isinstance(want.flat[0], bytes):
                    assert type(got[()]) is type(want[()])
                elif is_repeatable and compare_values and want.dtype.kind == "f":
                    np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-6)
                elif is_repeatable and compare_values:
                    np.testing.assert_array_equal(got, want)
    except (TfshError, AssertionError, ValueError) as fault:
        return f"{op_def.name}, its example: {' '.join(str(fault).split())}"
    return None


def training_fault(model, optimizer, device, compare_values=True):
    """The same for the losses and the variables of a few steps of training."""
    outcomes = []
    try:
        for workspace in (new_workspace(), new_workspace(device)):
            workspace.execute(models.program(model, optimizer))
            workspace.execute("outcome = [step(n) for n in range(3)] + (run global_variables())")
            outcomes.append(workspace.names["outcome"])
        for want, got in zip(*outcomes, strict=True):
            _compare(np.asarray(want), np.asarray(got), compare_values)
    except (TfshError, AssertionError) as fault:
        return f"{model} with {optimizer}: {' '.join(str(fault).split())}"
    return None


def _compare(want, got, compare_values):
    assert (got.dtype, got.shape) == (want.dtype, want.shape), f"{got.dtype}{got.shape} for {want.dtype}{want.shape}"
    if compare_values and want.dtype.kind == "f":
        tolerance = 1e-2 if want.dtype == np.float16 else 1e-4
        np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance / 10)
    elif compare_values:
        np.testing.assert_array_equal(got, want)
