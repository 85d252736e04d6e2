# tolerance: 1e-3
# Each call's nodes (as a count and a checksum of their names, types and inputs), collections, values and gradients.
import zlib

import numpy as np
import tensorflow as tf

L, C, nn, losses = tf.layers, tf.contrib.layers, tf.nn, tf.losses
INPUTS = dict(a=[None, 3], e=[2, 3], m=[3, 3], t3=[2, 3, 2], s=[None, 5, 2], img=[None, 4, 4, 2], k=[2, 2, 2, 2],
              v=[None], c=[2], free=[None, None, None, 2], any=None)
FED = dict(ids=(tf.int32, [None], [2, 0]), hot=(tf.float32, [None, 3], np.eye(3)[[2, 0]]), on=(tf.bool, [], True),
           p=(tf.float32, None, 0.75), grid=(tf.int32, [None, 5], [[0, 1, 1, 0, 1]] * 2))


def show(call):
    tf.reset_default_graph()
    tf.set_random_seed(3)
    rng, feed, given = np.random.RandomState(1), {}, {}
    for name in call.__code__.co_varnames[:call.__code__.co_argcount]:
        if name in FED:
            given[name] = x = tf.placeholder(FED[name][0], FED[name][1], name)
            feed[x] = FED[name][2]
        else:
            given[name] = x = tf.placeholder(tf.float32, INPUTS[name], name)
            sizes = [2, 5, 4, 2] if name == "free" else [size or 2 for size in INPUTS[name] or [2, 3]]
            feed[x] = rng.uniform(-2, 2, sizes).round(2)
    t = call(**given)
    print("==", t)
    nodes = [" ".join([op.name, op.type, *[x.name for x in op.inputs], *sorted("^" + c.name for c in op.control_inputs)])
             for op in t.graph.get_operations()]
    print(len(nodes), zlib.crc32("\n".join(nodes).encode()))
    for key in ("trainable_variables", "model_variables", "update_ops", "losses", "regularization_losses"):
        if tf.get_collection(key):
            print(key, *[each.name for each in tf.get_collection(key)])
    wanted = [given[name] for name in sorted(given) if name in INPUTS] + tf.trainable_variables()
    slopes = [tf.convert_to_tensor(g) for g in tf.gradients(tf.reduce_sum(tf.sin(t)), wanted) if g is not None]
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        values = sess.run([[t] + slopes + tf.get_collection("regularization_losses"), tf.get_collection("update_ops")], feed)
        for value in values[0] + sess.run([each for each in tf.global_variables() if "moving" in each.name]):
            print(np.ravel(value)[:6].tolist())


def twice(layer, x, **options):
    return layer(layer(x, **options))


def scoped(a, on):
    with tf.contrib.framework.arg_scope([C.fully_connected], activation_fn=tf.tanh, normalizer_fn=C.batch_norm,
                                        normalizer_params=dict(is_training=on, decay=0.9, updates_collections=None)):
        with tf.contrib.framework.arg_scope([C.fully_connected], weights_regularizer=C.l2_regularizer(0.1)):
            return C.fully_connected(C.fully_connected(a, 4, scope="h"), 2, activation_fn=None)


def shared(a):
    with tf.variable_scope("net"):
        b = L.dense(a, 3, kernel_regularizer=C.l1_regularizer(0.1))
    with tf.variable_scope("net", reuse=True):
        b = L.dense(b, 3, kernel_regularizer=C.l1_regularizer(0.1))
    return L.dense(L.dense(b, 3, name="d"), 3, name="d", reuse=True)


def started(initializer):
    return tf.identity(tf.get_variable("w", [3, 2], initializer=initializer))


