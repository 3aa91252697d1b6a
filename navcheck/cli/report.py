"""navcheck report."""

from navcheck.cli.options import ARTIFACTS, Artifacts, Run
from navcheck.project.files.text import display_name
from navcheck.reports.html import write_report
from navcheck.reports.terminal import say
from navcheck.runs.store.index import Store


def report(run: Run = "latest", artifacts: Artifacts = ARTIFACTS) -> None:
    """Write a run, its pages and its trends as one HTML file that needs no network."""
    store = Store(artifacts)
    say(display_name(write_report(store.open_to_add_to(run), store)))
