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


show(lambda a: tf.layers.dense(a, 2, tf.nn.relu))
show(lambda img: tf.layers.conv2d(img, 2, 3, padding="same"))
show(lambda img: tf.layers.max_pooling2d(img, 2, 2))
show(lambda img: tf.layers.flatten(img))
show(lambda a: tf.layers.dropout(a, 0.3, training=True))
show(lambda a: tf.layers.batch_normalization(a, training=True))
show(lambda img: tf.layers.batch_normalization(img, training=True))
show(lambda img: tf.layers.conv2d_transpose(img, 1, 2, 2))
show(lambda a: tf.contrib.layers.fully_connected(a, 2))
show(lambda k, t3: tf.nn.conv1d(t3, k[0], 1, "SAME"))
