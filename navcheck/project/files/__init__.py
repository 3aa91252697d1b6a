"""Reads users' files into rows, each with its line number."""
