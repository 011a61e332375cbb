"""Card arithmetic: hand ranks, ranges, equity, search, and the workers that run them."""
