"""tfsh: a shell and small language that teaches tensor graphs."""
