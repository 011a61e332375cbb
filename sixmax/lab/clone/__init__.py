"""Fits a field of clones to real hands, and checks it."""
