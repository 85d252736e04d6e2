import gzip

import numpy as np
import tensorflow as tf

D = tf.data.Dataset


def plain(value):
    if isinstance(value, dict):
        return sorted((key, plain(each)) for key, each in value.items())
    return [plain(each) for each in value] if isinstance(value, (tuple, list)) else np.asarray(value).tolist()


def drain(sess, element, feeds=None):
    seen = []
    while len(seen) < 40:
        try:
            seen.append(plain(sess.run(element, feeds)))
        except tf.errors.OutOfRangeError:
            break
        except tf.errors.OpError as error:
            seen.append(type(error).__name__)
    return seen


def show(make):
    with tf.Graph().as_default() as graph, tf.Session() as sess:
        tf.set_random_seed(1)
        try:
            data = make()
        except (TypeError, ValueError) as error:
            return print("TypeError" if isinstance(error, TypeError) else "ValueError")
        iterator = data.make_initializable_iterator()
        element = iterator.get_next()
        print(len(graph.get_operations()), data.output_types, data.output_shapes)
        sess.run([tf.global_variables_initializer()])
        sess.run(iterator.initializer)
        print(" ", drain(sess, element))


def feature(**lists):
    return tf.train.Feature(**lists)


with open("a.txt", "wb") as file:
    file.write(b'1,"x,""y"""\r\nbad,z\n\n3,\n 4 ,NA')
with gzip.open("b.gz", "wb") as file:
    file.write(b"one\ntwo\n")
for name, options in [("plain.rec", None), ("packed.rec", tf.python_io.TFRecordCompressionType.ZLIB)]:
    with tf.python_io.TFRecordWriter(name, options) as writer:
        for n in range(3):
            features = {
                "n": feature(int64_list=tf.train.Int64List(value=[n])),
                "raw": feature(bytes_list=tf.train.BytesList(value=[np.int16([n, -1]).tobytes()])),
                "some": feature(float_list=tf.train.FloatList(value=[0.5] * n)),
            }
            writer.write(tf.train.Example(features=tf.train.Features(feature=features)).SerializeToString())
for record in tf.python_io.tf_record_iterator("plain.rec"):
    example = tf.train.Example()
    example.ParseFromString(record)
    print(list(example.features.feature["n"].int64_list.value), tf.train.Example.FromString(record) == example)
FIXED = {
    "n": tf.FixedLenFeature([], tf.int64),
    "raw": tf.FixedLenFeature([], tf.string),
    "other": tf.FixedLenFeature([2], tf.float32, [1.0, 2.0]),
}


def scaled():
    w, limit = tf.Variable(np.int64(3)), tf.constant(1, tf.int64)
    return D.range(4).map(lambda n: tf.cond(n > limit, lambda: w * n, lambda: limit))


def varying(record):
    found = tf.parse_single_example(record, {"some": tf.VarLenFeature(tf.float32)})["some"]
    return found.indices, found.values, found.dense_shape


