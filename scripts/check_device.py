"""Run every op and its gradients on one device, in many dtypes, ranks, sizes and modes, and compare with the CPU.

With no OP named, it also trains small whole models, and tries each optimizer on dense and sparse gradients.

python scripts/check_device.py GPU:0 [OP ...] [--no-values]
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.ops.probing import new_workspace
from tests.runtime.models import TRAININGS
from tests.runtime.variations import example_fault, faults, training_fault
from tfsh.errors import TfshError
from tfsh.ops.table import op_table


def trials(names: list[str], device: str, compare_values: bool) -> Iterator[str | None]:
    for name in names or op_table():
        yield example_fault(op_table()[name], device, compare_values)
        yield from faults(op_table()[name], device, compare_values)
    for model, optimizer in () if names else TRAININGS:
        yield training_fault(model, optimizer, device, compare_values)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("device", help="such as GPU:1 or XLA_CPU:0")
    parser.add_argument("ops", nargs="*", metavar="OP", help="op types, such as MaxPool (default: all)")
    parser.add_argument("--no-values", action="store_true", help="compare only dtypes and shapes")
    options = parser.parse_args()
    if unknown := set(options.ops) - op_table().keys():
        parser.error(f"there is no op type {min(unknown)}")
    try:
        device = new_workspace(options.device).context.hardware.preferred.short_name
    except TfshError as error:
        parser.error(error.message)
    tried = failed = 0
    for fault in trials(options.ops, device, not options.no_values):
        tried += 1
        if fault:
            failed += 1
            print(fault, flush=True)
    print(f"{tried} variations on {device}, of which {failed} differ from the CPU")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
