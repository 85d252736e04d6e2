"""Pictures' files, which need Pillow. What they decode to is in tests/conformance/python/rare_inputs.py."""

import sys

import pytest

from tests.ops.probing import record
from tfsh.errors import TfshError
from tfsh.ops.image.codecs import DECODE_PNG


def test_without_pillow_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    with pytest.raises(TfshError, match="Pillow") as caught:
        record(DECODE_PNG.example)
    assert "pip install pillow" in caught.value.help


@pytest.mark.parametrize(("ratio", "shape"), [(1, (8, 16, 3)), (2, (4, 8, 3))])
def test_a_jpeg_is_decoded_and_half_of_one_is_refused(tmp_path, ratio, shape):
    path = tmp_path / "red.jpg"
    pytest.importorskip("PIL.Image").new("RGB", (16, 8), (200, 30, 30)).save(path)
    program = f"with tf.Session() as s:\n  s.run(tf.image.decode_jpeg(read_file({str(path)!r}), ratio={ratio}))"
    (pixels,) = record(program).sightings[-1].outputs
    assert pixels.shape == shape
    assert abs(pixels.astype(int) - (200, 30, 30)).max() <= 3
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(TfshError, match="whole PNG, JPEG"):
        record(program)
