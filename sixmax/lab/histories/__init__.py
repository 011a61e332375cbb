"""Hands read from, and written to, files."""
