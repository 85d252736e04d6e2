"""Builds the static site from the sources in web/, and serves it. Start at `assembly.py`."""
