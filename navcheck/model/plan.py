"""What a run is: everything but the target's answers that its verdict depends on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from navcheck.model.case import Case, Entry
from navcheck.model.catalog import Catalog
from navcheck.model.json_data import digest
from navcheck.model.run import CaseResult, RunInfo
from navcheck.model.settings import GateRules


@dataclass(frozen=True, slots=True)
class BaselineCase:
    """How one case did in the baseline: a line of baseline.jsonl."""

    # A hash of the labels that it had then.
    labels: str
    result: CaseResult

    @classmethod
    def of(cls, case: Case, result: CaseResult) -> "BaselineCase":
        """Reduce a result to what shows a regression: its verdicts, its findings, and whether panels were judged."""
        scores = {name: score for name, score in result.scores.items() if name == "rows_proved_rate"}
        kept = CaseResult(
            id=case.id,
            prompt="",
            verdict=result.verdict,
            findings=result.findings,
            scores=scores,
            attempts=result.attempts,
        )
        return cls(digest(case.labels), kept)


class Gating(NamedTuple):
    """The gate's rules, with the verdicts of the baseline that they name, by case id."""

    rules: GateRules
    baseline: Mapping[str, BaselineCase] = {}


@dataclass(frozen=True, repr=False)
class Plan:
    """The cases, the catalog, the target, the settings and the gate of one run.

    It is stored whole, so the run gets the same verdict on any machine, with no config and no other run at hand.
    """

    info: RunInfo
    entries: Sequence[Entry]
    catalog: Catalog | None = None
    baseline: Mapping[str, BaselineCase] = field(default_factory=dict)

    @property
    def gating(self) -> Gating:
        return Gating(self.info.rules, self.baseline)

    def gated_by(self, gating: Gating) -> "Plan":
        return replace(self, info=replace(self.info, rules=gating.rules), baseline=gating.baseline)

    def comparable(self) -> dict[str, CaseResult]:
        """The baseline's results on this plan's cases. A relabelled case is a new one, and has none."""
        return {
            case.id: before.result
            for case, _, _ in self.entries
            if (before := self.baseline.get(case.id)) and before.labels == digest(case.labels)
        }


def distinct(*groups: Iterable[str]) -> tuple[str, ...]:
    """The lines of all the groups, in order, each once."""
    return tuple(dict.fromkeys(line for group in groups for line in group))
