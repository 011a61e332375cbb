"""Tracks a table from its frames, into snapshots and finished hands."""
