"""A run's metrics, gate and remarks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from navcheck.model.case import Entry
from navcheck.model.finding import HEAVIEST_FIRST
from navcheck.model.run import CaseResult, RunInfo, Summary
from navcheck.model.text import count, shorten
from navcheck.scoring.gate import decide
from navcheck.scoring.metrics import aggregate, break_down
from navcheck.scoring.thresholds import missed


def summarise(
    info: RunInfo,
    entries: Sequence[Entry],
    results: Sequence[CaseResult],
    baseline: Mapping[str, CaseResult] | None = None,
    notes: Sequence[str] = (),
) -> Summary:
    metrics, breakdowns = aggregate(results), break_down(entries, results)
    gate = decide(results, info.rules, missed(info.rules.thresholds, metrics, breakdowns), baseline)
    verdicts = Counter(result.verdict for result in results)
    remarks = [*notes, *_remarks(info, entries, results)]
    if gate.forgiven:
        remarks.append(f"{count(len(gate.forgiven), 'old fault')} forgiven: no worse than in the baseline.")
    return Summary(
        run_id=info.run_id,
        passed=gate.passed,
        gate=gate,
        rules=info.rules,
        verdicts={verdict: verdicts[verdict] for verdict in HEAVIEST_FIRST if verdicts[verdict]},
        metrics={name: metric.value for name, metric in metrics.items()},
        details=metrics,
        breakdowns=breakdowns,
        notes=tuple(remarks),
    )


def _listed(ids: Sequence[str]) -> str:
    return shorten(", ".join(ids), 600)


def _remarks(info: RunInfo, entries: Sequence[Entry], results: Sequence[CaseResult]) -> Iterator[str]:
    if mended := [result.id for result in results if result.known_bug and result.succeeded and not result.flaky]:
        yield f'{count(len(mended), "known bug")} now passing; set "carried_over" to true for: {_listed(mended)}'
    if flaky := [result.id for result in results if result.flaky]:
        yield f"{count(len(flaky), 'flaky case')}: {_listed(flaky)}"
    if origins := sorted({result.other_origin for result in results if result.other_origin}):
        yield f"Links point to {_listed(origins)}. Set base_url to have links to any other origin fail."
    if info.settings.ranking_only and (unchecked := sum(bool(entry.case.expect) for entry in entries)):
        yield f'The target offers ranking only, so "expect" was not checked in {count(unchecked, "case")}.'
