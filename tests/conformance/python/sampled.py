"""Samplers, sampled losses and learning rates: their nodes, and their seeded numbers."""
import zlib

import numpy as np
import tensorflow as tf

nn, train = tf.nn, tf.train


def show(build, feeds=(0, 0)):
    tf.reset_default_graph()
    tf.set_random_seed(7)
    step = tf.placeholder(tf.int64, [])
    result = build(step)
    nodes = [(op.name, op.type, [x.name for x in op.inputs]) for op in tf.get_default_graph().get_operations()]
    print(len(nodes), "nodes, checksum", zlib.crc32(repr(nodes).encode()))
    with tf.Session() as sess:
        runs = [sess.run(result if isinstance(result, tuple) else [result], {step: each}) for each in feeds]
    print(" ".join("%.4g" % x for values in runs for value in values for x in np.ravel(value)))


for unique in (True, False):
    show(lambda _: nn.uniform_candidate_sampler([[1, 2]], 2, 5, unique, 7))
    show(lambda _: nn.log_uniform_candidate_sampler([[1], [9]], 1, 9, unique, 10))
    show(lambda _: nn.fixed_unigram_candidate_sampler([[2]], 1, 3, unique, 6, "", 0.75, 1, unigrams=[9, 1, 5, 2, 7]))
show(lambda _: nn.compute_accidental_hits([[1, 2], [3, 1]], [2, 1, 1, 8], 2))
for loss in (nn.nce_loss, nn.sampled_softmax_loss):
    for labels in ([[0], [6]], [[0, 1], [6, 2]]):
        show(lambda _: loss(tf.random_uniform([9, 3]), tf.random_uniform([9]), tf.constant(labels),
                            tf.random_uniform([2, 3]), 4, 9, len(labels[0])))
show(lambda _: tuple(tf.clip_by_global_norm([tf.constant([3.0, 4.0]), None, [12.0]], 2.0)[0][::2]))
for rate in [
    lambda step: train.exponential_decay(0.1, step, 10, 0.5, True),
    lambda step: train.natural_exp_decay(0.1, step, 10, 0.5),
    lambda step: train.inverse_time_decay(0.1, step, 10, 0.5, True),
    lambda step: train.polynomial_decay(0.1, step, 20, 0.02, 2.0),
    lambda step: train.polynomial_decay(0.1, step, 20, cycle=True),
    lambda step: train.cosine_decay(0.1, step, 20, 0.1),
    lambda step: train.cosine_decay_restarts(0.1, step, 8, m_mul=0.5),
    lambda step: train.cosine_decay_restarts(0.1, step, 8, 1.0),
    lambda step: train.piecewise_constant(step, [10, 15], [0.1, 0.05, 0.01]),
]:
    show(rate, (0, 10, 13, 35))