show(lambda: D.range(6).shuffle(9).repeat(2))
show(lambda: D.range(6).shuffle(4, seed=7).batch(6).repeat(3))
show(lambda: D.range(6).shuffle(4, seed=7, reshuffle_each_iteration=False).batch(6).repeat(2))
show(lambda: D.range(6).repeat(2).shuffle(3, seed=0))
show(lambda: D.range(3000).shuffle(100).skip(2990))
show(lambda: D.range(4).shuffle(4).cache().repeat(2))
show(lambda: D.range(1, 6).interleave(lambda n: D.from_tensors(n).repeat(n), 2, 2))
show(lambda: D.range(5).interleave(D.range, 3))
show(lambda: D.range(9, 0, -2).shard(2, 1).concatenate(D.range(2)))
show(lambda: D.range(5).batch(2, True).take(-1))
show(lambda: D.range(3).skip(-1).repeat())
show(lambda: D.range(3).map(lambda n: [tf.range(n), {"k": "s"}]).padded_batch(2, ([3], {"k": []})))
show(lambda: D.range(3).map(lambda n: tf.range(n)).padded_batch(3, [-1], np.int64(7)))
show(lambda: D.range(3).map(lambda n: tf.range(n)).batch(2))
show(lambda: D.from_tensor_slices({"s": ["a", "bc", ""], "t": ([1, 2, 3], [[1.0]] * 3)}).batch(2))
show(lambda: D.from_tensor_slices(["a b", " c"]).map(lambda s: tf.string_split([s]).values))
show(lambda: D.from_tensor_slices(["1", "x", "2.5"]).map(tf.string_to_number))
show(lambda: D.from_tensor_slices(([1, 2], [3])))
show(lambda: D.range(2).concatenate(D.from_tensors(1.0)))
show(lambda: D.range(2).filter(lambda n: n))
show(lambda: D.range(2).flat_map(lambda n: n))
show(lambda: D.from_generator(lambda k: (("x", [n]) for n in range(k)), (tf.string, tf.float32), args=[2]))
show(lambda: D.range(2).map(lambda n: tf.py_func(lambda m: m + 5, [n], tf.int64)))
show(scaled)
show(lambda: tf.data.TextLineDataset(["a.txt"]).map(lambda s: tf.decode_csv(s, [[0], ["?"]], na_value="NA")))
show(lambda: tf.data.TextLineDataset("b.gz", "GZIP"))
show(lambda: D.list_files("*.txt"))
show(lambda: D.list_files(["./*.rec"], shuffle=False))
show(lambda: tf.data.FixedLengthRecordDataset("a.txt", 7, header_bytes=1, footer_bytes=2))
show(lambda: tf.data.TFRecordDataset("packed.rec", "ZLIB").map(lambda r: tf.parse_single_example(r, FIXED)))
show(lambda: tf.data.TFRecordDataset("plain.rec").batch(2).map(lambda r: tf.parse_example(r, FIXED)))
show(lambda: tf.data.TFRecordDataset("plain.rec").map(varying))
show(lambda: D.from_tensors(b"\1\0\2\1").map(lambda raw: tf.decode_raw(raw, tf.int16)))

tf.set_random_seed(3)
handle = tf.placeholder(tf.string, [])
element = tf.data.Iterator.from_string_handle(handle, tf.int64, []).get_next()
iterators = [D.range(3).make_one_shot_iterator(), D.range(6).shuffle(6).repeat(2).make_one_shot_iterator()]
names = tf.train.string_input_producer(["a.txt"], num_epochs=2)
lines = tf.train.batch(tf.TextLineReader(1).read(names), 3, allow_smaller_final_batch=True)
records = tf.TFRecordReader().read(tf.train.string_input_producer(["plain.rec"], 1))
rows = tf.train.slice_input_producer([[1, 2, 3, 4], ["a", "b", "c", "d"]], num_epochs=2)
queue = tf.RandomShuffleQueue(9, 0, tf.int32, [[]])
fill, close, draw = queue.enqueue_many([list(range(7))]), queue.close(), queue.dequeue_many(2)
unused = tf.parse_single_example("", FIXED), tf.parse_example([""], FIXED), tf.train.shuffle_batch([1], 2, 10, 3)
print(" ".join(op.name for op in tf.get_default_graph().get_operations()))
with tf.Session() as sess:
    first, second = sess.run([each.string_handle() for each in iterators])
    print(sess.run(element, {handle: first}), drain(sess, element, {handle: second}))
    print(drain(sess, element, {handle: first}))
    sess.run(fill)
    sess.run(close)
    print(drain(sess, draw), sess.run(queue.size()), drain(sess, fill)[0])
    sess.run(tf.local_variables_initializer())
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    print(drain(sess, lines), drain(sess, records.key), drain(sess, rows), coord.should_stop(), sep="\n")
    coord.request_stop()
    coord.join(threads)
