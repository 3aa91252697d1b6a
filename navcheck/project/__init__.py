"""The config overlaid with flags, down to one frozen plan."""
