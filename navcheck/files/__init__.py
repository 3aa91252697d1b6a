"""The one reader of users' files: rows in, each with its line."""
