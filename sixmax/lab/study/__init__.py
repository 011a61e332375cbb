"""What the hands that were played say about the players."""
