"""Run every op and its gradients on one device, in many dtypes, ranks, sizes and modes, and compare with the CPU.

python scripts/check_device.py GPU:0 [OP ...] [--no-values]
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.ops.probing import new_workspace
from tests.runtime.variations import faults
from tfsh.errors import TfshError
from tfsh.ops.table import op_table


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
    for name in options.ops or op_table():
        for fault in faults(op_table()[name], device, not options.no_values):
            tried += 1
            if fault:
                failed += 1
                print(fault, flush=True)
    print(f"{tried} variations on {device}, of which {failed} differ from the CPU")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