show(lambda a, p: nn.dropout(a, p))
show(lambda e, p: nn.dropout(e, rate=p, noise_shape=[None, 1], name="d"))
show(lambda a: nn.dropout(a, 1.0) + nn.dropout(a, tf.constant(1.0)))
show(lambda img: nn.moments(img, [0, 1, 2], keep_dims=True)[1])
show(lambda a: nn.batch_normalization(a, *nn.moments(a, [0]), None, None, 1e-3))
show(lambda a: tf.norm(a) + tf.norm(a, 1) + tf.norm(a, np.inf) + tf.norm(a, 3))
show(lambda m: tf.norm(m, 1, [0, 1]) + tf.norm(m, np.inf, [0, 1]) + tf.norm(m, "fro", [0, 1], True))
show(lambda a, m: tf.tensordot(a, m, 1))
show(lambda any, m: tf.tensordot(any, m, 1))
show(lambda a, s: tf.tensordot(s, a, [[0], [0]]))
show(lambda e, m: tf.tensordot(e, m, tf.constant([[1], [0]])))
show(lambda a, p: tf.clip_by_norm(a, p, [1]))
show(lambda a: tf.clip_by_value(a, -1, 1))
show(lambda a, ids: tf.unsorted_segment_mean(a, ids, 3))
show(lambda ids, m: nn.embedding_lookup(m, ids, max_norm=1.0))
show(lambda ids, m, e: nn.embedding_lookup([m, e], ids))
show(lambda ids, m, e: nn.embedding_lookup([m, e], ids, "div"))
show(lambda p: tf.train.exponential_decay(p, tf.Variable(5, trainable=False), 2, 0.5, True))
show(lambda s: nn.softmax_cross_entropy_with_logits_v2(nn.softmax(s), s * s, axis=1, name="x"))
show(lambda e: nn.softmax_cross_entropy_with_logits(labels=[[1.0, 0, 0], [0, 1, 0]], logits=e, name="x"))
show(lambda s, grid: nn.sparse_softmax_cross_entropy_with_logits(labels=grid, logits=s))
show(lambda t3: nn.sparse_softmax_cross_entropy_with_logits(labels=[[0, 1, 1]] * 2, logits=t3, name="x"))
show(lambda a, hot: nn.weighted_cross_entropy_with_logits(hot, a, 2.0))
show(lambda a, m: nn.xw_plus_b(a, m, m[0]) + nn.relu_layer(a, m, m[1]))
show(lambda a: nn.crelu(nn.selu(nn.l2_normalize(a))))
show(lambda img: nn.lrn(img, 1, 2.0, 0.5, 0.75))
show(lambda img, c: nn.fused_batch_norm(img, c, c)[0])
show(lambda img, c: nn.fused_batch_norm(img, c, c, c, [1.0, 2.0], is_training=False)[0])
show(lambda img, k: nn.conv2d_transpose(img, k, [2, 8, 8, 2], [1, 2, 2, 1]))
show(lambda img, k: nn.atrous_conv2d(img, k, 2, "SAME"))
show(lambda free, k: nn.atrous_conv2d(free, k, 2, "SAME"))
show(lambda s, t3: nn.convolution(s, tf.transpose(t3, [1, 0, 2]), "SAME", [2]))
show(lambda a, hot, v: losses.mean_squared_error(hot, a, v[:, None]))
show(lambda e: losses.absolute_difference(np.eye(3)[:2], e, [[1.0], [0.0]], reduction=losses.Reduction.MEAN))
show(lambda a, hot, p: losses.hinge_loss(hot, a, p, reduction=losses.Reduction.SUM_OVER_BATCH_SIZE))
show(lambda a, hot: losses.log_loss(hot, tf.sigmoid(a), reduction=losses.Reduction.NONE))
show(lambda a, hot: losses.cosine_distance(hot, a, 1, 2, reduction=losses.Reduction.SUM))
show(lambda a, hot: losses.mean_pairwise_squared_error(hot, a))
show(lambda a, hot, v: losses.softmax_cross_entropy(hot, a, v, 0.1))
show(lambda a, hot: losses.sigmoid_cross_entropy(hot, a, label_smoothing=0.1, scope="s"))
show(lambda a, ids, v: losses.sparse_softmax_cross_entropy(ids[:, None], a, v[:, None]))
show(lambda any, ids: losses.sparse_softmax_cross_entropy(ids, any))
show(lambda a: losses.compute_weighted_loss(shared(a)) + losses.get_total_loss() + losses.get_regularization_loss())
show(lambda s: L.dense(s, 2, "relu", activity_regularizer=C.l1_l2_regularizer(0.1, 0.2)))
show(lambda a: twice(L.Dense(3, tf.tanh, name="both"), a) + L.Dense(3, name="both")(a))
show(lambda img: twice(L.Conv2D(2, 2, use_bias=False), img))
show(lambda img: L.conv2d(img, 2, 2, dilation_rate=2, padding="same"))
show(lambda img: L.conv2d(img, 2, 2, dilation_rate=3))
show(lambda s: L.conv1d(s, 3, 2, 2, "same"))
show(lambda s: L.conv1d(s, 3, 2, padding="causal", dilation_rate=2))
show(lambda free: L.conv2d_transpose(free, 3, 3, 2, "same", activation=nn.elu))
show(lambda img: L.average_pooling2d(L.max_pooling2d(img, 2, 1, name="p"), 2, 2, "same", name="p"))
show(lambda s: L.average_pooling1d(L.max_pooling1d(s, 2, 1), 2, 2))
show(lambda t3: L.flatten(t3))
show(lambda a, on, p: L.dropout(a, p, training=on) + L.dropout(a, 0.3, training=on) + L.dropout(a))
show(lambda a, on: L.batch_normalization(a, training=on, momentum=0.5))
show(lambda img, on: L.batch_normalization(img, training=on, scale=False))
show(lambda a, img: L.batch_normalization(a)[0, 0] + L.batch_normalization(img, name="bn"))
show(lambda s: L.batch_normalization(s, 1, training=True) + L.batch_normalization(s, [1, 2], training=True))
show(lambda a: C.batch_norm(a))
show(lambda a, on: C.batch_norm(a, 0.5, scale=True, is_training=on, activation_fn=nn.relu))
show(lambda img, on: C.batch_norm(img, is_training=on))
show(lambda img: C.batch_norm(img, updates_collections=None, scope="bn"))
show(lambda s: C.batch_norm(s))
show(lambda img: C.flatten(C.avg_pool2d(C.max_pool2d(C.conv2d(img, 3, 2), 2), 1, scope="p")))
show(lambda img: C.conv2d_transpose(img, 1, 2, 2, weights_initializer=C.variance_scaling_initializer()))
show(lambda a, on: C.dropout(a, 0.7, is_training=on) + C.dropout(a, scope="d"))
show(lambda m, e: C.apply_regularization(C.l2_regularizer(0.5), [m, e]))
show(scoped)
show(lambda: started(tf.initializers.he_normal()))
show(lambda: started(tf.initializers.lecun_uniform()))
show(lambda: started(tf.glorot_normal_initializer()))
show(lambda: started(tf.uniform_unit_scaling_initializer()))
show(lambda: started(tf.initializers.identity(2.0)))
show(lambda: started(C.xavier_initializer_conv2d(False)))
