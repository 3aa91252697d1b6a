"""Which links to open, and what their pages prove. All but `inspector` is pure."""
