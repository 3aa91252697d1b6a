"""Checks a log of what a live assistant was asked and answered, with no labels."""
