"""Training: the optimizers, their learning rates, and moving averages."""
