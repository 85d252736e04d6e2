# tolerance: 1e-3
import numpy as np
import tensorflow as tf

sess = tf.Session()


def show(call):
    """Print a value, or the kind of error and when it comes."""
    stage = "building"
    try:
        y = call()
        stage = "running"
        value = np.asarray(sess.run(y))
        print(value.dtype, value.shape, value.ravel()[:16].tolist())
    except (TypeError, ValueError, tf.errors.OpError) as error:
        kinds = (tf.errors.InvalidArgumentError, TypeError, ValueError)
        print(stage, [kind.__name__ for kind in kinds if isinstance(error, kind)])


random = np.random.RandomState(0)
for size in (1, 2, 3, 3, 4, 4, 6):
    show(lambda: tf.self_adjoint_eig(random.randn(size, size))[1])
pixels = random.randint(0, 256, [3, 4, 3]).astype(np.uint8)
words = tf.SparseTensor([[0, 0], [0, 1], [2, 0]], ["a", "b", "c"], [3, 2])
show(lambda: tf.edit_distance(words, tf.SparseTensor([[0, 0], [1, 0]], ["b", "c"], [2, 1])))
show(lambda: tf.sparse.to_dense(tf.SparseTensor([[1], [0]], [1, 2], [2])))
show(lambda: tf.SparseTensor([[1], [0]], [1, 2, 3], [2]).values)
show(lambda: tf.segment_sum([1, 2], [1, 0]))
show(lambda: tf.segment_mean([1, 2, -3, -4], [0, 0, 2, 2]))
show(lambda: tf.unsorted_segment_max([1, 2, 3], [0, -1, 0], 2))
show(lambda: tf.bincount([-1]))
show(lambda: tf.bincount([1, 1, 5], maxlength=3))
show(lambda: tf.boolean_mask([1, 2, 3], [True, False]))
show(lambda: tf.einsum("ij,jk->ik", tf.ones([2, 3]), tf.ones([2, 3])))
show(lambda: tf.einsum("ij,ij,ij->", *[tf.fill([2, 3], 2.0)] * 3))
show(lambda: tf.argsort([2, 1, 2, 1], direction="DESCENDING"))
show(lambda: tf.confusion_matrix([0, 3], [0, 1], 2))
show(lambda: tf.reduce_logsumexp([[-np.inf, -np.inf], [1000.0, 1000.0]], 1))
show(lambda: tf.assert_equal(1, 2))
show(lambda: tf.assert_less(2.0, 1.0))
show(lambda: tf.cross([1.0, 2.0], [3.0, 4.0]))
show(lambda: tf.lgamma([0.0, -1.0, -2.5, 30.0]))
show(lambda: tf.image.decode_png(tf.image.encode_png(pixels)))
show(lambda: tf.image.decode_png(tf.image.encode_png(pixels[:, :, :1]), 3))
show(lambda: tf.image.decode_png("picture.png"))
show(lambda: tf.image.resize_images(pixels, [2, 3]))
show(lambda: tf.image.resize_images(pixels[:, :, 0], [2, 3]))
show(lambda: tf.image.rgb_to_grayscale(pixels))
show(lambda: tf.image.adjust_brightness(pixels, 0.3))
show(lambda: tf.image.convert_image_dtype(pixels, tf.int16))
show(lambda: tf.image.crop_to_bounding_box(pixels, 2, 0, 2, 2))
show(lambda: tf.image.resize_image_with_crop_or_pad(tf.placeholder_with_default(pixels, [None, None, 3]), 6, 1))
show(lambda: tf.image.central_crop(tf.placeholder_with_default(pixels, [None, None, 3]), 0.3))
fed = tf.sparse_placeholder(tf.float32)
value = sess.run(fed, {fed: tf.SparseTensorValue([[0, 1]], [7], [2, 2])})
print(type(value).__name__, value.values, words.eval(session=sess).dense_shape, words.shape)
