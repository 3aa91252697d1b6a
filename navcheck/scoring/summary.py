"""Builds a run's summary from its plan and results: metrics, gate result, notes and warnings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from navcheck.model.case import Entry
from navcheck.model.finding import HEAVIEST_FIRST
from navcheck.model.plan import Plan, distinct
from navcheck.model.run import CaseResult, RunInfo, Summary
from navcheck.model.text import count, shorten
from navcheck.scoring.gate import decide
from navcheck.scoring.metrics import aggregate, break_down
from navcheck.scoring.thresholds import missed, value_for

ALL_SKIPPED = "every case was skipped"


def summarise(plan: Plan, results: Sequence[CaseResult], warnings: Sequence[str] = ()) -> Summary:
    """Compute a run's metrics and apply its gate.

    `results` must be in the order of the plan's cases. `warnings` are added to the plan's own.
    """
    info, baseline = plan.info, plan.comparable()
    metrics, breakdowns = aggregate(results), break_down(plan.entries, results)
    notes = [*info.notes, *_remarks(info, plan.entries, results)]
    thresholds = info.rules.thresholds
    # A shard may have no case that counts toward a threshold. Skip that threshold here: the merged run checks it.
    if info.shard and (idle := [name for name in thresholds if value_for(name, metrics, breakdowns) is None]):
        thresholds = {name: bound for name, bound in thresholds.items() if name not in idle}
        notes.append(f"This shard has nothing to count for {_listed(idle)}; navcheck merge checks that.")
    faults = list(missed(thresholds, metrics, breakdowns))
    is_whole = not (info.shard or info.rules.each_case_alone)
    if results and is_whole and all(result.verdict == "skipped" for result in results):
        faults.append(ALL_SKIPPED)
    gate = decide(results, info.rules, faults, baseline)
    if gate.forgiven:
        notes.append(f"{count(len(gate.forgiven), 'old fault')} forgiven: no worse than in the baseline.")
    if info.rules.baseline and results and not baseline:
        unrelated = f"The baseline {info.rules.baseline} has none of these cases, as they are labelled now"
        warnings = [*warnings, f"{unrelated}, so no regression could be seen."]
    verdicts = Counter(result.verdict for result in results)
    return Summary(
        run_id=info.run_id,
        passed=gate.passed,
        gate=gate,
        rules=info.rules,
        verdicts={verdict: verdicts[verdict] for verdict in HEAVIEST_FIRST if verdicts[verdict]},
        metrics={name: metric.value for name, metric in metrics.items()},
        details=metrics,
        breakdowns=breakdowns,
        notes=tuple(notes),
        warnings=distinct(info.warnings, warnings),
    )


def failed_for(summary: Summary, reason: str) -> Summary:
    """Copy a summary and fail its gate, for a reason that concerns the whole run and not one case."""
    gate = summary.gate
    gate = replace(gate, passed=False, reasons=(*gate.reasons, reason), of_whole_run=(*gate.of_whole_run, reason))
    return replace(summary, passed=False, gate=gate)


def _listed(ids: Sequence[str]) -> str:
    return shorten(", ".join(ids), 600)


def _remarks(info: RunInfo, entries: Sequence[Entry], results: Sequence[CaseResult]) -> Iterator[str]:
    if mended := [result.id for result in results if result.known_bug and result.succeeded and not result.flaky]:
        advice = f'set "carried_over" to true for: {_listed(mended)} (or remove "known_bug")'
        yield f"{count(len(mended), 'known bug')} now passing; {advice}"
    if flaky := [result.id for result in results if result.flaky]:
        yield f"{count(len(flaky), 'flaky case')}: {_listed(flaky)}"
    if origins := sorted({result.other_origin for result in results if result.other_origin}):
        yield f"Links point to {_listed(origins)}. Set base_url to have links to any other origin fail."
    in_prose_alone = info.settings.text and not info.settings.reply
    if in_prose_alone and (unchecked := sum(bool(entry.case.expected_category) for entry in entries)):
        yield f'Prose has no category, so "expected_category" was not checked in {count(unchecked, "case")}.'
    if info.target.kind == "page" and (dated := sum(bool(entry.case.as_of) for entry in entries)):
        yield f'A page cannot be told the date, so it did not know the "as_of" of {count(dated, "case")}.'
    asserting = (entry.case.expect or entry.case.expected_says for entry in entries)
    if info.settings.ranking_only and (unchecked := sum(map(bool, asserting))):
        yield f'The target offers ranking only, so "expect" was not checked in {count(unchecked, "case")}.'
