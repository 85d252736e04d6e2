"""The workloads as TensorFlow programs, for 1.13.1 or for a later release in graph mode: in_tensorflow.py NAME

Each prints a result and then its seconds, as does its twin in workloads/ if it has one.
This file must run on Python 3.7.
"""

import gzip
import sys
from pathlib import Path
from time import perf_counter

import numpy as np
import tensorflow

tf = tensorflow.compat.v1
tf.disable_v2_behavior()
DATA = Path(__file__).parent.parent / "tfsh" / "data"


def seconds_for(session, fetch, feeds):
    """Run once untimed, and then once for each of the feeds."""
    session.run(tf.global_variables_initializer())
    session.run(fetch, feeds[0])
    began = perf_counter()
    for feed in feeds:
        value = session.run(fetch, feed)
    return value, perf_counter() - began


def start(session):
    return (session.run(tf.constant(6.0) * tf.constant(7.0)),)


def build(session):
    began = perf_counter()
    last = first = tf.placeholder(tf.float32, [4])
    for _ in range(3000):
        last = last * 0.25 + 3
    return session.run(last, {first: [4, 3, 2, 1]})[0], perf_counter() - began


def tiny(session):
    celsius = tf.placeholder(tf.float32)
    return seconds_for(session, celsius * 1.8 + 32, [{celsius: reading} for reading in range(10000)])


def line(session):
    inputs = np.linspace(-1, 1, 100).astype(np.float32)
    x, y = (tf.placeholder(tf.float32, [None]) for _ in "xy")
    slope, offset = tf.Variable(0.0), tf.Variable(0.0)
    learn = tf.train.GradientDescentOptimizer(0.05).minimize(tf.reduce_mean(tf.square(slope * x + offset - y)))
    _, seconds = seconds_for(session, learn, [{x: inputs, y: 2 * inputs - 0.5}] * 4000)
    return session.run(slope), seconds


def loop(session):
    turns = tf.placeholder(tf.int32, [])
    triangle = tf.while_loop(lambda k, so_far: k < turns, lambda k, so_far: (k + 1, so_far + k), [0, 0])[1]
    return seconds_for(session, triangle, [{turns: 50000}])


def kernel(sizes):
    return tf.Variable(tf.truncated_normal(sizes, stddev=0.1, seed=sum(sizes)))


def bias(size):
    return tf.Variable(tf.zeros([size]))


def idx(name, header):
    return np.frombuffer(gzip.decompress((DATA / f"mnist5k-{name}-ubyte.gz").read_bytes())[header:], np.uint8)


def time_training(session, x, logits, batch, steps):
    images = idx("images-idx3", 16).reshape(-1, 784).astype(np.float32) / 255
    digits, y = idx("labels-idx1", 8).astype(np.int64), tf.placeholder(tf.int64, [None])
    loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=y, logits=logits))
    starts = [step * batch % 4000 for step in range(steps)]
    feeds = [{x: images[first : first + batch], y: digits[first : first + batch]} for first in starts]
    _, seconds = seconds_for(session, tf.train.AdamOptimizer(0.001).minimize(loss), feeds)
    return session.run(loss, {x: images[:500], y: digits[:500]}), seconds


def mlp(session):
    x = tf.placeholder(tf.float32, [None, 784])
    hidden = tf.nn.relu(x @ kernel([784, 256]) + bias(256))
    return time_training(session, x, hidden @ kernel([256, 10]) + bias(10), batch=100, steps=400)


def convnet(session):
    x = tf.placeholder(tf.float32, [None, 784])
    maps = tf.reshape(x, [-1, 28, 28, 1])
    for before, after in [(1, 16), (16, 32)]:
        maps = tf.nn.relu(tf.nn.conv2d(maps, kernel([5, 5, before, after]), [1, 1, 1, 1], "SAME") + bias(after))
        maps = tf.nn.max_pool(maps, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")
    return time_training(session, x, tf.reshape(maps, [-1, 1568]) @ kernel([1568, 10]), batch=50, steps=40)


def lstm(session):
    x = tf.placeholder(tf.float32, [None, 784])
    cell = tf.nn.rnn_cell.LSTMCell(64, initializer=tf.glorot_uniform_initializer(seed=1))
    _, state = tf.nn.dynamic_rnn(cell, tf.reshape(x, [-1, 28, 28]), dtype=tf.float32)
    return time_training(session, x, state.h @ kernel([64, 10]), batch=50, steps=60)


def embed(session):
    words = tf.placeholder(tf.int32, [None])
    loss = tf.reduce_mean(tf.square(tf.nn.embedding_lookup(kernel([50000, 128]), words) - 1))
    batches = np.random.RandomState(0).randint(50000, size=(2000, 128)).astype(np.int32)
    learn = tf.train.GradientDescentOptimizer(1.0).minimize(loss)
    _, seconds = seconds_for(session, learn, [{words: batch} for batch in batches])
    return session.run(loss, {words: batches[0]}), seconds


if __name__ == "__main__":
    print(*globals()[sys.argv[1]](tf.Session()))
