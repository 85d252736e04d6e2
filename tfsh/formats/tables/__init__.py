"""Tables in text, as people really save them. What cannot be read with certainty is an error or a warning."""
