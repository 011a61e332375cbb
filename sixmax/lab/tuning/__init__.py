"""Fits a model file, and checks a model against real hands."""
