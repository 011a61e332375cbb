"""The opponent model's actor."""
