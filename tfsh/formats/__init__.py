"""Files in and out: GraphDef, event files, TensorFlow programs, saved variables and data."""
