"""The supervisor and what it alone owns: Ray, the store, recordings and metrics."""
