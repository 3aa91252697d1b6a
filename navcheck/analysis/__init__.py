"""What runs show together: comparisons, history and statistics."""
