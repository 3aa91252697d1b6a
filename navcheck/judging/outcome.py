"""A run's stored answers, scored and gated."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from navcheck.asking.redaction import basis
from navcheck.model.case import Case
from navcheck.model.run import Attempt, CaseResult, Failure, Summary
from navcheck.model.settings import GateRules
from navcheck.products.sitemap import SiteMap
from navcheck.scoring.summary import summarise
from navcheck.scoring.verdict import combine, score_attempt
from navcheck.store.run import StoredRun

Baseline = Mapping[str, CaseResult]

_NOT_ASKED = Failure("not_asked", "the run holds no answer to this prompt")
_REDACTED = Failure("redacted", "a secret in the reply decides the verdict, and was not stored; ask the target again")


# asyncio.run takes the repr of its result, which for a large run would cost a second and its size again in memory.
@dataclass(frozen=True, repr=False)
class Outcome:
    """What a command found, for any output to show."""

    run: StoredRun
    summary: Summary
    results: Sequence[CaseResult]
    # The command and arguments that made it.
    arguments: Sequence[str] = ()
    # Where the results lie when they are a browser's; they are then SmokeResults.
    smoke_folder: Path | None = None

    @classmethod
    def of(cls, run: StoredRun) -> "Outcome":
        return cls(run, run.summary, run.results, run.info.arguments)

    def again(self, case_id: str) -> str | None:
        """The command that repeats one case."""
        return shlex.join(["navcheck", *self.arguments, "--id", case_id, "--verbose"]) if self.arguments else None

    @property
    def why_nothing_was_judged(self) -> str | None:
        judged = [result for result in self.results if result.verdict != "skipped"]
        if self.results and not judged:
            return "Every case was skipped, so nothing was checked."
        # A page that did not load was still answered for, and has a finding.
        if judged and all(result.verdict == "error" and not result.findings for result in judged):
            first = judged[0]
            cause = f"{first.error.type}: {first.error.message}" if first.error else ""
            return f"Not one case was answered ({self.run.info.target.address or self.run.info.target.name}). {cause}"
        return None


def score_run(
    run: StoredRun, baseline: Baseline | None = None, notes: Sequence[str] = (), rules: GateRules | None = None
) -> Outcome:
    """Score what is in answers.jsonl, a line at a time, and finish the run."""
    settings = run.info.settings
    site = SiteMap(settings, run.catalog)
    cases = {entry.case.id: entry.case for entry in run.entries}
    rounds: list[dict[str, CaseResult]] = [{} for _ in range(settings.repeat)]
    tallies: dict[object, Any] = {}
    for attempt in run.attempts():
        if attempt.id in cases and 1 <= attempt.attempt <= settings.repeat:
            result = rounds[attempt.attempt - 1][attempt.id] = _score(cases[attempt.id], attempt, site, run)
            # Most cases score alike; sharing their tallies halves the memory of a large run.
            result.scores = tallies.setdefault(tuple(result.scores.items()), result.scores)
            result.variables = tallies.setdefault(tuple(result.variables.items()), result.variables)
    results = [
        combine([scored.get(case.id) or _failed(case, _NOT_ASKED, site) for scored in rounds], settings.min_pass)
        for case in cases.values()
    ]
    run.finish(
        results, summarise(replace(run.info, rules=rules or run.info.rules), run.entries, results, baseline, notes)
    )
    return Outcome.of(run)


def _score(case: Case, attempt: Attempt, site: SiteMap, run: StoredRun) -> CaseResult:
    if attempt.pinned is None:
        return score_attempt(case, attempt, site)
    if attempt.pinned.basis == basis(case, run.info):
        return replace(attempt.pinned.result, id=case.id, known_bug=not case.carried_over)
    return _failed(case, _REDACTED, site)


def _failed(case: Case, failure: Failure, site: SiteMap) -> CaseResult:
    return score_attempt(case, Attempt(id=case.id, error=failure), site)
