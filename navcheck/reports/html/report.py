"""The report of a run, and the same page for one smoke."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from navcheck.judging.outcome import Outcome
from navcheck.judging.standing import every_outcome
from navcheck.model.finding import HEAVIEST_FIRST
from navcheck.reports.html import sections
from navcheck.reports.html.cases import Listed, list_cases, pack_cases
from navcheck.reports.html.page import write_page
from navcheck.reports.html.screenshots import Screenshots
from navcheck.reports.html.trends import trends
from navcheck.review.summary import summarise_reviews
from navcheck.store.index import Store
from navcheck.store.run import StoredRun


def write_report(run: StoredRun, store: Store) -> Path:
    """Write a run's answers and pages, beside the earlier runs in `store`."""
    outcomes = every_outcome(run)
    cases = list_cases(outcomes)
    stages = sections.stages(cases, run.info.settings.offers, charted=True)
    breakdowns, variables, confusions = _slices(outcomes[0], cases)
    rates = [breakdowns, variables, trends(run, store)]
    breakdowns, variables, history = map(_answers_only, rates) if outcomes[-1].smoke else rates
    parts = [stages, breakdowns, variables, confusions, history, sections.reviews(summarise_reviews(run))]
    return _write(run.folder / "report.html", "report", outcomes, cases, parts)


def write_review_page(pages: Outcome) -> Path:
    """Every smoke run ends with this, so it draws no chart and reads no other run."""
    cases = list_cases([pages])
    parts = [sections.stages(cases, (), charted=False), *_slices(pages, cases)]
    return _write((pages.smoke_folder or pages.run.folder) / "review.html", "smoke", [pages], cases, parts)


def _slices(outcome: Outcome, cases: Sequence[Listed]) -> list[sections.Section | None]:
    return [sections.breakdowns(outcome.summary), sections.variables(outcome.summary), sections.confusions(cases)]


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
    run, gates = outcomes[0].run, [sections.gate(outcome) for outcome in outcomes]
    screenshots, verdicts = Screenshots(run.folder), Counter(case.verdict for case in cases)
    rows, details = pack_cases(cases, run, screenshots)
    write_page(
        path,
        "report.html.jinja",
        kind=kind,
        run=run.info,
        smoke=outcomes[-1].smoke,
        gates=gates,
        passed=all(gate.passed for gate in gates),
        figures=sections.headline_figures(outcomes[0].summary, "Answers: " if len(outcomes) > 1 else ""),
        sections=[part for part in parts if part],
        verdicts={verdict: verdicts[verdict] for verdict in HEAVIEST_FIRST if verdicts[verdict]},
        rows=rows,
        details=details,
        screenshots=screenshots,
    )
    return path
