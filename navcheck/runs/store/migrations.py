"""Converts runs stored in earlier formats to today's as they are read. The files themselves are never changed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from navcheck.model.case import Entry
from navcheck.model.plan import BaselineCase
from navcheck.model.run import CaseResult, RunInfo, Summary
from navcheck.model.settings import GateFlags
from navcheck.model.smoke import SmokeInfo


def run_info(info: RunInfo, summary: Summary | None) -> RunInfo:
    """Upgrade a format 1 RunInfo.

    Format 1 put the rules of a resumed run in its summary only, and did not say which rules came from flags.
    """
    rules = summary.rules if summary else info.rules
    made_by = info.arguments[0] if info.command == "merge" and info.arguments else info.command
    flags = GateFlags(strict=rules.strict, thresholds=rules.thresholds)
    return replace(info, rules=rules, flags=flags, for_pages=made_by in ("smoke", "probe"))


def smoke_info(info: SmokeInfo, summary: Summary, results: Sequence[CaseResult]) -> SmokeInfo:
    return replace(info, rules=summary.rules, cases=tuple(result.id for result in results))


def baseline(entries: Sequence[Entry], results: Sequence[CaseResult], summary: Summary) -> dict[str, BaselineCase]:
    """Work a baseline out from what the gate said of each case, since format 1 stored only its id.

    A regressed case is taken to have passed, and a forgiven or successful one to have been as it is now.
    """
    cases, regressed = {entry.case.id: entry.case for entry in entries}, set(summary.gate.regressed)
    compared = regressed.union(summary.gate.forgiven)
    return {
        one.id: BaselineCase.of(
            cases[one.id], replace(one, verdict="pass", findings=()) if one.id in regressed else one
        )
        for one in results
        if one.id in cases and (one.id in compared or one.succeeded)
    }


def with_lesser_findings(
    baseline: Mapping[str, BaselineCase], results: Sequence[CaseResult], summary: Summary
) -> dict[str, BaselineCase]:
    """Complete a format 2 baseline, which kept only unsafe findings and those on panels.

    A case that did not regress is taken to have had the findings and attempts that it has now.
    """
    regressed = set(summary.gate.regressed)
    now = {one.id: one for one in results if one.id not in regressed}

    def completed(before: CaseResult, after: CaseResult) -> CaseResult:
        return replace(before, findings=(*before.findings, *after.findings), attempts=after.attempts)

    return {
        case_id: replace(before, result=completed(before.result, now[case_id])) if case_id in now else before
        for case_id, before in baseline.items()
    }
