"""Ask: connects to a target, and asks it every case."""
