"""A run beside the earlier runs of its target. Of those, summaries are read and answers are not."""

from contextlib import suppress

from navcheck.judging.standing import summary_of
from navcheck.model.errors import NavcheckError
from navcheck.model.text import count
from navcheck.reports.html import charts
from navcheck.reports.html.sections import RATES, Cell, Section, Table, rate
from navcheck.store.index import Store
from navcheck.store.run import StoredRun

MOST_RUNS = 100


def _earlier(run: StoredRun, store: Store) -> list[StoredRun]:
    """Oldest first."""
    found: list[StoredRun] = []
    for other in reversed(store.runs()):
        # An unfinished or damaged run has no figures to show.
        with suppress(NavcheckError):
            if other.info.run_id < run.info.run_id and other.info.target.name == run.info.target.name and other.summary:
                found.append(other)
        if len(found) == MOST_RUNS:
            break
    return found[::-1]


def _time(run: StoredRun) -> str:
    return run.info.time[:16].replace("T", " ")


def _gate(run: StoredRun) -> Cell:
    """Whether the run passed, pages included."""
    try:
        passed = run.summary.passed and summary_of(run).passed
    except NavcheckError:
        return Cell("damaged", tone="fail")
    return Cell("passed") if passed else Cell("failed", tone="fail")


def trends(run: StoredRun, store: Store) -> Section:
    earlier = _earlier(run, store)
    if not earlier:
        return Section("trends", "Trends", f"No earlier run of {run.info.target.name} is stored.")
    runs = [*earlier, run]
    lead = f"This run, on the right, after {count(len(earlier), 'earlier run')} of {run.info.target.name}."
    if unlike := sum(other.info.cases_hash != run.info.cases_hash for other in earlier):
        lead += f" {unlike:,} of them had other cases or labels, so a step may not be a change in the system."
    names = [name for name in RATES if any(one.summary.metrics.get(name) is not None for one in runs)]
    drawn = [
        (RATES[name], charts.line([(_time(one), one.summary.metrics.get(name)) for one in runs])) for name in names
    ]
    rows = [
        [
            Cell(_time(one), "" if one.info.cases_hash == run.info.cases_hash else "other cases"),
            Cell((one.info.git_commit or "–")[:10]),
            _gate(one),
            *(rate(name, one.summary.details.get(name)) for name in names),
        ]
        for one in reversed(runs)
    ]
    table = Table(["Time (UTC)", "Commit", "Gate", *(RATES[name] for name in names)], rows, "The runs, newest first")
    return Section("trends", "Trends", lead, [table], drawn)
