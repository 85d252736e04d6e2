# tolerance: 1e-3
import numpy as np
import tensorflow as tf

SHAPES = dict(a=[None, 3], e=[2, 3], m=[3, 3], v=[3], u=[None], t=[None, 2, 3], img=[4, 5, 3], imgs=[None, 4, 5, 3])
IDS = dict(ids=[2, 0, 1], got=[2, 1, 1])


def show(call, nodes=True):
    """Print the nodes that a call builds, its variables, and its value in two runs."""
    tf.reset_default_graph()
    tf.set_random_seed(3)
    random, feed = np.random.RandomState(1), {}
    for name in call.__code__.co_varnames[: call.__code__.co_argcount]:
        x = tf.placeholder(tf.int32 if name in IDS else tf.float32, SHAPES.get(name, [None]), name)
        feed[x] = IDS.get(name) or random.uniform(-1, 1, [size or 3 for size in SHAPES[name]]).round(2)
    inputs = list(feed)
    y = call(*inputs)
    print("==", y.name, y.shape, y.dtype.name)
    if nodes:
        print(*[op.name + ":" + op.type for op in y.graph.get_operations()[len(feed) :]])
    print([v.name for v in tf.local_variables()])
    with tf.Session() as sess:
        sess.run(tf.local_variables_initializer())
        print([float(sess.run(y, feed)) for _ in range(2)])


show(lambda u: tf.metrics.mean(u)[1])
show(lambda u, v: tf.metrics.mean(u, v)[1])
show(lambda ids, got: tf.metrics.accuracy(ids, got)[1])
show(lambda ids, got: tf.metrics.precision(ids, got)[1])
show(lambda ids, got: tf.metrics.recall(ids, got)[1])
show(lambda ids, got: tf.metrics.true_negatives(ids, got)[1])
show(lambda u, v: tf.metrics.root_mean_squared_error(u, v)[1])
show(lambda u, v: tf.metrics.mean_absolute_error(u, v)[1])
show(lambda ids, u: tf.metrics.auc(ids, abs(u), num_thresholds=5)[1], nodes=False)
show(lambda ids, u, v: tf.metrics.auc(ids, abs(u), abs(v), curve="PR")[1], nodes=False)
show(lambda ids, got, v: tf.metrics.recall(ids, got, abs(v))[1], nodes=False)
