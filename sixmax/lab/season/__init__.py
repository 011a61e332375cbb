"""Whole seasons, with carried stacks and the live seat rules, and what their scores forecast."""
