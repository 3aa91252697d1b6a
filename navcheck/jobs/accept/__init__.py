"""Writes what a run's pages showed into the catalog."""
