"""Hands with no socket: the dealer, what a seat sees, the fields of opponents, and luck."""
