"""Checks the numbers on a page against the table that its dashboard shows. It asks for queries, and runs none."""
