"""Views of values, graphs and diagnostics, as plain text or through rich."""
