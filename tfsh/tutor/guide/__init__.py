"""Taking a course at the prompt: the student's place, progress and screens."""
