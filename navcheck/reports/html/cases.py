"""A case as cases.js takes it: every value already put into words, and what is empty left out."""

from typing import Any

from navcheck.model.run import CaseResult
from navcheck.model.smoke import SmokeResult, VariableCheck
from navcheck.model.text import show
from navcheck.reports import wording
from navcheck.reports.html.screenshots import Screenshots
from navcheck.runs.outcome import Outcome


def describe_cases(outcome: Outcome, screenshots: Screenshots) -> list[dict[str, Any]]:
    """Worst first."""
    blocking, described = set(outcome.summary.gate.blocking), []
    for result in wording.worst_first(outcome):
        fields = _verdict(result, outcome) | {"blocking": result.id in blocking}
        if isinstance(result, SmokeResult):
            fields |= _page(result, screenshots)
        described.append({name: value for name, value in fields.items() if value})
    return described


def _verdict(result: CaseResult, outcome: Outcome) -> dict[str, Any]:
    findings = [
        {"stage": fault.stage, "code": fault.code, "weight": fault.weight, "message": fault.message}
        for fault in result.findings
    ]
    if result.error and not findings:
        findings.append({"code": result.error.type, "weight": "error", "message": result.error.message})
    return {
        "id": result.id,
        "prompt": result.prompt,
        "verdict": result.verdict,
        "remarks": wording.remarks(result, outcome.summary),
        "findings": findings,
        "dashboard": result.dashboard,
        "url": result.url,
        "again": outcome.again(result.id),
    }


def _page(result: SmokeResult, screenshots: Screenshots) -> dict[str, Any]:
    return {
        "finalUrl": result.final_url if result.final_url != result.url else None,
        "checks": [_check(check) for check in result.checks],
        "screenshot": screenshots.add(result.screenshot),
        "contrastScreenshot": screenshots.add(result.contrast_screenshot),
        "contrast": result.contrast,
        "consoleErrors": result.console_errors,
        "failedRequests": result.failed_requests,
        "trace": result.trace,
    }


def _check(check: VariableCheck) -> dict[str, Any]:
    return {
        "variable": check.variable,
        # Bare, like the control's text beside it.
        "expected": check.expected if check.expected and isinstance(check.expected, str) else show(check.expected),
        "shown": check.shown,
        "shownRight": check.shown_right,
        "applied": check.applied,
        "contrasts": [
            {"change": note.change, "url": note.url, "differs": note.differs, "remark": note.remark}
            for note in check.contrasts
        ],
        "unchanged": check.unchanged,
    }
