"""The rules that notice mistakes, and the pages that explain each diagnostic."""
