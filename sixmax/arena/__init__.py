"""A local Open Poker: its WebSocket server, lobby and REST API."""
