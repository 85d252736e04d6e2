# tolerance: 1e-3
import numpy as np
import tensorflow as tf

INPUTS = dict(a=[None, 3], e=[2, 3], m=[3, 3], t3=[2, 3, 2], img=[None, 4, 4, 2], k=[2, 2, 2, 2])


def show(call):
    """Print the nodes that a call builds, its value, and its gradients."""
    tf.reset_default_graph()
    tf.set_random_seed(3)
    rng, feed, given = np.random.RandomState(1), {}, {}
    for name in call.__code__.co_varnames[:call.__code__.co_argcount]:
        if name == "ids":
            given[name] = x = tf.placeholder(tf.int32, [None], name)
            feed[x] = [2, 0]
        elif name == "hot":
            given[name] = x = tf.placeholder(tf.float32, [None, 3], name)
            feed[x] = np.eye(3)[[2, 0]]
        else:
            given[name] = x = tf.placeholder(tf.float32, INPUTS[name], name)
            feed[x] = rng.uniform(-2, 2, [size or 2 for size in INPUTS[name]]).round(2)
    t = call(**given)
    print("==", t)
    for op in t.graph.get_operations():
        print(op.name, op.type, *[x.name for x in op.inputs], *sorted("^" + c.name for c in op.control_inputs))
    slopes = []
    if t.dtype.is_floating and set(given) & set(INPUTS):
        slopes = tf.gradients(tf.reduce_sum(tf.sin(t)), [given[name] for name in sorted(given) if name in INPUTS])
    with tf.Session() as sess:
        sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
        for value in sess.run([t] + [tf.convert_to_tensor(g) for g in slopes if g is not None], feed):
            print(np.ravel(value)[:12].tolist())


show(lambda a, hot: tf.nn.softmax_cross_entropy_with_logits(labels=hot, logits=a))
show(lambda a, hot: tf.nn.softmax_cross_entropy_with_logits_v2(labels=hot, logits=a))
show(lambda a, ids: tf.nn.sparse_softmax_cross_entropy_with_logits(labels=ids, logits=a))
show(lambda a, hot: tf.nn.sigmoid_cross_entropy_with_logits(labels=hot, logits=a))
show(lambda a, hot: tf.losses.mean_squared_error(hot, a))
show(lambda a, hot: tf.losses.softmax_cross_entropy(hot, a))
show(lambda a, ids: tf.losses.sparse_softmax_cross_entropy(ids, a))
show(lambda a, hot: tf.losses.huber_loss(hot, a))
show(lambda a, hot: tf.losses.sigmoid_cross_entropy(hot, a))
