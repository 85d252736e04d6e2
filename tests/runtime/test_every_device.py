"""The ops give the same results and errors on every device that is present, and on the stand-in GPU."""

import contextlib
import functools

import pytest

from tests.ops.test_table import OPS, name_of
from tests.runtime import stand_in_gpu, variations
from tests.test_conformance import FOLDER
from tests.test_conformance import test_prints_what_tensorflow_printed as check_case
from tfsh.runtime.hardware import Hardware

STAND_IN = "stand-in"
CASES = sorted(FOLDER.rglob("*.tfs"))


@functools.cache
def present():
    return [device.short_name for device in Hardware(print).devices({})]


@pytest.fixture(params=[STAND_IN, "GPU:0", "GPU:1", "XLA_CPU:0", "XLA_GPU:0"])
def device(request):
    if request.param not in (STAND_IN, *present()):
        pytest.skip(f"this machine has no {request.param}")
    with stand_in_gpu.installed() if request.param == STAND_IN else contextlib.nullcontext():
        yield request.param.replace(STAND_IN, "GPU:1")  # where work outside its own card shows


@pytest.mark.parametrize("op_def", OPS, ids=name_of)
def test_an_op_gives_what_it_gives_on_the_cpu(op_def, device):
    if device.startswith("XLA") and op_def.host_only:
        pytest.skip("it runs on the host, which the stand-in GPU shows")
    assert variations.example_fault(op_def, device) is None


@pytest.mark.parametrize("op_def", OPS, ids=name_of)
def test_an_op_and_its_gradients_agree_in_other_dtypes_ranks_sizes_and_modes(op_def):
    with stand_in_gpu.installed():
        assert not any(faults := list(variations.faults(op_def, "GPU:1"))), list(filter(None, faults))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_a_program_prints_what_tensorflow_printed(case, device, workspace, stdout):
    if device.startswith("XLA") and case.parent.name not in ("programs", "gradients", "state", "edges"):
        pytest.skip("XLA compiles each run anew, so it gets the cases that stress it most")
    workspace.context.hardware.prefer(device)
    check_case(case, workspace, stdout)
