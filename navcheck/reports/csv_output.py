"""Tables for a spreadsheet or a dashboard tool."""

import csv
import io
from collections.abc import Iterable, Sequence

from navcheck.model.text import printable
from navcheck.runs.history import Record
from navcheck.runs.outcome import Outcome


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula, so a leading apostrophe marks it as text."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    text = "\n".join(map(printable, value.split("\n")))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_csv(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([headings, *(map(_cell, row) for row in rows)])
    return text.getvalue()


def outcome_csv(outcome: Outcome) -> str:
    headings = ("run_id", "id", "prompt", "verdict", "known_bug", "findings", "dashboard", "rank", "url")
    rows = (
        (
            outcome.summary.run_id,
            *(one.id, one.prompt, one.verdict, one.known_bug),
            " ".join(fault.code for fault in one.findings),
            *(one.dashboard, one.rank, one.url),
        )
        for one in outcome.results
    )
    return as_csv(headings, rows)


def history_csv(records: Iterable[Record]) -> str:
    """Tidy: a row for each run and metric."""
    facts = ("run_id", "time", "command", "commit", "dirty", "target", "suite", "passed")
    rows = []
    for record in records:
        of_run = [*(getattr(record, fact) for fact in facts), record.options_text]
        for name, metric in record.details.items():
            if metric.value is not None:
                rows.append([*of_run, name, metric.value, metric.count, *(metric.interval or (None, None))])
    return as_csv((*facts, "options", "metric", "value", "count", "low", "high"), rows)
