"""Which links to open, and what their pages prove."""
