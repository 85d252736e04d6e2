"""`start FOLDER` trains, saves and trains on. `resume FOLDER` takes those last steps from the files alone.

Both print the losses of the last steps. The folder tensorflow_1_13 holds what TensorFlow 1.13.1 saved.
"""

import sys

import tensorflow as tf

action, folder = sys.argv[1:]
FEEDS = {"x:0": [[0.0, 1.0], [1.0, 0.5], [-1.0, 2.0]], "y:0": [[1.0], [-1.0], [0.5]]}


def train(sess, steps):
    update = tf.get_collection("update")[0]
    losses = []
    for _ in range(steps):
        sess.run(update, FEEDS)
        losses.append(float(sess.run("loss:0", FEEDS)))
    return losses


with tf.Session() as sess:
    if action == "start":
        tf.set_random_seed(1)
        x, y = tf.placeholder(tf.float32, [None, 2], name="x"), tf.placeholder(tf.float32, [None, 1], name="y")
        loss = tf.reduce_mean(tf.square(tf.layers.dense(tf.layers.dense(x, 3, tf.tanh), 1) - y), name="loss")
        step = tf.Variable(0, trainable=False, name="step")
        tf.Variable(["cat", "", "dog"], trainable=False, name="labels")
        rate = tf.cond(step < 6, lambda: 0.1, lambda: 0.03)
        tf.add_to_collection("update", tf.train.AdamOptimizer(rate).minimize(loss, step))
        saver = tf.train.Saver(save_relative_paths=True)
        sess.run(tf.global_variables_initializer())
        for _ in range(2):
            train(sess, 2)
            saver.save(sess, folder + "/model")
    else:
        path = tf.train.latest_checkpoint(folder)
        tf.train.import_meta_graph(path + ".meta").restore(sess, path)
    print(train(sess, 5))
