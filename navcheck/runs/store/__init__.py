"""A run on disk: write, read, save and find it."""
