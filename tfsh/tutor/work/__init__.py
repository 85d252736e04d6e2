"""A student's work on a task: what is recorded, so that a replay repeats what happened at the prompt."""
