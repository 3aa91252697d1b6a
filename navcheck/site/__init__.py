"""Talking to the dashboard product itself."""
