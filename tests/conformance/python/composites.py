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


show(lambda a: tf.nn.dropout(a, 0.7))
show(lambda a: tf.nn.moments(a, [0])[1])
show(lambda a: tf.norm(a, axis=1))
show(lambda m, t3: tf.tensordot(t3, m, [[1], [0]]))
show(lambda a: tf.clip_by_norm(a, 1.0))
show(lambda a: tf.nn.l2_normalize(a, 1))
show(lambda ids, m: tf.nn.embedding_lookup(m, ids))
show(lambda t3: tf.nn.softmax(t3, 1))
show(lambda: tf.eye(3))
