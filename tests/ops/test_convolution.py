"""Each way to convolve or pool gives what plain loops over the windows give, on odd shapes."""

import itertools

import numpy as np
import pytest

from tfsh.library.gradients import gradients
from tfsh.ops.core.sources import constant
from tfsh.ops.nn import convolution, pooling, strips


def pairs(size, cells, stride, gap, padding):
    """Along one axis: the count of windows, and each (window, cell, pixel) that lies on the image."""
    reach = (cells - 1) * gap + 1
    count = -(-size // stride) if padding == "SAME" else (size - reach) // stride + 1
    before = max(0, (count - 1) * stride + reach - size) // 2 if padding == "SAME" else 0
    spots = ((n, cell, n * stride + cell * gap - before) for n in range(count) for cell in range(cells))
    return count, [spot for spot in spots if 0 <= spot[2] < size]


def random_case(seed):
    random = np.random.RandomState(seed)
    window, strides, gaps = random.randint(1, 6, 2), random.randint(1, 4, 2), random.randint(1, 3, 2)
    if seed % 3:  # Most cases are of the kind that strips take.
        window[0], strides, gaps = random.randint(4, 7), random.randint(1, 3, 2), np.ones(2, int)
    sizes = (window - 1) * gaps + random.randint(1, 7, 2)
    batch, channels, filters = random.randint(1, 6), random.choice([1, 3, 17]), random.choice([1, 2, 19])
    x, w = random.randint(-4, 5, (batch, *sizes, channels)), random.randint(-4, 5, (*window, channels, filters))
    dtype = random.choice(["float32", "float64"])
    return random, x.astype(dtype), w.astype(dtype), strides.tolist(), gaps.tolist(), ("SAME", "VALID")[seed % 2]


@pytest.fixture(params=["whole windows", "strips", "strips in small products"])
def way(request, monkeypatch, workspace):
    workspace.context.hardware.prefer("CPU:0")
    monkeypatch.setattr(strips, "_LEAST_WORK", 1 << 60 if request.param == "whole windows" else 1)
    monkeypatch.setattr(strips, "_FEWEST_ACROSS", 1)
    monkeypatch.setattr(strips, "_FEWEST_ROWS", 1)
    monkeypatch.setattr(strips, "has_small_products", lambda: "small" in request.param)
    for module in (strips, convolution):
        monkeypatch.setattr(module, "_ELEMENTS_AT_ONCE", 1500)


def convolved(workspace, x, w, dy, strides=(1, 1), gaps=(1, 1), padding="SAME"):
    images, filter = constant(x), constant(w)
    y = convolution.conv2d(images, filter, [1, *strides, 1], padding, dilations=[1, *gaps, 1])
    return workspace.context.session.run([y, *gradients(y, [images, filter], constant(dy))])


def test_convolution_and_its_gradients_are_exact_on_whole_numbers(way, graph, workspace):
    for seed in range(24):
        random, x, w, strides, gaps, padding = random_case(seed)
        down, across = (pairs(x.shape[1 + n], w.shape[n], strides[n], gaps[n], padding) for n in (0, 1))
        dy = random.randint(-4, 5, (len(x), down[0], across[0], w.shape[3])).astype(x.dtype)
        y, dx, dw = np.zeros_like(dy), np.zeros_like(x), np.zeros_like(w)
        for (row, i, p), (column, j, q) in itertools.product(down[1], across[1]):
            y[:, row, column] += x[:, p, q] @ w[i, j]
            dx[:, p, q] += dy[:, row, column] @ w[i, j].T
            dw[i, j] += x[:, p, q].T @ dy[:, row, column]
        for found, wanted in zip(convolved(workspace, x, w, dy, strides, gaps, padding), (y, dx, dw), strict=True):
            np.testing.assert_array_equal(found, wanted, f"seed {seed}", strict=True)


def test_an_inf_reaches_only_what_it_touches(way, graph, workspace):
    x, w, dy = np.ones((1, 7, 7, 1), np.float32), np.ones((3, 3, 1, 1), np.float32), np.ones((1, 7, 7, 1), np.float32)
    x[0, 3, 3] = dy[0, 3, 3] = np.inf
    near = np.pad(np.ones((3, 3), bool), 2)
    for found in convolved(workspace, x, w, dy)[:2]:
        assert not np.isnan(found).any()
        assert np.array_equal(np.isinf(found).squeeze(), near)
    w[0, 0] = np.inf
    dx = convolved(workspace, x, w, np.ones_like(dy))[1].squeeze()
    assert np.isinf(dx[:-1, :-1]).all()
    assert dx[-1].tolist() == dx[:, -1].tolist() == [4, 6, 6, 6, 6, 6, 4]


@pytest.mark.parametrize("at_once", [100, 1 << 16])
def test_pooling_and_its_gradients(at_once, graph, workspace, monkeypatch):
    monkeypatch.setattr(pooling, "_ELEMENTS_AT_ONCE", at_once)
    for seed in range(16):
        random, x, w, strides, _, padding = random_case(seed)
        window = list(w.shape[:2])
        strides = window if seed % 4 < 2 else strides
        down, across = (pairs(x.shape[1 + n], window[n], strides[n], 1, padding) for n in (0, 1))
        dy = random.randint(-4, 5, (len(x), down[0], across[0], x.shape[3])).astype(x.dtype)
        largest, mean, to_largest, to_all = np.zeros_like(dy), np.zeros_like(dy), np.zeros_like(x), np.zeros_like(x)
        for row, column in np.ndindex(down[0], across[0]):
            pixels = [(p, q) for n, _, p in down[1] if n == row for m, _, q in across[1] if m == column]
            cells = np.stack([x[:, p, q] for p, q in pixels])
            largest[:, row, column], mean[:, row, column] = cells.max(0), cells.mean(0)
            for number, (p, q) in enumerate(pixels):
                to_largest[:, p, q] += dy[:, row, column] * (cells.argmax(0) == number)
                to_all[:, p, q] += dy[:, row, column] / len(pixels)
        for pool, wanted in ((pooling.max_pool, (largest, to_largest)), (pooling.avg_pool, (mean, to_all))):
            images = constant(x)
            y = pool(images, [1, *window, 1], [1, *strides, 1], padding)
            found = workspace.context.session.run([y, *gradients(y, images, constant(dy))])
            for ours, plain in zip(found, wanted, strict=True):
                np.testing.assert_allclose(ours, plain, atol=1e-5, err_msg=f"seed {seed}", strict=True)
