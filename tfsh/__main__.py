"""Where the `tfsh` process starts: settings that must come before NumPy loads, and then the command line."""

import gc
import os


def main() -> int:
    # Python's collector would otherwise spend a fifth of the start looking through modules that are all in use.
    gc.set_threshold(200_000, 20, 20)
    if not {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"} & os.environ.keys():
        os.environ.setdefault("OPENBLAS_DEFAULT_NUM_THREADS", "1")  # tfsh/ops/cores.py says why.
    try:
        from tfsh import cli, interrupts

        status = cli.main()
    except KeyboardInterrupt:  # Before the command line can answer it, or a second one while it does.
        return 130
    finally:
        gc.freeze()  # The process is ending, so a last collection would free nothing that matters.
    if interrupts.has_abandoned_work():
        os._exit(status)  # OpenBLAS would wait for it to finish.
    return status


if __name__ == "__main__":
    raise SystemExit(main())
