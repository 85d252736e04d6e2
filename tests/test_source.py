"""The source is meant to be read, so a class's name tells which class it is."""

import re
from collections import Counter
from pathlib import Path

import tfsh


def test_no_two_classes_share_a_name():
    texts = (path.read_text(encoding="utf-8") for path in Path(tfsh.__file__).parent.rglob("*.py"))
    counts = Counter(name for text in texts for name in re.findall(r"(?m)^class (\w+)", text))
    # The public Workspace is the small face of the inner one.
    assert [name for name, count in counts.items() if count > 1] == ["Workspace"]
