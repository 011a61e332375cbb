"""Betting and side pots."""
