"""Each optimizer on a dense gradient, on looked-up rows, on clipped rows, and on both kinds at once."""
import numpy as np
import tensorflow as tf

train = tf.train


class Signs(train.Optimizer):
    def __init__(self):
        super(Signs, self).__init__(False, "Signs")

    def _prepare(self):
        self._rate = tf.convert_to_tensor(0.1)

    def _create_slots(self, var_list):
        for var in var_list:
            self._zeros_slot(var, "m", self._name)

    def _apply_dense(self, grad, var):
        m = self.get_slot(var, "m")
        return tf.group(tf.assign_sub(var, self._rate * tf.sign(m.assign(m * 0.5 + grad))))

    def _apply_sparse(self, grad, var):
        return tf.scatter_sub(var, grad.indices, self._rate * tf.sign(grad.values))


def show(*values):
    print(" ".join("%.4f" % (x + 0.0) for value in values for x in np.ravel(value)))


for make in [
    lambda: train.GradientDescentOptimizer(0.1),
    lambda: train.MomentumOptimizer(0.1, 0.9, use_nesterov=True),
    lambda: train.RMSPropOptimizer(0.1, momentum=0.5, centered=True),
    lambda: train.AdamOptimizer(0.1),
    lambda: train.AdadeltaOptimizer(1.0, 0.9, 1e-2),
    lambda: train.FtrlOptimizer(0.5, l1_regularization_strength=0.3, l2_regularization_strength=0.1),
    lambda: train.FtrlOptimizer(0.5, -0.3, l2_shrinkage_regularization_strength=0.2),
    lambda: train.ProximalGradientDescentOptimizer(0.1, 0.5, 0.2),
    lambda: train.ProximalAdagradOptimizer(0.1, 0.1, 0.5, 0.2),
    Signs,
]:
    tf.reset_default_graph()
    tables = [tf.Variable(np.arange(1, 9, dtype=np.float32).reshape(4, 2) / 7) for _ in range(4)]
    dense, rows, clipped, both = tables
    ids, optimizer, steps = tf.placeholder(tf.int64, [None, 2]), make(), train.get_or_create_global_step()
    parts = [dense, tf.gather(rows, ids), tf.gather(rows, 3), tf.gather(clipped, ids), tf.gather(both, ids), both]
    slopes = tf.gradients([tf.reduce_sum(tf.square(part - 2)) for part in parts], tables)
    slopes[2:], norm = tf.clip_by_global_norm(slopes[2:], 3.0)
    step = optimizer.apply_gradients(zip(slopes, tables), steps)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        norms = [sess.run([norm, step], {ids: batch})[0] for batch in ([[0, 0], [2, 0]], [[1, 2]], [[0, 1]])]
        print(optimizer.get_slot_names(), [v.op.name for v in optimizer.variables()[:2]], sess.run(steps))
        show(norms, *sess.run(tables))
print([type(each).__name__ for each in slopes])

tf.reset_default_graph()
tf.set_random_seed(3)
table, ids = tf.get_variable("table", [6, 2]), tf.placeholder(tf.int32, [None, None])
outputs, _ = tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(2), tf.nn.embedding_lookup(table, ids), dtype=tf.float32)
optimizer = train.MomentumOptimizer(0.5, 0.9)
pairs = optimizer.compute_gradients(tf.reduce_sum(outputs))
step = optimizer.apply_gradients([(tf.clip_by_norm(slope, 1.0), var) for slope, var in pairs])
slope = pairs[0][0]
ema = train.ExponentialMovingAverage(0.9, num_updates=tf.constant(5), zero_debias=True)
mean = tf.reduce_mean(table, name="mean")
follow = ema.apply([table, mean])
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for batch in ([[1, 1, 4]], [[2], [5]]):
        sess.run(step, {ids: batch})
        sess.run(follow)
    got = sess.run({"slope": slope}, {ids: [[4, 4]]})["slope"]
    print(type(got).__name__, got.indices, got.dense_shape, ema.average_name(mean), tf.moving_average_variables())
    print(sorted(ema.variables_to_restore()))
    show(got.values, *sess.run([table, ema.average(table), ema.average(mean)]))
    show(*sess.run([tf.convert_to_tensor(slope), tf.clip_by_value(slope, -0.1, 0.1), (-slope).values], {ids: [[4, 4]]}))
    show(sess.run(tf.scatter_update(table, [[0], [5]], [[[1, 2]], [[3, 4]]])), sess.run(tf.scatter_add(table, [0, 0], 1.0)))
