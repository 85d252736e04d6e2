"""The pages and pictures that scripts write."""

import re
import runpy
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("name", ["functions.md", "commands.md"])
def test_the_reference_is_current(name):
    written = runpy.run_path(str(ROOT / "scripts" / "make_reference.py"))["PAGES"][name]()
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == written, "run: python scripts/make_reference.py"


def test_the_pictures_show_real_output_and_fetch_nothing(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts" / "make_pictures.py", tmp_path], check=True)
    shown = {"draw": "[4. 7.]", "trace": "not needed", "error": "error[matmul-sizes]", "graph": "Softmax"}
    shown |= {"monitor": "the gradient vanishes", "backprop": "vanishes:"}
    for name, words in shown.items():
        picture = (tmp_path / f"{name}.svg").read_text(encoding="utf-8")
        assert words in "".join(ElementTree.fromstring(picture).itertext()).replace("\xa0", " ")
        assert set(re.findall(r"https?://[^\"' )]+", picture)) == {"http://www.w3.org/2000/svg"}
        assert (ROOT / "docs" / "pictures" / f"{name}.svg").exists()
