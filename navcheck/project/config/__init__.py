"""The config file, the environment, and which strings are secret."""
