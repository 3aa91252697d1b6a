"""Runs the command line, for `python -m navcheck`."""

from navcheck.cli import main

main()
