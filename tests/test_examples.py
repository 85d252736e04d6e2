"""Every program in examples/ runs as it is, without a warning, and learns what it says it does."""

import re
import shutil
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent.parent / "examples"

# For each example, the range in which the last number after each phrase must lie.
EXPECTED = {
    "assignment": {"median error ": (0, 8), "correlation ": (0.93, 1), "rows written: ": (40, 40)},
    "first": {"[4. ": (7, 7)},
    "watch": {"d loss / d w     ": (20, 20)},
    "line_fit": {"y = ": (2.9, 3.1), "x + ": (0.9, 1.1)},
    "logistic_regression": {"accuracy ": (0.96, 1)},
    "xor": {"0 xor 0 = ": (0, 0.05), "0 xor 1 = ": (0.95, 1), "1 xor 0 = ": (0.95, 1), "1 xor 1 = ": (0, 0.05)},
    "char_rnn": {"loss ": (0, 0.2)},
    "word_embeddings": {"of their own kind: ": (24, 24)},
    "kmeans": {"spread ": (78.8, 79)},
    "mnist_softmax": {"test accuracy ": (0.88, 1)},
    "mnist_mlp": {"test accuracy ": (0.92, 1)},
    "mnist_convnet": {"test accuracy ": (0.95, 1)},
}


@pytest.mark.parametrize("example", sorted(FOLDER.glob("*.tfs")), ids=lambda example: example.stem)
def test_an_example_learns(example, workspace, stdout, stderr):
    workspace.execute_file(Path(shutil.copy(example, ".")), example.name)  # It may write files beside itself.
    assert stderr.getvalue() == ""
    for phrase, (low, high) in EXPECTED[example.stem].items():
        assert low <= float(re.findall(re.escape(phrase) + r"([\d.]+)", stdout.getvalue())[-1]) <= high


def test_the_python_example_learns(python):
    ran = python((FOLDER / "line_fit.py").read_text(encoding="utf-8"))
    assert (ran.status, ran.out, ran.err) == (0, "y = 3.00x + 1.02\n", "")
