"""What is built from ops: variables, gradients, optimizers, layers, losses and control flow."""
