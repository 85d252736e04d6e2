"""Fit a line, in TensorFlow 1's own words. Run it with `tfsh line_fit.py`; with `-i`, then try `draw loss`."""

import numpy as np
import tensorflow as tf

np.random.seed(0)
xs = np.random.uniform(-1, 1, 100)
ys = 3 * xs + 1 + np.random.normal(0, 0.1, 100)

x = tf.placeholder(tf.float32, [None])
y = tf.placeholder(tf.float32, [None])
slope, offset = tf.Variable(0.0), tf.Variable(0.0)
loss = tf.reduce_mean(tf.square(slope * x + offset - y))
train = tf.train.GradientDescentOptimizer(0.3).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(100):
        sess.run(train, feed_dict={x: xs, y: ys})
    print(f"y = {sess.run(slope):.2f}x + {sess.run(offset):.2f}")
