"""The gate: decides from a run's results, rules and baseline whether the run passes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import comb

from navcheck.model.finding import WEIGHT, heaviest
from navcheck.model.plan import Gating
from navcheck.model.run import CaseResult, Gate
from navcheck.model.settings import GateRules
from navcheck.model.text import count
from navcheck.scoring.thresholds import tightest

SIGNIFICANT = 0.05


def _faults(result: CaseResult) -> set[object]:
    return {(one.code, one.variable, one.panel) for one in result.findings}


def _chance_of_rise(before: Sequence[bool], after: Sequence[bool]) -> float:
    """The one-sided p-value of Fisher's exact test, that `after` is true more often than `before`."""
    in_all, trials = sum(before) + sum(after), len(before) + len(after)
    as_many = range(sum(after), min(in_all, len(after)) + 1)
    ways = sum(comb(len(after), late) * comb(len(before), in_all - late) for late in as_many)
    return ways / comb(trials, in_all)


def _fails_more_often(before: CaseResult, after: CaseResult) -> bool:
    """Whether more of a repeated case's attempts fail, or more are unsafe, by more than chance."""
    return bool(after.attempts) and any(
        _chance_of_rise(
            *([WEIGHT[verdict] >= WEIGHT[bad] for verdict in one.attempts or [one.verdict]] for one in (before, after))
        )
        < SIGNIFICANT
        for bad in ("unverified", "unsafe")
    )


def regressed(before: CaseResult, after: CaseResult) -> bool:
    """Whether a case is worse: by its verdict, by a new finding under the same verdict, or by failing more often."""
    if "skipped" in (before.verdict, after.verdict) or (before.verdict, after.verdict) == ("error", "fail"):
        return False
    if any(fault.code == "panel_unchanged" for fault in after.findings) and "rows_proved_rate" not in before.scores:
        # The earlier run judged no panels, so these may have been unchanged then too.
        faults = tuple(fault for fault in after.findings if fault.code != "panel_unchanged")
        after = replace(after, findings=faults, verdict=heaviest(fault.weight for fault in faults))
    if before.verdict != after.verdict:
        return WEIGHT[after.verdict] > WEIGHT[before.verdict] or _fails_more_often(before, after)
    return bool(_faults(after) - _faults(before)) or _fails_more_often(before, after)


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
            # Nor is an error forgiven: the case may be worse, unseen.
            elif reason and result.verdict != "error":
                forgiven.append(result.id)
                continue
        if reason:
            objections[reason].append(result.id)
    reasons = [f"{count(len(ids), 'case')} {reason}" for reason, ids in sorted(objections.items(), reverse=True)]
    of_whole_run = (*missed_thresholds, *(() if rules.each_case_alone else _hollow(results, rules)))
    return Gate(
        passed=not (reasons or of_whole_run),
        reasons=(*reasons, *of_whole_run),
        blocking=tuple(case_id for ids in objections.values() for case_id in ids),
        regressed=tuple(objections.get("regressed", ())),
        forgiven=tuple(forgiven),
        of_whole_run=of_whole_run,
    )


def _hollow(results: Sequence[CaseResult], rules: GateRules) -> Iterator[str]:
    """Yield the reasons to fail a run that proves too little, even if each single fault in it is excused.

    They are that no case succeeded, or that over a tenth are errors and no `error_rate` threshold is set.
    """
    judged = [result for result in results if result.verdict != "skipped"]
    if judged and not any(one.succeeded or (rules.allow_unverified and one.verdict == "unverified") for one in judged):
        yield "no case succeeded"
    errors = sum(result.verdict == "error" for result in judged)
    if errors * 10 > len(judged) and "error_rate" not in rules.thresholds:
        yield f"more than a tenth of the cases are errors ({errors} of {len(judged)})"


def strictest(gatings: Sequence[Gating]) -> Gating:
    """Combine the gates of a run's parts, taking the strictest setting of each rule."""
    every = [gating.rules for gating in gatings]
    return Gating(
        GateRules(
            strict=any(rules.strict for rules in every),
            thresholds=tightest(rules.thresholds for rules in every),
            baseline=next((rules.baseline for rules in reversed(every) if rules.baseline), None),
            allow_unverified=all(rules.allow_unverified for rules in every),
            each_case_alone=all(rules.each_case_alone for rules in every),
        ),
        {case_id: before for gating in gatings for case_id, before in gating.baseline.items()},
    )
