"""From (case, catalog, answer, settings) to findings, verdicts, metrics and the gate. Pure."""
