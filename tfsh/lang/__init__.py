"""The language: its parser, its interpreter, and the names that it offers."""
