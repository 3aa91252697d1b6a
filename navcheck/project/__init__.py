"""Read: turns the config, the cases, the catalog and the flags into frozen values."""
