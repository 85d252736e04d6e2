import collections
import copy

import numpy as np
import tensorflow as tf


def kind(attempt):
    try:
        attempt()
    except tf.errors.OpError as error:
        return [name for name in ("NotFoundError", "AlreadyExistsError") if isinstance(error, getattr(tf.errors, name))]
    except (TypeError, ValueError, KeyError, AttributeError) as error:
        return [each.__name__ for each in (TypeError, ValueError, KeyError, AttributeError) if isinstance(error, each)]


shape = tf.TensorShape([None, tf.Dimension(3), np.uint8(2)])
print(shape, shape.rank, shape.is_fully_defined(), shape[1:].is_fully_defined(), shape.concatenate([4]))
print(shape.is_compatible_with([5, 3, 2]), shape.is_compatible_with([5]), tf.TensorShape(None).with_rank(2))
print(shape.most_specific_compatible_shape([1, 3, 4]), shape.with_rank_at_least(2), tf.TensorShape(3))
print(kind(lambda: shape.with_rank_at_most(2)), kind(shape.assert_is_fully_defined), kind(lambda: tf.TensorShape([-1])))
print(shape[0].merge_with(7), shape[1].is_compatible_with(4), isinstance(tf.zeros([2]).shape, tf.TensorShape))
print(tf.int8.min, tf.uint8.max, tf.float64.size, tf.bool.is_bool, tf.as_dtype(float), tf.double, tf.int32.as_datatype_enum)
print(copy.deepcopy(tf.float32) == tf.float32, kind(lambda: tf.as_dtype(int)), kind(lambda: tf.string.max))

v = tf.Variable([1.0, 2.0], name="v")
graph = tf.get_default_graph()
graph.add_to_collections(["a", "b", "a"], v)
graph.get_collection_ref("b").append(3)
graph.clear_collection("a")
print(graph.get_collection("a"), graph.get_collection("b"), graph.version, graph.as_graph_element(v))
with tf.name_scope("outer"):
    print(graph.get_name_scope(), graph.unique_name("x"), graph.unique_name("x"), v.read_value())
print(tf.no_op(), tf.get_default_session(), tf.executing_eagerly())

config = tf.ConfigProto(gpu_options=tf.GPUOptions(per_process_gpu_memory_fraction=0.5))
config.gpu_options.allow_growth = True
config.device_count["CPU"] = 2
config.graph_options.optimizer_options.global_jit_level = tf.OptimizerOptions.OFF
print(kind(lambda: setattr(config, "allow_growth", True)))
with tf.Session(config=config) as sess:
    print(config.device_count["CPU"], tf.get_default_session() is sess)
    v.load([5, 6])
    print(v.eval(), sess.make_callable(v * 2)(), len(sess.graph_def.node))

with tf.Graph().as_default() as other:
    tf.multiply(tf.placeholder(tf.float32, name="x"), 2.0, name="y")
tf.gfile.MakeDirs("a/b")
with tf.gfile.GFile("a/b/m.pb", "wb") as file:
    file.write(other.as_graph_def(add_shapes=True).SerializeToString())
message = tf.GraphDef()
message.ParseFromString(tf.gfile.GFile("a/b/m.pb", "rb").read())
print(tf.import_graph_def(message), graph.get_operations()[-1].name)
y, op = tf.import_graph_def(message, {"x:0": tf.constant(4.0)}, ["y:0", "y"])
print(y.name, op.type, tf.Session().run(y), tf.import_graph_def(message, return_elements=["y:0"], name="")[0].name)
print(kind(lambda: tf.import_graph_def(message, return_elements=["z:0"])), kind(lambda: tf.import_graph_def("m.pb")))
print(tf.gfile.Glob("a/*/*.pb"), kind(lambda: tf.gfile.Remove("none")), kind(lambda: tf.gfile.Copy("a/b/m.pb", "a/b/m.pb")))
tf.gfile.DeleteRecursively("a")
print(tf.gfile.Exists("a"), tf.compat.as_bytes("a"), tf.compat.as_str(b"a"))
print(tf.make_ndarray(tf.make_tensor_proto(7, tf.int64, [2])), tf.make_tensor_proto([1.5]).dtype)
for name in ("NotFoundError", "AbortedError"):
    error = getattr(tf.errors, name)(None, None, "mine")
    print(error.error_code, error.message, error.op, isinstance(error, tf.OpError))
with tf.device("/cpu:1"):
    part = tf.strided_slice([[7, 8, 9]], [0, 1], [1, 3])
print(tf.Session(config=config).run([part, tf.floormod(part, 2), tf.floor_div(part, 2), tf.realdiv(1.0, 4.0)]))
tf.add_to_collections(["c"], 1)
print(tf.get_collection_ref("c"), v.assign_add([1, 1], read_value=False).type, tf.contrib.framework.is_tensor(v))
print(tf.Session(config=config).run(collections.OrderedDict(b=y, a=y)), tf.version.VERSION)
