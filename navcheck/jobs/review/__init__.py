"""Has a model fill a run's worksheets."""
