"""Types only: wire frames, actor messages, decisions and config."""
