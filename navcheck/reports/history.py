"""Runs side by side, in a terminal."""

from collections.abc import Sequence

from navcheck.reports import wording
from navcheck.reports.terminal import table
from navcheck.runs.history import Record
from navcheck.scoring.measures import MEASURES
from navcheck.scoring.metrics import NOTHING

HEADLINE = ("pass_rate", "unsafe_rate", "dashboard_mrr", "binding_exact_match_rate", "deep_link_valid_rate")


def _commit(record: Record) -> str:
    return (record.commit or "")[:8] + "+" * bool(record.commit and record.dirty)


def print_history(records: Sequence[Record], names: Sequence[str] = tuple(MEASURES)) -> None:
    names = [name for name in names if any(record.metrics.get(name) is not None for record in records)]
    rows = []
    for one in records:
        gate = "pass" if one.passed else "FAIL"
        figures = [wording.figure(name, one.metrics.get(name)) for name in names]
        facts = [one.run_id, one.command, _commit(one), one.target, one.options_text, gate, str(one.cases)]
        rows.append(facts + figures)
    table(("run", "command", "commit", "target", "options", "gate", "cases", *names), rows, text_columns=6)


def print_leaderboard(ranked: Sequence[Record], name: str) -> None:
    values = [record.metrics.get(name) for record in ranked]
    rows = (
        (
            *(str(values.index(value) + 1), one.target, one.options_text, one.run_id, _commit(one)),
            wording.figure(name, value),
            wording.counted(one.details.get(name, NOTHING)),
            wording.interval(one.details.get(name, NOTHING)),
        )
        for one, value in zip(ranked, values, strict=True)
    )
    table(("place", "target", "options", "run", "commit", name, "count", "95% interval"), rows, text_columns=5)
