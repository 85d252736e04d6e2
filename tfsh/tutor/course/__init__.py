"""Lessons as files: reading, testing and building them."""
