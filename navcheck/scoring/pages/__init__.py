"""Judges a link's page by what was seen on it and on other pages, and says which to open next."""
