"""A run beside the earlier runs of its target. Of those, summaries are read and answers are not."""

from contextlib import suppress

from navcheck.model.errors import NavcheckError
from navcheck.model.run import RunInfo, Summary
from navcheck.model.text import count
from navcheck.reports.html import charts
from navcheck.reports.html.sections import RATES, Cell, Section, Table, rate
from navcheck.runs.history import target_label
from navcheck.runs.standing import summary_of
from navcheck.runs.store.index import Store
from navcheck.runs.store.run import StoredRun

MOST_RUNS = 100
_MOST_UNFOLDED = 6


def _earlier(run: StoredRun, store: Store) -> list[StoredRun]:
    """The finished runs of the same target that came before this one, oldest first."""
    found: list[StoredRun] = []
    for other in reversed(store.runs()):
        # An unfinished or damaged run has no figures to show.
        with suppress(NavcheckError):
            is_same_target = target_label(other.info) == target_label(run.info)
            if other.info.run_id < run.info.run_id and is_same_target and other.summary:
                found.append(other)
        if len(found) == MOST_RUNS:
            break
    return found[::-1]


def _time(run: StoredRun) -> str:
    return run.info.time[:19].replace("T", " ")


def _options(run: StoredRun) -> str:
    given = {name: value for name, value in run.info.target.options.items() if value}
    return "; ".join(
        f"{name}: {', '.join(map(str, value)) if isinstance(value, list | tuple) else value}"
        for name, value in given.items()
    )


def _figures(run: StoredRun) -> Summary | None:
    """The summary of what a run was made for: a smoke's pages, or else its answers. None if that is damaged."""
    try:
        return summary_of(run) if run.info.for_pages else run.summary
    except NavcheckError:
        return None


def _is_comparable(other: RunInfo, info: RunInfo) -> bool:
    """Whether two runs belong on one line. A repeat of one failing case would be drawn as a fall to 0%."""
    if (other.for_pages, other.settings.is_audit) != (info.for_pages, info.settings.is_audit):
        return False
    if other.cases_hash == info.cases_hash:
        return True
    if any(one.selection or one.shard for one in (other, info)):
        return False
    # Each day's log is another file, while a suite keeps its files as it grows.
    return info.settings.is_audit or bool(dict(other.case_files).keys() & dict(info.case_files).keys())


def _cases(other: RunInfo, summary: Summary | None, info: RunInfo) -> Cell:
    number = count(sum(summary.verdicts.values()), "page" if other.for_pages else "case") if summary else "–"
    if other.shard:
        return Cell(number, f"shard {other.shard.index} of {other.shard.total}")
    return Cell(number, "a selection" if other.selection else "other cases" * (other.cases_hash != info.cases_hash))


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
    runs = [(one, _figures(one)) for one in (*earlier, run)]
    charted = [(one, summary) for one, summary in runs if summary and _is_comparable(one.info, run.info)]
    ticks = {one.info.run_id: f"#{number}" for number, (one, _) in enumerate(charted, 1)} if charted[1:] else {}
    names = [name for name in RATES if any(summary and summary.metrics.get(name) is not None for _, summary in runs)]
    drawn = [
        (RATES[name], charts.line([(*_labels(one, ticks), summary.metrics.get(name)) for one, summary in charted]))
        for name in names
        if ticks and any(summary.metrics.get(name) is not None for _, summary in charted)
    ]
    rows = [
        [
            Cell(ticks.get(one.info.run_id, "–"), "this run" * (one is run)),
            Cell(one.info.run_id, _time(one)),
            Cell(one.info.command, _options(one)),
            _cases(one.info, summary, run.info),
            Cell((one.info.git_commit or "–")[:10]),
            _gate(one),
            *(rate(name, summary.details.get(name) if summary else None) for name in names),
        ]
        for one, summary in reversed(runs)
    ]
    headings = ["Point", "Run, time (UTC)", "Command, options", "Cases", "Commit", "Gate"]
    headings += [RATES[name] for name in names]
    table = Table(headings, rows, "The runs, newest first" * (len(rows) > _MOST_UNFOLDED))
    lead = _lead(run, [one for one, _ in charted if one is not run], len(earlier))
    return Section("trends", "Trends", lead, [table], drawn)


def _labels(run: StoredRun, ticks: dict[str, str]) -> tuple[str, str]:
    """A run's label on the axis, and its tooltip."""
    tick = ticks[run.info.run_id]
    return tick, ", ".join(filter(None, [f"{tick} {run.info.run_id}", _time(run), _options(run)]))


def _lead(run: StoredRun, charted: list[StoredRun], stored: int) -> str:
    """Say what is drawn. `charted` are the earlier runs that are, out of `stored`."""
    name = run.info.target.name
    if not charted:
        return f"No earlier run of {name} judged the same cases in the same way, so nothing is drawn."
    subject = "This run's pages" if run.info.for_pages else "This run"
    lead = f"{subject}, on the right, after {count(len(charted), 'earlier run')} of {name}."
    if unlike := sum(other.info.cases_hash != run.info.cases_hash for other in charted):
        lead += f" {unlike:,} of them had other cases or labels, so a step may not be a change in the system."
    if left_out := stored - len(charted):
        lead += f" Listed but not drawn: {count(left_out, 'run')} of other cases, such as a shard, or of another kind."
    return lead
