"""Judges a target's answer: its status, ranking, bindings, link and explanation."""
