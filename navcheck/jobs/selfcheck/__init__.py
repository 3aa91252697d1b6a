"""Shows that the scorer tells right answers to a project's cases from wrong ones."""
