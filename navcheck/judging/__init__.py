"""From what a run stored to its verdicts and its gate."""
