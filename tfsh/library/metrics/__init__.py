"""Scores of a model that are gathered over many batches."""
