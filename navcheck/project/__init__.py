"""Combines the config file with command-line flags into one immutable plan for a run."""
