"""The gradebooks of Canvas and Moodle, and an autograder for Gradescope."""
