"""Cases that nobody has to type: written from the catalog, or reworded from other cases."""
