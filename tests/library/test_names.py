"""Every name that the library promises is there."""

import pytest

GRAPH_FUNCTIONS = """
constant convert_to_tensor placeholder placeholder_with_default zeros ones zeros_like ones_like fill range linspace
one_hot eye random_normal random_uniform truncated_normal random_shuffle multinomial set_random_seed add subtract
multiply divide truediv div floordiv mod pow negative abs sign square sqrt rsqrt reciprocal exp log log1p sin cos tan
tanh sigmoid floor ceil round maximum minimum squared_difference add_n clip_by_value clip_by_norm cast to_float
to_int32 equal not_equal less less_equal greater greater_equal logical_and logical_or logical_not where is_nan is_inf
is_finite check_numerics reduce_sum reduce_prod reduce_mean reduce_max reduce_min reduce_all reduce_any argmax argmin
arg_max arg_min cumsum top_k in_top_k unique unsorted_segment_sum unsorted_segment_mean matmul transpose matrix_inverse
matrix_determinant matrix_solve cholesky diag trace norm tensordot shape size rank reshape squeeze expand_dims concat
stack unstack split slice tile pad gather gather_nd reverse identity string_join as_string Variable get_variable assign
assign_add assign_sub global_variables_initializer variables_initializer is_variable_initialized global_variables
trainable_variables group no_op Print zeros_initializer ones_initializer constant_initializer random_normal_initializer
random_uniform_initializer truncated_normal_initializer glorot_uniform_initializer contrib.layers.xavier_initializer
variance_scaling_initializer Graph get_default_graph reset_default_graph name_scope variable_scope AUTO_REUSE
get_variable_scope control_dependencies device add_to_collection get_collection GraphKeys.TRAINABLE_VARIABLES Session
InteractiveSession ConfigProto get_default_session gpu_device_name is_built_with_cuda is_gpu_available relu relu6 elu
leaky_relu softplus softsign softmax log_softmax bias_add conv2d max_pool avg_pool l2_loss dropout embedding_lookup
moments softmax_cross_entropy_with_logits softmax_cross_entropy_with_logits_v2 sparse_softmax_cross_entropy_with_logits
sigmoid_cross_entropy_with_logits layers.dense layers.conv2d layers.max_pooling2d layers.flatten layers.dropout
losses.mean_squared_error losses.softmax_cross_entropy losses.sparse_softmax_cross_entropy gradients stop_gradient
exponential_decay GradientDescentOptimizer MomentumOptimizer AdagradOptimizer RMSPropOptimizer AdamOptimizer sgd adam
cond while_loop summary.scalar summary.histogram summary.image summary.merge summary.merge_all summary.FileWriter
random.normal random.uniform math.log linalg.inv nn.relu train.AdamOptimizer test.is_gpu_available
"""

NUMPY = """
array asarray arange linspace zeros ones eye full reshape transpose concatenate stack hstack vstack c_ repeat tile
meshgrid expand_dims squeeze abs sqrt square power exp log sin cos tanh round floor ceil clip maximum minimum sum mean
std min max argmax argmin argsort unique cumsum dot matmul where all any allclose array_equal isnan nan_to_num save pi
inf nan float16 float32 float64 int8 int16 int32 int64 uint8 random.seed random.rand random.randn random.randint
random.uniform random.normal random.permutation random.shuffle random.choice
"""

HOST = "len range str repr int float list type abs round min max sum zip enumerate sorted load dataset batches clock"

NAMES = [
    *(name for name in GRAPH_FUNCTIONS.split() if name != "placeholder"),  # Bare, it begins a short form.
    *(f"tf.{name}" for name in GRAPH_FUNCTIONS.split()),
    *(f"np.{name}" for name in NUMPY.split()),
    *HOST.split(),
]


def test_every_name_is_offered(run_tfs):
    missing = run_tfs("\n".join(f'try {{ assert {name} is not none }} catch e {{ print "{name}" }}' for name in NAMES))
    assert missing.split() == []


@pytest.mark.parametrize("name", ["reduce_median", "tf.reduce_median", "np.kaiser"])
def test_a_name_that_is_not_offered_is_noticed(run_tfs, name):
    assert run_tfs(f'try {{ assert {name} is not none }} catch e {{ print "missing" }}') == "missing\n"
