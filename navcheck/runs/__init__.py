"""Asking a target, and storing and reading what came of it."""
