"""Time a step of gradient descent on an MLP and on a convnet: tfsh on a GPU beside the same steps in plain CuPy.

python benchmarks/gpu_step.py [--device CPU:0] [--small] [--no-values]

Each step sends its batch and fetches its loss. On a CPU device the plain steps run on NumPy, which checks them.
The exit status is 1 if the results differ, or if a GPU's ratio is above the bar.
"""

import argparse
import importlib.util
import statistics
import sys
import time
from itertools import pairwise

import numpy as np

import tfsh

BAR, RATE, CLASSES, SIDE = 1.2, 0.01, 10, 5  # A filter is 5 by 5.
PROGRAM = """
with device(place) {
  x = placeholder(f32, [none, *images.shape[1:]]); y = placeholder i64[?]
  h = x; weights = []
  for number, start in enumerate(starts, 1) {
    w = var start; b = var zeros([start.shape[-1]]); weights.append(w)
    if start.ndim == 4 {
      h = max_pool(relu(bias_add(conv2d(h, w, [1, 1, 1, 1], "SAME"), b)), [1, 2, 2, 1], [1, 2, 2, 1], "SAME")
    } else {
      h = bias_add(reshape(h, [-1, len(start)]) @ w, b)
      h = relu(h) if number < len(starts) else h
    }
  }
  loss = reduce_mean(sparse_softmax_cross_entropy_with_logits(labels=y, logits=h))
  learn = sgd(rate).minimize(loss)
}
init
def train(steps) { return [(run loss feed x=images, y=labels do learn) for _ in range(steps)] }
"""


def mlp(small):
    """The shape of a batch, and that of each layer's weights."""
    batch, width = (8, 16) if small else (1024, 4096)
    return (batch, 784), list(pairwise((784, width, width, CLASSES)))


def convnet(small):
    batch, filters = (4, 2) if small else (256, 32)
    layers = [(SIDE, SIDE, 1, filters), (SIDE, SIDE, filters, 2 * filters), (7 * 7 * 2 * filters, CLASSES)]
    return (batch, 28, 28, 1), layers


