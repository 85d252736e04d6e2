"""Judging a task: the record of what the student did, and the checks that look at it."""
