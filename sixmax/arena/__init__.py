"""A local Open Poker: its rules, its frames, its server and its house bots."""
