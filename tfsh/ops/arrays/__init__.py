"""Ops that make tensors, or move their elements about, and compute nothing from them."""
