"""Turns a run's stored answers and pages into verdicts and a gate result."""
