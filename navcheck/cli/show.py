"""The end of every command that gates: write what was asked for, print, and exit by the gate."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import NoReturn

import typer

from navcheck.cli.options import Output
from navcheck.jobs.choices import Progress
from navcheck.model.errors import NavcheckError
from navcheck.model.run import FORMAT
from navcheck.reports import json_output, terminal
from navcheck.runs.outcome import Outcome
from navcheck.runs.saved import save


def warn(message: str) -> None:
    terminal.say(f"Warning: {message}", err=True)


@contextmanager
def working(description: str) -> Iterator[Progress]:
    """A progress bar where a person is watching. What a Python target prints goes to stderr, not among the results."""
    with redirect_stdout(sys.stderr):
        if not sys.stderr.isatty():
            yield lambda done, total: None
            return
        from rich import console, progress

        columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
        with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
            task = bar.add_task(description, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)


def conclude(outcome: Outcome, output: Output) -> NoReturn:
    undone = outcome.why_nothing_was_judged
    if output.output == "json":
        json_output.print_outcome(outcome)
    elif output.output == "compact" and not undone:
        terminal.print_compact(outcome)
    elif output.verbose or not undone:
        terminal.print_outcome(outcome, detailed=output.output == "detailed", verbose=output.verbose)
    if output.save:
        save(outcome.run, output.save)
    if undone:
        raise NavcheckError(undone)
    raise typer.Exit(0 if outcome.summary.passed else 1)


def conclude_skipped(reason: str, output: Output) -> NoReturn:
    if output.output == "json":
        # Nothing was checked, so the run neither passed nor failed.
        json_output.print_json(
            {"format": FORMAT, "run_id": None, "passed": None, "skipped": reason, "metrics": {}, "cases": []}
        )
    terminal.say(reason, "yellow", err=output.output == "json")
    raise typer.Exit(0)
