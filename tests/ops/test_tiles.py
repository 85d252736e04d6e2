"""A product that is worked out a tile at a time is the same product, however its factors lie in memory."""

import numpy as np
import pytest

from tfsh.ops.core import tiles

LAYOUTS = {
    "rows": lambda x: x,
    "columns": np.asfortranarray,
    "part": lambda x: np.pad(x, 3)[3:-3, 3:-3],
    "backwards": lambda x: x[::-1].copy()[::-1],
}


@pytest.fixture(autouse=True)
def small_products(monkeypatch):
    monkeypatch.setattr(tiles, "has_small_products", lambda: True)
    tiles._tile.cache_clear()
    yield
    tiles._tile.cache_clear()


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("left", LAYOUTS)
@pytest.mark.parametrize("right", LAYOUTS)
@pytest.mark.parametrize("sizes", [(128, 128, 128), (100, 784, 48), (50, 512, 156), (101, 300, 64), (90, 200, 100)])
def test_the_tiles_make_up_the_product(sizes, left, right, dtype):
    rows, inner, columns = sizes
    random = np.random.default_rng(0)
    a, b = (random.integers(-9, 9, shape).astype(dtype) for shape in ((rows, inner), (inner, columns)))
    wider = np.full((rows, columns + 1), np.nan, dtype)
    tiles.multiply_into(wider[:, :-1], LAYOUTS[left](a), LAYOUTS[right](b))
    np.testing.assert_array_equal(wider[:, :-1], a @ b)
    assert np.isnan(wider[:, -1]).all()


@pytest.mark.parametrize(
    ("sizes", "dtype", "tile"),
    [
        ((128, 128, 128), "f4", (64, 64)),
        ((128, 128, 128), "f8", (128, 32)),
        ((100, 784, 144), "f4", (50, 16)),
        ((100, 100, 96), "f4", None),
        ((101, 784, 64), "f4", None),
        ((100, 784, 512), "f4", None),
        ((128, 128, 128), "i4", None),
    ],
)
def test_which_products_are_cut(sizes, dtype, tile):
    assert tiles._tile(*sizes, np.dtype(dtype), False) == tile


def test_a_transposed_factor_is_cut_only_for_long_sums():
    assert tiles._tile(50, 512, 156, np.dtype("f4"), True) == (50, 12)
    assert tiles._tile(400, 128, 256, np.dtype("f4"), True) is None


def test_an_overflow_in_a_tile_is_heard():
    a = np.ones((128, 128), "f4")
    a[-1] = 1e38
    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        tiles.multiply_into(np.empty_like(a), a, np.ones_like(a))
