"""The page on which a person reviews a smoke run's screenshots."""

from pathlib import Path

from navcheck.reports.html.cases import describe_cases
from navcheck.reports.html.page import write_page
from navcheck.reports.html.screenshots import Screenshots
from navcheck.runs.smoke_store import StoredSmoke


def write_review_page(smoke: StoredSmoke) -> Path:
    path, screenshots = smoke.folder / "review.html", Screenshots(smoke.run.folder)
    write_page(
        path,
        "review.html.jinja",
        run=smoke.run.info,
        smoke=smoke.info,
        summary=smoke.summary,
        nothing_judged=smoke.outcome.why_nothing_was_judged,
        cases=describe_cases(smoke.outcome, screenshots),
        screenshots=screenshots,
    )
    return path
