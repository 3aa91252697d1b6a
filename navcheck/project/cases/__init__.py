"""Reading, selecting, validating and writing cases."""
