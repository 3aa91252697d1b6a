"""The systems under test. A target gets a request and never sees the labels."""
