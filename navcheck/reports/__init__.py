"""Report: one file for each output format."""
