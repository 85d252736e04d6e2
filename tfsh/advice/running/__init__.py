"""The rules that look at a program's runs."""
