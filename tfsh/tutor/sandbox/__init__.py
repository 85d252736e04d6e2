"""Runs a program that nobody trusts: in a process of its own, within limits, and away from the files."""
