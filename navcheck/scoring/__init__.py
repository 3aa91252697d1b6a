"""Judge: from answers and pages to findings, verdicts, metrics and the gate. Pure."""
