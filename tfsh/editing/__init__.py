"""What any editor asks about text that is being typed: completions, help at the cursor, and indentation."""