class ByHand:
    """The same model in an array library alone. Each layer gives its output, and the way back for a gradient."""

    def __init__(self, xp, starts):
        self.xp = xp
        self.weights = [xp.array(start) for start in starts]
        self.biases = [xp.zeros(start.shape[-1], np.float32) for start in starts]

    def step(self, images, labels):
        xp, ways_back = self.xp, []
        h, chosen = xp.asarray(images), (xp.arange(len(labels)), xp.asarray(labels))
        for w, b in zip(self.weights, self.biases, strict=True):
            h, way_back = (self.convolution if w.ndim == 4 else self.dense)(h, w, b)
            ways_back.append(way_back)
        dy = xp.exp(h - h.max(1, keepdims=True))
        dy /= dy.sum(1, keepdims=True)
        loss = -xp.log(dy[chosen]).mean()
        dy[chosen] -= 1
        dy /= len(labels)
        for way_back, w, b in reversed(list(zip(ways_back, self.weights, self.biases, strict=True))):
            dy, dw, db = way_back(dy, is_first=w is self.weights[0])
            w -= RATE * dw
            b -= RATE * db
        return float(loss)

    def dense(self, x, w, b):
        rows, is_last = x.reshape(len(x), -1), w is self.weights[-1]
        y = rows @ w + b if is_last else self.xp.maximum(rows @ w + b, 0)

        def way_back(dy, is_first):
            dy = dy if is_last else dy * (y > 0)
            return None if is_first else (dy @ w.T).reshape(x.shape), rows.T @ dy, dy.sum(0)

        return y, way_back

    def convolution(self, x, w, b):
        """With its relu, and pooling over 2 by 2 pixels."""
        (batch, height, width, channels), filters = x.shape, len(b)
        rows = self.windows(x)
        y = self.xp.maximum(rows @ w.reshape(-1, filters) + b, 0).reshape(batch, height // 2, 2, width // 2, 2, filters)
        pooled = y.max((2, 4), keepdims=True)

        def way_back(dy, is_first):
            dy = ((y == pooled) * (dy.reshape(pooled.shape) * (pooled > 0))).reshape(-1, filters)
            dx = None
            if not is_first:
                turned = w[::-1, ::-1].swapaxes(2, 3).reshape(-1, channels)
                dx = self.windows(dy.reshape(batch, height, width, filters)) @ turned
            return dx, (rows.T @ dy).reshape(w.shape), dy.sum(0)

        return pooled.reshape(batch, height // 2, width // 2, filters), way_back

    def windows(self, x):
        """A row for each pixel, of the pixels around it."""
        batch, height, width, channels = x.shape
        padded = self.xp.zeros((batch, height + SIDE - 1, width + SIDE - 1, channels), x.dtype)
        padded[:, SIDE // 2 : SIDE // 2 + height, SIDE // 2 : SIDE // 2 + width] = x
        shape, strides = (batch, height, width, SIDE, SIDE, channels), padded.strides[:3] + padded.strides[1:]
        return self.xp.lib.stride_tricks.as_strided(padded, shape, strides).reshape(batch * height * width, -1)


def prepare(model, xp, device, small):
    """A workspace that has `train(steps)`, and the same model by hand."""
    random, (batch, layers) = np.random.default_rng(0), model(small)
    starts = [random.normal(0, np.prod(shape[:-1]) ** -0.5, shape).astype(np.float32) for shape in layers]
    shell = tfsh.Workspace()
    shell["images"], shell["labels"] = random.random(batch, np.float32), random.integers(0, CLASSES, batch[0])
    shell["starts"], shell["rate"], shell["place"] = starts, RATE, f"/device:{device}"
    shell.execute(PROGRAM)
    return shell, ByHand(xp, starts)


def check(shell, by_hand):
    """A few steps give the same losses, and move the weights alike. They also compile and plan what is timed."""
    shell.execute("losses = train(3); trained = run weights")
    losses = [by_hand.step(shell["images"], shell["labels"]) for _ in range(3)]
    agree = np.allclose(shell["losses"], losses, rtol=1e-3)
    for start, ours, plain in zip(shell["starts"], shell["trained"], by_hand.weights, strict=True):
        plain = plain if isinstance(plain, np.ndarray) else plain.get()
        agree &= np.linalg.norm(ours - plain) < 0.01 * np.linalg.norm(plain - start)
    return agree


def seconds(shell, by_hand, steps):
    """For a step of tfsh, and for one by hand."""
    images, labels, began = shell["images"], shell["labels"], time.perf_counter()
    shell.execute(f"losses = train({steps})")
    middle = time.perf_counter()
    for _ in range(steps):
        by_hand.step(images, labels)
    return (middle - began) / steps, (time.perf_counter() - middle) / steps


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default="GPU:0", choices=["GPU:0", "CPU:0"])
    parser.add_argument("--small", action="store_true", help="tiny models and few steps, which are held to no bar")
    parser.add_argument("--no-values", action="store_true", help="for a CuPy that computes nothing: judge nothing")
    options = parser.parse_args(arguments)
    library = "cupy" if options.device == "GPU:0" else "numpy"
    if not importlib.util.find_spec(library):
        parser.error('there is no CuPy: pip install ".[cuda12]", or say --device CPU:0')
    is_judged = library == "cupy" and not (options.small or options.no_values)
    rounds, steps = (7, 30) if is_judged else (1, 2)
    print(f"| model | tfsh on {options.device} | plain {library} | ratio | bar of {BAR} |\n|---|---|---|---|---|")
    missed = False
    for model in (mlp, convnet):
        shell, by_hand = prepare(model, importlib.import_module(library), options.device, options.small)
        if not check(shell, by_hand) and not options.no_values:
            sys.exit(f"{model.__name__}: the results differ")
        times = [seconds(shell, by_hand, steps) for _ in range(rounds)]
        ours, plain = (1000 * statistics.median(each) for each in zip(*times, strict=True))
        ratio = statistics.median(a / b for a, b in times)
        verdict = "not judged" if not is_judged else "held" if ratio <= BAR else "missed"
        print(f"| {model.__name__} | {ours:.2f} ms | {plain:.2f} ms | {ratio:.2f} | {verdict} |")
        missed |= verdict == "missed"
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
