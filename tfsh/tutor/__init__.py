"""Guided lessons: their format, checks, progress and grading."""
