"""Ops that report on a run: Print, and the summaries for TensorBoard."""
