"""The report of a run, and the same page for one smoke."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from navcheck.judging.outcome import Outcome
from navcheck.model.finding import HEAVIEST_FIRST
from navcheck.reports.html import sections
from navcheck.reports.html.cases import Listed, list_cases, pack_cases
from navcheck.reports.html.page import write_page
from navcheck.reports.html.screenshots import Screenshots
from navcheck.reports.html.trends import trends
from navcheck.review.summary import summarise_reviews
from navcheck.store.index import Store
from navcheck.store.run import StoredRun
from navcheck.store.smoke import StoredSmoke


def write_report(run: StoredRun, store: Store) -> Path:
    """With the run's latest smoke, and the earlier runs in `store`."""
    smoke = StoredSmoke.latest(run)
    outcomes = [Outcome.of(run), *([smoke.outcome] if smoke else [])]
    cases = list_cases(outcomes)
    stages = sections.stages(cases, run.info.settings.offers, charted=True)
    breakdowns, variables, confusions = _slices(outcomes[0], cases)
    rates = [breakdowns, variables, trends(run, store)]
    breakdowns, variables, history = map(_answers_only, rates) if smoke else rates
    parts = [stages, breakdowns, variables, confusions, history, sections.reviews(summarise_reviews(run))]
    return _write(run.folder / "report.html", "report", outcomes, smoke, cases, parts)


def write_review_page(smoke: StoredSmoke) -> Path:
    """Every smoke run ends with this, so it draws no chart and reads no other run."""
    cases = list_cases([smoke.outcome])
    parts = [sections.stages(cases, (), charted=False), *_slices(smoke.outcome, cases)]
    return _write(smoke.folder / "review.html", "smoke", [smoke.outcome], smoke, cases, parts)


def _slices(outcome: Outcome, cases: Sequence[Listed]) -> list[sections.Section | None]:
    return [sections.breakdowns(outcome.summary), sections.variables(outcome.summary), sections.confusions(cases)]


def _answers_only(part: sections.Section | None) -> sections.Section | None:
    """Beside a smoke's verdicts, a rate that leaves them out has to say so."""
    return part and replace(part, lead=f"{part.lead} Answers only: pages are not counted.")


def _write(
    path: Path,
    kind: str,
    outcomes: Sequence[Outcome],
    smoke: StoredSmoke | None,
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
        smoke=smoke and smoke.info,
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
