"""What is kept on disk: the data folder, the store and the recordings."""
