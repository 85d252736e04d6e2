"""Export tfsh programs as .pb, .pbtxt, .py and frozen, and check the results on real TensorFlow.

    python scripts/check_exports.py --python PYTHON_WITH_TENSORFLOW [--python ANOTHER] [PROGRAM.tfs ...]

With no program named, it takes every one in examples/. Each program is run, and the different runs
that it made are noted with their feeds. tfsh and TensorFlow then repeat those runs from the same
values of the variables. Every result, and every variable afterwards, must agree.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from tfsh.api import open_workspace
from tfsh.display.plain import PlainOutput
from tfsh.errors import TfshError
from tfsh.graph.current import activated
from tfsh.graph.graph import Graph
from tfsh.graph.nodes import Operation, Tensor, operation_of
from tfsh.graph.walks import ancestors
from tfsh.ops.core.literals import to_strings
from tfsh.runtime.config import Config
from tfsh.runtime.observer import Listener
from tfsh.workspace import Workspace

HERE = Path(__file__).parent
FORMATS = ("graph.pb", "graph.pbtxt", "graph.py")
FROZEN = ("frozen.pb", "frozen.py")
MOST_RUNS = 60
TOLERANCE = 2e-3
# With a seed, these give TensorFlow's own numbers. Other random nodes are drawn once and fed to both.
EXACT_WITH_SEED = ("RandomUniform", "RandomStandardNormal", "TruncatedNormal", "CandidateSampler")

Run = tuple[Tensor | Operation, dict[Tensor, Any]]


class Recorder(Listener):
    """Keeps the feeds of the first run that succeeded in giving each tensor or running each operation."""

    def __init__(self) -> None:
        self.runs: dict[Tensor | Operation, dict[Tensor, Any]] = {}
        self._feeds: dict[Tensor, Any] = {}

    def before_run(self, session: Any, plan: Any, given: Any) -> None:
        self._feeds = dict(zip(plan.feeds, given, strict=True))

    def after_run(self, session: Any, plan: Any, values: Any) -> None:
        for node in (*(node for node, _ in plan.fetches), *plan.targets):
            if node not in self.runs:
                self.runs[node] = {key: np.array(value, key.dtype.numpy) for key, value in self._feeds.items()}


class Case:
    """One graph of a program: its exports, the steps for TensorFlow to take, and what they must give."""

    def __init__(self, workspace: Workspace, graph: Graph, runs: list[Run], folder: Path) -> None:
        self.workspace, self.folder = workspace, folder
        self.arrays: dict[str, Any] = {}
        self.expected: dict[str, list[Any]] = {}
        self.steps: dict[str, list[dict[str, Any]]] = {}
        self.variables = [each for each in dict.fromkeys(graph.variable_of.values()) if each.initializer]
        folder.mkdir(parents=True)
        self._export_whole(runs)
        self._export_frozen(runs)
        np.savez(folder / "feeds.npz", **self.arrays)
        (folder / "steps.json").write_text(json.dumps(self.steps))

    def _export(self, file: str, **options: Any) -> None:
        self.workspace.commands["export"].call(self.workspace, str(self.folder / file), **options)

    def _export_whole(self, runs: list[Run]) -> None:
        starts: list[Run] = [(each.initializer, {}) for each in self.variables if each.initializer]
        ends: list[Run] = [(each.ref, {}) for each in self.variables]
        # An optimizer's second step is the first to use what its slots remember.
        again = [run for run in runs if changes_variables(run)]
        self._perform(FORMATS, [*starts, *runs, *again, *ends])
        for file in FORMATS:
            self._export(file)

    def _export_frozen(self, runs: list[Run]) -> None:
        # A seeded node has moved on in this session, and would start again in the frozen graph's.
        pure = [run for run in runs if isinstance(run[0], Tensor) and not changes_variables(run, fed=False)]
        pure = self._perform(FROZEN, pure, feed_seeded=True)
        for file in FROZEN if pure else ():
            self._export(file, freeze=[node for run in pure for node in (run[0], *run[1])])

    def _perform(self, files: tuple[str, ...], runs: list[Run], feed_seeded: bool = False) -> list[Run]:
        """Make the runs in tfsh, and give those that worked. One may have counted on a state that is gone."""
        session, done, steps, results = self.workspace.context.session, [], [], []
        for node, given in runs:
            with contextlib.suppress(TfshError), session.context.files.replaying() as written:
                draws = [op for op in ancestors([operation_of(node)], given) if is_drawn_once(op, feed_seeded)]
                feeds = given | session.run({y: y for op in draws if op.flow is None for y in op.outputs}, given)
                value = session.run(node, feeds)
                if written:  # TensorFlow would write the real file.
                    continue
                comparable = all(op.flow is None for op in draws) and not operation_of(node).type.endswith("Summary")
                results.append((node.name, value if comparable else None))
                steps.append({"fetch": node.name, "feeds": {key.name: self._kept(each) for key, each in feeds.items()}})
                done.append((node, given))
        for file in files if done else ():
            self.steps[file], self.expected[file] = steps, results
        return done

    def _kept(self, value: Any) -> str:
        array, key = np.asarray(value), f"feed{len(self.arrays)}"
        self.arrays[key] = without_objects(array)
        return key

    def faults(self) -> list[str]:
        found = []
        for file, results in self.expected.items():
            if (failure := self.folder / f"{file}.error").exists():
                found.append(f"{file}: {failure.read_text()}")
                failure.unlink()
                continue
            with np.load(self.folder / f"{file}.npz") as got:
                wrong = [name for index, (name, want) in enumerate(results) if not agree(want, got[f"arr_{index}"])]
            found += [f"{file}: {name} differs" for name in wrong[:3]]
        return found


def changes_variables(run: Run, fed: bool = True) -> bool:
    needed = ancestors([operation_of(run[0])], run[1] if fed else ())
    return any(each.is_ref and not op.type.startswith("Ref") for op in needed for each in op.op_def.inputs)


def is_drawn_once(op: Operation, even_if_seeded: bool) -> bool:
    is_exact = op.type.endswith(EXACT_WITH_SEED) and (op.attrs["seed"] or op.attrs["seed2"])
    return op.op_def.stateful and "seed2" in op.attrs and (even_if_seeded or not is_exact)


def without_objects(array: Any) -> Any:
    strings = to_strings(array) if array.dtype == object else None
    return array if strings is None else strings.astype(bytes)


def agree(want: Any, got: Any) -> bool:
    if want is None:
        return True
    want = without_objects(np.asarray(want))
    if want.shape != got.shape or want.dtype != got.dtype:
        return False
    if want.dtype.kind != "f":
        return np.array_equal(want, got)
    scale = float(np.abs(want[np.isfinite(want)]).max(initial=1e-3))
    return np.allclose(got, want, rtol=TOLERANCE, atol=TOLERANCE * scale, equal_nan=True)


def cases_of(program: Path, folder: Path) -> list[Case]:
    """The program runs as a replay, so that nothing that it writes reaches the disk."""
    workspace, recorder = open_workspace(PlainOutput(io.StringIO(), io.StringIO())), Recorder()
    workspace.context.listener = recorder
    try:
        with contextlib.suppress(SystemExit), workspace.context.files.replaying():
            workspace.execute_file(program, program.name)
    except TfshError as error:
        sys.exit(f"{program} fails in tfsh itself: {error}")
    workspace.context.listener = Listener()
    by_graph: dict[Graph, list[Run]] = {}
    for node, feeds in recorder.runs.items():
        if not operation_of(node).removed:
            by_graph.setdefault(node.graph, []).append((node, feeds))
    cases = []
    for index, (graph, runs) in enumerate(by_graph.items()):
        # A new session, so that seeded nodes start again as they will in TensorFlow.
        with activated(workspace.context), workspace.context.quiet_session(graph, Config(allow_soft_placement=True)):
            cases.append(Case(workspace, graph, runs[:MOST_RUNS], folder / str(index)))
    return cases


def check(python: str, cases: dict[Path, list[Case]]) -> bool:
    folders = [str(case.folder) for each in cases.values() for case in each]
    command = [python, str(HERE / "replay_in_tensorflow.py"), *folders]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{python} could not repeat the runs:\n{done.stderr[-2000:]}")
    faults = [f"{path}: {fault}" for path, each in cases.items() for case in each for fault in case.faults()]
    results = [each for group in cases.values() for case in group for each in case.expected.values()]
    values = sum(value is not None for each in results for _, value in each)
    print(*faults, sep="\n", end="\n" if faults else "")
    counts = f"{len(cases)} programs, {len(results)} exported files, {values} values compared, {len(faults)} faults"
    print(f"TensorFlow {done.stdout.split()[-1]}: {counts}")
    return values > 0 and not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--python", action="append", required=True, help="a Python that has TensorFlow")
    parser.add_argument("programs", nargs="*", type=Path, default=sorted(HERE.parent.glob("examples/**/*.tfs")))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cases = {path: cases_of(path, Path(scratch, str(index))) for index, path in enumerate(arguments.programs)}
        verdicts = [check(python, cases) for python in arguments.python]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
