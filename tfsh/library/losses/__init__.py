"""Whole losses: a loss for each element or example, weighted and then reduced to one number."""
