"""Whole jobs, put together from the layers below. The command line and the Python API both call these."""
