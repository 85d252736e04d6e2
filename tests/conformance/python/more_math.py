# tolerance: 1e-3
import numpy as np
import tensorflow as tf

SHAPES = dict(a=[None, 3], e=[2, 3], m=[3, 3], v=[3], u=[None], t=[None, 2, 3], img=[4, 5, 3], imgs=[None, 4, 5, 3])
IDS = dict(ids=[2, 0, 1], got=[2, 1, 1])


def show(call):
    """Print the nodes that a call builds, its value, and its gradients."""
    tf.reset_default_graph()
    tf.set_random_seed(3)
    random, feed = np.random.RandomState(1), {}
    for name in call.__code__.co_varnames[: call.__code__.co_argcount]:
        x = tf.placeholder(tf.int32 if name in IDS else tf.float32, SHAPES.get(name, [None]), name)
        feed[x] = IDS.get(name) or random.uniform(-1, 1, [size or 3 for size in SHAPES[name]]).round(2)
    inputs = list(feed)
    y = call(*inputs)
    print("==", y.name, y.shape, y.dtype.name)
    print(*[op.name + ":" + op.type for op in y.graph.get_operations()[len(feed) :]])
    floats = [x for x in inputs if x.dtype.is_floating]
    slopes = tf.gradients(tf.sin(y), floats) if floats and y.dtype == tf.float32 else []
    with tf.Session() as sess:
        sess.run(tf.local_variables_initializer())
        for value in sess.run([y] + [tf.convert_to_tensor(g) for g in slopes if g is not None], feed):
            print((np.ravel(value)[:12] + 0).tolist())


def checked(x, *checks):
    with tf.control_dependencies(checks):
        return tf.identity(x)


show(lambda a: tf.reduce_logsumexp(a, 1))
show(lambda a: tf.reduce_logsumexp(a, keepdims=True))
show(lambda a: tf.count_nonzero(a > 0, 1))
show(lambda e, m: tf.einsum("ij,jk->ik", e, m))
show(lambda t, m: tf.einsum("bij,jk->bik", t, m))
show(lambda t, a: tf.einsum("bij,bj->bi", t, a))
show(lambda v: tf.einsum("i,j", v, v))
show(lambda m, v: tf.einsum("ij,j,k->k", m, v, v))
show(lambda e: tf.einsum("ij->ji", e))
show(lambda e: tf.boolean_mask(e, e > 0))
show(lambda a, v: tf.boolean_mask(a, v > 0, axis=1))
show(lambda a: tf.sort(a))
show(lambda a: tf.sort(a, 0, "DESCENDING"))
show(lambda a: tf.argsort(a))
show(lambda ids, got: tf.confusion_matrix(ids, got))
show(lambda ids, got, u: tf.confusion_matrix(ids, got, 4, tf.float32, weights=u))
show(lambda v, u: tf.meshgrid(v, u)[0])
show(lambda v, u: tf.meshgrid(v, u, indexing="ij")[1])
show(lambda ids: tf.bincount(ids, minlength=5))
show(lambda ids, v: tf.bincount(ids, v))
show(lambda a: tf.cumprod(a, 1))
show(lambda a: tf.logical_xor(a > 0, a > 0.5))
show(lambda ids: tf.truncatediv(-ids - 5, 2))
show(lambda a: tf.math.reduce_std(a, 1))
show(lambda a: tf.asin(a) + tf.acos(a / 2) + tf.atan(a) + tf.atan2(a, a + 2))
show(lambda a: tf.sinh(a) + tf.cosh(a) + tf.asinh(a) + tf.acosh(a + 3) + tf.atanh(a / 2))
show(lambda a: tf.erf(a) + 2 * tf.erfc(a) + tf.lgamma(a) + tf.digamma(a))
show(lambda a: tf.segment_sum(a, [0, 0, 2]) + tf.segment_mean(a, [0, 0, 2]))
show(lambda a: tf.segment_max(a, [0, 0, 2]) + 2 * tf.segment_min(a, [0, 0, 2]))
show(lambda a: tf.segment_prod([[1, 2], [3, 4], [5, 6]], [0, 0, 2]))
show(lambda a: tf.unsorted_segment_max(a, [1, 0, 1], 2) + 2 * tf.unsorted_segment_min(a, [1, 0, 1], 2))
show(lambda a, m: tf.cross(a, m))
show(lambda m: tf.self_adjoint_eig(m + tf.transpose(m))[0])
show(lambda m: tf.square(tf.self_adjoint_eig(m + tf.transpose(m))[1]))
show(lambda m: tf.qr(m)[0])
show(lambda m: tf.qr(m)[1])
show(lambda e: tf.svd(e)[0])
show(lambda m: tf.matrix_band_part(m, -1, 0) + tf.matrix_diag(tf.matrix_diag_part(m) + tf.diag_part(m)))
show(lambda t: tf.matrix_transpose(t))
show(lambda v: tf.scatter_nd([[2], [0], [2]], v, [4]) + tf.broadcast_to(v[0], [4]))
show(lambda ids: tf.to_double(tf.to_int64(ids)))
show(lambda a: checked(a, tf.assert_equal(a, a), tf.assert_greater(a, -2.0), tf.Assert(True, [a])))
show(lambda a: checked(a, tf.assert_positive(a + 2), tf.assert_non_positive(a - 2)))
show(lambda a: tf.div_no_nan(a, tf.nn.relu(a)))
show(lambda v: tf.sparse.to_dense(tf.SparseTensor([[0, 1], [1, 0]], [4, 5], [2, 3])))
show(lambda v, e: tf.sparse_tensor_dense_matmul(tf.SparseTensor([[0, 1], [1, 0], [1, 1]], v, [2, 2]), e, True))
show(lambda ids, got: tf.edit_distance(*[tf.SparseTensor([[0, 0], [0, 1], [1, 0]], x, [3, 2]) for x in (ids, got)]))
