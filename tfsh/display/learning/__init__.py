"""The views of a model as it learns: `model`, `backprop` and `monitor`. Each is plain data, with its text apart."""
