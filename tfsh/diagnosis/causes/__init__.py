"""Looks behind an error for the earlier line that caused it. Each rule knows one cause, and rewrites the help."""
