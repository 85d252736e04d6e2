"""The classes and functions of input pipelines: `tf.data`, queues and readers."""
