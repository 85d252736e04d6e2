"""Small whole models and every optimizer, as programs whose `step()` trains once and fetches the loss."""

OPTIMIZERS = [
    "sgd(0.1)",
    "adam(0.01, epsilon=0.001)",
    "MomentumOptimizer(0.1, 0.9)",
    "MomentumOptimizer(0.1, 0.9, use_nesterov=true)",
    "AdagradOptimizer(0.1)",
    "AdadeltaOptimizer(0.1)",
    "RMSPropOptimizer(0.01)",
    "RMSPropOptimizer(0.01, momentum=0.5, centered=true)",
    "FtrlOptimizer(0.1, l1_regularization_strength=0.01)",
    "FtrlOptimizer(0.1, l2_shrinkage_regularization_strength=0.01)",
    "ProximalAdagradOptimizer(0.1, l1_regularization_strength=0.01)",
    "ProximalGradientDescentOptimizer(0.1, l1_regularization_strength=0.01)",
]
_BEFORE = """
set_random_seed(1)
x = placeholder f32[?, 16]; words = placeholder i32[?, 4]; y = placeholder i64[?]; training = placeholder bool
turn = tf.train.get_or_create_global_step()
def table() { return embedding_lookup(get_variable("table", [20, 4]), words) }
def cell() { return tf.nn.rnn_cell.LSTMCell(5) }
"""
_AFTER = """
loss = reduce_mean(sparse_softmax_cross_entropy_with_logits(labels=y, logits=tf.layers.dense(features, 3)))
with control_dependencies(get_collection("update_ops")) { train = OPTIMIZER.minimize(loss, turn) }
init
def step(n) {
  numbers = np.arange(n, n + 96).reshape([6, 16])
  batch = {x: np.sin(numbers), words: numbers[:, :4] % 20, y: (numbers[:, 0] // 16 + n) % 3, training: true}
  return run loss feed batch do train  # allow: unused-feed
}
"""
MODELS = {
    "mlp": "features = tf.layers.dense(x, 8, activation=relu)",
    "convnet": """maps = tf.layers.conv2d(reshape(x, [-1, 4, 4, 1]), 2, 3, padding="same", activation=relu)
maps = tf.layers.conv2d(tf.layers.max_pooling2d(maps, 2, 2), 3, 2, strides=[1, 2], padding="same")
features = tf.layers.flatten(tf.layers.average_pooling2d(maps, 2, 1, "same"))""",
    "lstm": "features = tf.nn.dynamic_rnn(cell(), reshape(x, [-1, 4, 4]), dtype=f32)[0][:, -1]",
    "lstm of words": """both = tf.nn.bidirectional_dynamic_rnn(cell(), cell(), table(), words[:, 0] % 5, dtype=f32)
features = reduce_mean(concat(both[0], 2), 1)""",
    "embedding": "features = reduce_mean(table(), 1)",
    "batch norm": "features = tf.layers.batch_normalization(tf.layers.dense(x, 8), training=training)",
    "batch norm of images": """maps = tf.layers.batch_normalization(reshape(x, [-1, 2, 4, 2]), training=training)
features = tf.layers.flatten(maps)""",
    "dropout": "features = tf.layers.dropout(tf.layers.dense(x, 8), 0.5, training=training)",
}
# Each model with Adam, and each optimizer on a dense layer above a table, whose gradient is sparse.
TRAININGS = [
    *((model, "adam(tf.train.exponential_decay(0.01, turn, 10, 0.9), epsilon=0.001)") for model in MODELS),
    *(("embedding", optimizer) for optimizer in OPTIMIZERS),
]


def program(model, optimizer):
    return _BEFORE + MODELS[model] + _AFTER.replace("OPTIMIZER", optimizer)
