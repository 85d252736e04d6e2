"""A script as a lecture: its steps, the talk that plays them, and the notes."""
