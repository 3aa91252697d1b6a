"""Reading, selecting, validating and self-checking cases."""
