"""Worksheets as one offline form."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from navcheck.model.worksheet import QUESTIONS, FixCategory, ReviewerVerdict
from navcheck.reports.html.page import write_page
from navcheck.reports.html.screenshots import Screenshots
from navcheck.review.subjects import Subject
from navcheck.store.run import StoredRun

_LONGEST_REPLY = 20_000


def write_form(path: Path, run: StoredRun, subjects: Sequence[Subject], reviewer: str) -> None:
    screenshots = Screenshots(run.folder)
    cases = [
        {
            "id": subject.case_id,
            "prompt": subject.prompt,
            "facts": {
                "asOf": subject.as_of,
                "error": subject.error,
                "dashboard": subject.dashboard,
                "bindings": _as_text(subject.bindings),
                "reply": _as_text(subject.reply),
            },
            "url": subject.url,
            "screenshot": screenshots.add(subject.screenshot),
        }
        for subject in subjects
    ]
    write_page(
        path,
        "form.html.jinja",
        styles=("page.css", "form.css"),
        script_file="form.js",
        data={"run": run.info.run_id, "reviewer": reviewer, "questions": list(QUESTIONS), "cases": cases},
        questions=QUESTIONS,
        verdicts=[(verdict, verdict.title()) for verdict in get_args(ReviewerVerdict)],
        categories=get_args(FixCategory),
        screenshots=screenshots,
    )


def _as_text(data: object) -> str | None:
    """Made here, because JavaScript would round a long number."""
    if data is None:
        return None
    text = json.dumps(data, indent=2, ensure_ascii=False)
    return text if len(text) <= _LONGEST_REPLY else text[:_LONGEST_REPLY] + "\n… The rest is in answers.jsonl."
