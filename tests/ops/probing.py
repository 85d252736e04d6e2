"""Run an op's own example or sample, see what its node got and gave, and check its gradient numerically."""

import functools
import io
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tfsh.api import open_workspace
from tfsh.display.plain import PlainOutput
from tfsh.graph import dtypes
from tfsh.graph.current import activated, default_graph
from tfsh.graph.dtypes import DType
from tfsh.graph.nodes import Operation, Variable
from tfsh.library.gradients import gradients
from tfsh.ops.core.building import build_op
from tfsh.ops.core.literals import to_literal
from tfsh.ops.core.sources import constant, placeholder
from tfsh.ops.math import arithmetic, reductions, unary
from tfsh.runtime.observer import UNSET, Listener, Observer
from tfsh.runtime.steps import DEAD


class Sighting(NamedTuple):
    op: Operation
    inputs: list[Any]
    outputs: list[Any]


class Recorder(Listener, Observer):
    def __init__(self):
        self.sightings = []
        self.fed = []
        self.inputs = None

    def before_run(self, session, plan, given):
        return self

    def start(self, plan, fed):
        self.fed += [Sighting(tensor.op, [], [value]) for tensor, value in fed.items()]

    def before(self, step, inputs):
        self.inputs = [on_host(place, value) for place, value in zip(step.inputs, inputs, strict=True)]

    def after(self, step, outputs, ran):
        if ran and step.kind == "op":
            values = [on_host(place, value) for place, value in zip(step.outputs, outputs, strict=True)]
            self.sightings.append(Sighting(step.op, self.inputs, values))


def on_host(place, value):
    return value if value is DEAD or value is UNSET else place.device.fetch(value)


def new_workspace(device="CPU:0"):
    workspace = open_workspace(PlainOutput(io.StringIO(), io.StringIO()))
    workspace.context.hardware.prefer(device)
    return workspace


def record(program, device="CPU:0"):
    workspace = new_workspace(device)
    recorder = workspace.context.listener = Recorder()
    with tempfile.TemporaryDirectory() as folder:
        workspace.context.files.folder = Path(folder)
        workspace.execute(program)
    return recorder


@functools.cache
def sightings_on_the_cpu(op_def):
    """Several tests start from these, and none changes them."""
    return sightings_of(op_def)


def sightings_of(op_def, device="CPU:0"):
    """Each time that a node of this type ran, in its example or on its sample."""
    if op_def.example:
        recorder = record(op_def.example, device)
    else:
        context = new_workspace(device).context
        recorder = context.listener = Recorder()
        inputs, attrs = op_def.sample
        pairs = zip(op_def.inputs, inputs, strict=True)
        with activated(context):
            inputs = [Variable(value) if argument.is_ref else value for argument, value in pairs]
            context.initialize()
            context.session.run(build_op(op_def, tuple(inputs), None, dict(attrs)))
    return [each for each in recorder.sightings + recorder.fed if each.op.op_def is op_def]


def gradient_gap(op_def, sighting, seed, order=1, sizes_known=True):
    """How far the op's gradient is from finite differences, along a random direction near the sighted inputs."""
    context = new_workspace().context
    with activated(context):
        return _gap(context.session, op_def, sighting, np.random.default_rng(seed), order, sizes_known)


def _gap(session, op_def, sighting, random, order, sizes_known):
    outputs, point = _rebuilt(op_def, sighting, random, sizes_known)
    loss = _scalar_of(outputs, random)
    slopes = gradients(loss, list(point))
    if order == 2:
        loss = _scalar_of([slope for slope in slopes if slope is not None], random)
        slopes = gradients(loss, list(point))
    direction = {
        x: _noise(op_def, random, point[x]) for x, slope in zip(point, slopes, strict=True) if slope is not None
    }
    is_coarse = any(each.dtype is dtypes.float32 for each in (*outputs, *point))  # Some ops fix a side at float32.
    step = 1e-6 if loss.dtype is dtypes.float64 and not is_coarse else 1e-3

    def loss_at(distance):
        return float(session.run(loss, {x: value + distance * direction.get(x, 0) for x, value in point.items()}))

    found = session.run([slope for slope in slopes if slope is not None], point)
    assert [np.shape(each) for each in found] == [point[x].shape for x in direction]
    claimed = sum(np.sum(each * way) for each, way in zip(found, direction.values(), strict=True))
    measured = (loss_at(step) - loss_at(-step)) / (2 * step)
    return abs(claimed - measured) / (1 + abs(measured)) / (1 if step < 1e-3 else 1000)


def _rebuilt(op_def, sighting, random, sizes_known):
    """The same node in float64 where the op allows it, with its float inputs as placeholders."""
    old = sighting.op
    attrs = {key: _widened(op_def.attrs[key], value) for key, value in old.attrs.items() if key in op_def.attrs}
    arguments = op_def.input_arguments(attrs)
    wanted = [dtype for argument in op_def.inputs for dtype in op_def.dtypes_of(argument, attrs)]
    inputs, point = [], {}
    for argument, dtype, value in zip(arguments, wanted, sighting.inputs, strict=True):
        value = np.asarray(value, dtype.numpy)
        if dtype.is_floating and argument.name not in op_def.host_inputs:
            inputs.append(placeholder(dtype, value.shape if sizes_known else [None] * value.ndim))
            # The nudge moves it off the ties and kinks that round numbers sit on.
            point[inputs[-1]] = value + 0.02 * _noise(op_def, random, value)
        else:
            inputs.append(constant(to_literal(value).array))
    return default_graph().create_op(op_def, inputs, attrs).outputs, point


def _widened(attr, value):
    if isinstance(value, DType) and value.is_floating and (not attr.allowed or dtypes.float64 in attr.allowed):
        return dtypes.float64
    return value


def _noise(op_def, random, like):
    noise = random.uniform(-1, 1, like.shape)
    if op_def.name == "SoftmaxCrossEntropyWithLogits":
        return noise - noise.mean(-1, keepdims=True)  # Each row of labels must still add up to 1.
    return noise + np.swapaxes(noise, -1, -2) if op_def.name == "Cholesky" else noise  # Its input is symmetric.


def _scalar_of(tensors, random):
    """A loss in which each element of each float tensor has a slope of its own."""
    bent = [unary.sin(arithmetic.add(t, random.uniform(0, 3))) for t in tensors if t.dtype.is_floating]
    return arithmetic.add_n([reductions.reduce_sum(each) for each in bent])
