"""Offline tools that tell whether a change made the bot better."""
