"""Text files, TOML, URLs, secrets and tasks: what the other folders share."""
