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


show(lambda img: tf.image.resize_images(img, [3, 7]))
show(lambda imgs: tf.image.resize_images(imgs, [3, 7], tf.image.ResizeMethod.NEAREST_NEIGHBOR, True))
show(lambda img: tf.image.flip_left_right(img))
show(lambda imgs: tf.image.flip_up_down(imgs))
show(lambda img: tf.image.random_flip_left_right(img))
show(lambda imgs: tf.image.random_flip_left_right(imgs))
show(lambda img: tf.image.transpose_image(img))
show(lambda img: tf.random_crop(img, [2, 2, 3]))
show(lambda img: tf.image.central_crop(img, 0.5))
show(lambda img: tf.image.crop_to_bounding_box(img, 1, 2, 2, 2))
show(lambda img: tf.image.pad_to_bounding_box(img, 0, 1, 5, 7))
show(lambda img: tf.image.resize_image_with_crop_or_pad(img, 2, 8))
show(lambda img: tf.image.per_image_standardization(img))
show(lambda img: tf.image.rgb_to_grayscale(img))
show(lambda img: tf.image.grayscale_to_rgb(img[:, :, :1]))
show(lambda img: tf.image.convert_image_dtype(tf.image.convert_image_dtype(abs(img), tf.uint8), tf.float32))
show(lambda img: tf.image.convert_image_dtype(img * 2, tf.uint8, saturate=True))
show(lambda img: tf.image.random_brightness(img, 0.5))
show(lambda img: tf.stop_gradient(tf.image.random_contrast(img, 0.5, 1.5)))
