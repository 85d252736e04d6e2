"""Time a step of gradient descent on a 784-4096-4096-10 network at batch 1024: tfsh on a GPU beside CuPy by hand.

python benchmarks/gpu_step.py
"""

import statistics
import time
from itertools import pairwise

import cupy
import numpy as np

import tfsh

SIZES, BATCH, RATE = (784, 4096, 4096, 10), 1024, 0.01
PROGRAM = f"""
x = placeholder f32[?, {SIZES[0]}]; y = placeholder i64[?]
with device("/gpu:0") {{
  h = x
  for index, start in enumerate(starts) {{
    h = (relu(h) if index else h) @ (var start) + (var zeros([start.shape[1]]))
  }}
  loss = reduce_mean(sparse_softmax_cross_entropy_with_logits(labels=y, logits=h))
  learn = sgd({RATE}).minimize(loss)
}}
init
def train(steps) {{
  for _ in range(steps) {{ last = run loss feed x=images, y=labels do learn }}
  return last
}}
"""


def step_by_hand(weights, biases, images, labels):
    layers, chosen = [cupy.asarray(images)], (cupy.arange(BATCH), cupy.asarray(labels))
    for w, b in zip(weights[:-1], biases[:-1], strict=True):
        layers.append(cupy.maximum(layers[-1] @ w + b, 0))
    logits = layers[-1] @ weights[-1] + biases[-1]
    dy = cupy.exp(logits - logits.max(1, keepdims=True))
    dy /= dy.sum(1, keepdims=True)
    loss = -cupy.log(dy[chosen]).mean()
    dy[chosen] -= 1
    dy /= BATCH
    for index in reversed(range(len(weights))):
        dw, db = layers[index].T @ dy, dy.sum(0)
        if index:
            dy = (dy @ weights[index].T) * (layers[index] > 0)
        weights[index] -= RATE * dw
        biases[index] -= RATE * db
    return float(loss)


def main(rounds=7, steps=30):
    random = np.random.default_rng(0)
    starts = [random.normal(0, a**-0.5, (a, b)).astype(np.float32) for a, b in pairwise(SIZES)]
    images, labels = random.random((BATCH, SIZES[0]), np.float32), random.integers(0, SIZES[-1], BATCH)
    weights, biases = [cupy.asarray(w) for w in starts], [cupy.zeros(size, np.float32) for size in SIZES[1:]]
    shell = tfsh.Workspace()
    shell["starts"], shell["images"], shell["labels"] = starts, images, labels
    shell.execute(PROGRAM)
    ratios = []
    for _ in range(rounds):
        began = time.perf_counter()
        shell.execute(f"last = train({steps})")
        middle = time.perf_counter()
        losses = [step_by_hand(weights, biases, images, labels) for _ in range(steps)]
        ratios.append((middle - began) / (time.perf_counter() - middle))
        np.testing.assert_allclose(shell["last"], losses[-1], rtol=1e-2)
    print(f"tfsh takes {statistics.median(ratios):.2f} times as long as CuPy by hand")


if __name__ == "__main__":
    main()
