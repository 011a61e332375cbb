"""The supervisor, its bots and their releases."""
