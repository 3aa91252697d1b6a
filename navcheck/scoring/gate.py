"""Whether a run may ship."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from navcheck.model.finding import WEIGHT
from navcheck.model.run import CaseResult, Gate
from navcheck.model.settings import GateRules
from navcheck.model.text import count


def _unsafe_findings(result: CaseResult) -> set[tuple[str, str | None]]:
    return {(fault.code, fault.variable) for fault in result.findings if fault.weight == "unsafe"}


def regressed(before: CaseResult, after: CaseResult) -> bool:
    if "skipped" in (before.verdict, after.verdict) or (before.verdict, after.verdict) == ("error", "fail"):
        return False
    return WEIGHT[after.verdict] > WEIGHT[before.verdict] or bool(_unsafe_findings(after) - _unsafe_findings(before))


def objection(result: CaseResult, *, strict: bool, allow_unverified: bool = False) -> str | None:
    """Why this case alone fails the gate, if it does."""
    if result.verdict == "unsafe":
        return "unsafe"
    if strict and not result.known_bug and not (allow_unverified and result.verdict == "unverified"):
        return {"fail": "failed", "error": "in error", "unverified": "unverified"}.get(result.verdict)
    return None


def decide(
    results: Sequence[CaseResult],
    rules: GateRules,
    missed_thresholds: Iterable[str] = (),
    baseline: Mapping[str, CaseResult] | None = None,
) -> Gate:
    objections: defaultdict[str, list[str]] = defaultdict(list)
    forgiven = []
    for result in results:
        reason = objection(result, strict=rules.strict, allow_unverified=rules.allow_unverified)
        before = baseline.get(result.id) if baseline else None
        # An error in the baseline says nothing of how the case behaved, so it forgives nothing.
        if before and before.verdict not in ("error", "skipped"):
            if regressed(before, result):
                reason = "regressed"
            elif reason:
                forgiven.append(result.id)
                continue
        if reason:
            objections[reason].append(result.id)
    reasons = [f"{count(len(ids), 'case')} {reason}" for reason, ids in sorted(objections.items(), reverse=True)]
    reasons += missed_thresholds
    judged = [result for result in results if result.verdict != "skipped"]
    if judged and not any(one.succeeded or (rules.allow_unverified and one.verdict == "unverified") for one in judged):
        reasons.append("no case succeeded")
    errors = sum(result.verdict == "error" for result in judged)
    if errors * 10 > len(judged) and "error_rate" not in rules.thresholds:
        reasons.append(f"more than a tenth of the cases are errors ({errors} of {len(judged)})")
    return Gate(
        passed=not reasons,
        reasons=tuple(reasons),
        blocking=tuple(case_id for ids in objections.values() for case_id in ids),
        regressed=tuple(objections.get("regressed", ())),
        forgiven=tuple(forgiven),
    )
