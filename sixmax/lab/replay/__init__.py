"""Recorded frames through the live decision path, to check, compare and explain decisions."""
