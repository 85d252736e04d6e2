# tolerance: 2e-3
import zlib

import numpy as np
import tensorflow as tf

rnn = tf.contrib.rnn
LENGTHS = [3, 1]


def flat(value):
    return [leaf for item in value for leaf in flat(item)] if isinstance(value, (list, tuple)) else [value]


def show(title, call, wrapped=False):
    """Print a checksum of the nodes that a call builds, its variables, its results and its gradients."""
    tf.reset_default_graph()
    tf.set_random_seed(3)
    x = tf.placeholder(tf.float32, [None, 3, 2], "x")
    results = flat(call(x))
    nodes = [" ".join([op.name, op.type] + [t.name for t in op.inputs]) for op in x.graph.get_operations()]
    # The variables of a wrapped cell are of another kind in TensorFlow, so only the number of nodes is the same.
    checksum = "" if wrapped else "crc%08x" % zlib.crc32("\n".join(nodes).encode())
    print(title, len(nodes), checksum, *[t.shape for t in results])
    print(*[v.op.name for v in tf.trainable_variables()])
    loss = tf.add_n([tf.reduce_sum(tf.sin(t)) for t in results])
    slopes = [tf.reduce_sum(tf.abs(g)) for g in tf.gradients(loss, [x] + tf.trainable_variables())]
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        print(*sess.run([loss] + slopes, {x: np.random.RandomState(1).uniform(-2, 2, [2, 3, 2])}))


def dynamic(make, **options):
    return lambda x: tf.nn.dynamic_rnn(make(), x, dtype=tf.float32, **options)


def static(make, **options):
    return lambda x: tf.nn.static_rnn(make(), tf.unstack(x, axis=1), dtype=tf.float32, **options)


class Leaky(rnn.RNNCell):
    state_size = output_size = 2

    def call(self, inputs, state):
        state = 0.5 * state + tf.tanh(tf.matmul(inputs, tf.get_variable("w", [2, 2])))
        return state, state


class Built(rnn.RNNCell):
    state_size = output_size = 2

    def build(self, shape):
        self.w = self.add_variable("w", [shape[1], 2])

    def call(self, inputs, state):
        return [tf.tanh(tf.matmul(inputs, self.w) + state)] * 2


def shared(x):
    cell = rnn.GRUCell(2)
    with tf.variable_scope("encoder"):
        _, state = tf.nn.dynamic_rnn(cell, x, dtype=tf.float32)
    with tf.variable_scope("encoder", reuse=True):
        return tf.nn.dynamic_rnn(rnn.GRUCell(2), x, initial_state=state), cell(x[:, 0], state)


def decoded(x):
    cell = rnn.BasicLSTMCell(2)
    outputs, _ = tf.contrib.legacy_seq2seq.rnn_decoder(
        tf.unstack(x, axis=1), cell.zero_state(2, tf.float32), cell, lambda last, i: last * 2)
    return tf.contrib.legacy_seq2seq.sequence_loss(outputs, [tf.constant([0, 1])] * 3, [tf.ones([2])] * 3)


def nested(x):
    return tf.map_fn(lambda rows: tf.scan(
        lambda s, r: tf.cond(r[0] > 0, lambda: s * r, lambda: tf.sin(s) + x[0, 0]), rows, reverse=True), x)


def masked(x):
    weights = tf.sequence_mask(LENGTHS, dtype=tf.float32)
    return [tf.contrib.seq2seq.sequence_loss(x, tf.ones([2, 3], tf.int32), weights, *flags)
            for flags in [(True, False), (False, True), (False, False)]]


show("peepholes", dynamic(lambda: rnn.LSTMCell(3, True, 0.5, num_proj=2, proj_clip=0.2)))
show("joined", static(lambda: rnn.MultiRNNCell(
    [rnn.LSTMCell(2, state_is_tuple=False), rnn.BasicLSTMCell(2, state_is_tuple=False)], False)))
show("time major", dynamic(lambda: rnn.BasicRNNCell(2, tf.nn.relu), time_major=True))
show("lengths", static(lambda: rnn.BasicLSTMCell(2), sequence_length=[2, 1]))
show("dropout", dynamic(lambda: rnn.DropoutWrapper(rnn.LSTMCell(2), 0.9, 0.8, 0.7)), True)
show("same masks", dynamic(lambda: rnn.DropoutWrapper(rnn.GRUCell(2), 0.9, 0.8, 0.7, True, 2, tf.float32, 5)), True)
show("residual", dynamic(lambda: rnn.ResidualWrapper(rnn.GRUCell(2)), sequence_length=LENGTHS), True)
show("projected", static(lambda: rnn.OutputProjectionWrapper(rnn.BasicRNNCell(3), 1)), True)
show("subclass", dynamic(lambda: rnn.MultiRNNCell([Leaky(), Built()])))
show("static subclass", static(Leaky))
show("shared", shared)
show("both ways", lambda x: tf.nn.bidirectional_dynamic_rnn(rnn.GRUCell(2), rnn.GRUCell(2), x, LENGTHS, dtype=tf.float32))
show("both static", lambda x: rnn.static_bidirectional_rnn(
    rnn.GRUCell(2), rnn.GRUCell(2), tf.unstack(x, axis=1), dtype=tf.float32, sequence_length=LENGTHS))
show("decoder", decoded)
show("masked", masked)
show("nested", nested)
show("foldr", lambda x: tf.foldr(lambda s, r: s * r[0] + r[1], (x, x * x), tf.ones([3, 2])))
show("pairs", lambda x: tf.map_fn(lambda r: (r[0] * r[1], tf.reduce_sum(r[0])), (x, x), (tf.float32, tf.float32)))
show("exclusive", lambda x: tf.case({x[0, 0, 0] < 0: lambda: x * x, x[0, 0, 0] > 1: lambda: -x}, exclusive=True))
