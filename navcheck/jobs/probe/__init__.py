"""States made from the catalog, the links that a builder gives for them, and their failures in groups."""
