"""The ops of neural networks: activations, convolution, pooling and losses."""
