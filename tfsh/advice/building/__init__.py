"""The rules that look at what a program builds."""
