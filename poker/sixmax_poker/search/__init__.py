"""Prices the hero's options by playing the rest of the hand against the opponent model."""
