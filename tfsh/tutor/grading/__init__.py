"""From a student's hand-in to a gradebook."""
