"""The report of a run, and the same page for one smoke."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from navcheck.model.finding import HEAVIEST_FIRST
from navcheck.reports.html import headline, sections
from navcheck.reports.html.cases import Listed, list_cases, menus, pack_cases
from navcheck.reports.html.page import write_page
from navcheck.reports.html.screenshots import Screenshots
from navcheck.reports.html.trends import trends
from navcheck.runs.outcome import Outcome
from navcheck.runs.reviews.summary import summarise_reviews
from navcheck.runs.standing import every_outcome
from navcheck.runs.store.index import Store
from navcheck.runs.store.run import StoredRun

_SCRIPTS = ("address.js", "evidence.js", "zoom.js", "cases.js")


def write_report(run: StoredRun, store: Store) -> Path:
    """Write a run's answers and pages, beside the earlier runs in `store`."""
    outcomes = every_outcome(run)
    answers, catalog = outcomes[0].summary, run.catalog
    cases = list_cases(outcomes)
    stages = sections.stages(cases, run.info.settings.offers, charted=True, labelled=not run.info.settings.is_audit)
    rates, history = [sections.breakdowns(answers, catalog), sections.variables(answers, catalog)], trends(run, store)
    if outcomes[-1].smoke:
        rates = [headline.answers_section(answers), *map(_answers_only, rates)]
    earlier = _answers_only(history) if outcomes[-1].smoke and not run.info.for_pages else history
    parts = [stages, *rates, sections.confusions(cases, catalog), earlier, sections.reviews(summarise_reviews(run))]
    return _write(run.folder / "report.html", "report", outcomes, cases, parts)


def write_review_page(pages: Outcome) -> Path:
    """Write the page of one smoke. Every smoke ends with this, so it draws no chart and reads no other run."""
    cases, catalog = list_cases([pages]), pages.run.catalog
    parts = [
        sections.stages(cases, (), charted=False),
        sections.breakdowns(pages.summary, catalog),
        sections.variables(pages.summary, catalog),
        sections.confusions(cases, catalog),
    ]
    return _write((pages.smoke_folder or pages.run.folder) / "review.html", "smoke", [pages], cases, parts)


def _answers_only(part: sections.Section | None) -> sections.Section | None:
    """Beside a smoke's verdicts, a rate that leaves them out has to say so."""
    return part and replace(part, lead=f"{part.lead} Answers only: pages are not counted.")


def _write(
    path: Path,
    kind: str,
    outcomes: Sequence[Outcome],
    cases: Sequence[Listed],
    parts: Sequence[sections.Section | None],
) -> Path:
    run, gates = outcomes[0].run, [headline.gate(outcome) for outcome in reversed(outcomes)]
    dead = sections.find_dead_filters(cases, run.catalog)
    screenshots, verdicts = Screenshots(run.folder), Counter(case.verdict for case in cases)
    rows, details = pack_cases(cases, run, screenshots)
    write_page(
        path,
        "report.html.jinja",
        styles=("page.css",),
        scripts=_SCRIPTS,
        kind=kind,
        run=run.info,
        smoke=outcomes[-1].smoke,
        gates=gates,
        passed=all(gate.passed for gate in gates),
        rules=headline.rules(outcomes),
        dead=dead,
        figures=headline.figures(outcomes[-1]),
        sections=[part for part in (sections.dead_filters(dead), *parts) if part],
        menus=menus(cases),
        verdicts={verdict: verdicts[verdict] for verdict in HEAVIEST_FIRST if verdicts[verdict]},
        rows=rows,
        details=details,
        screenshots=screenshots,
    )
    return path
