"""Scores a run's stored answers, and gates them."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from navcheck.model.case import Case
from navcheck.model.run import Attempt, CaseResult, Failure
from navcheck.products.sitemap import SiteMap
from navcheck.runs.outcome import Outcome
from navcheck.runs.store.run import StoredRun
from navcheck.scoring.answers.follow_ups import with_turn_before
from navcheck.scoring.answers.mapping import MappingSlips
from navcheck.scoring.summary import summarise
from navcheck.scoring.verdict import basis, combine, score_attempt

_NOT_ASKED = Failure("not_asked", "the run holds no answer to this prompt")
_REDACTED = Failure("redacted", "a secret in the reply decides the verdict, and was not stored; ask the target again")


def score_run(run: StoredRun) -> Outcome:
    """Score what is in answers.jsonl, a line at a time, and finish the run."""
    settings = run.info.settings
    site, slips = SiteMap(settings, run.catalog), MappingSlips(settings.reply)
    cases = {entry.case.id: entry.case for entry in run.entries}
    rounds: list[dict[str, CaseResult]] = [{} for _ in range(settings.repeat)]
    asked_again: defaultdict[tuple[int, str], list[CaseResult]] = defaultdict(list)
    tallies: dict[object, Any] = {}
    for attempt in run.attempts():
        if attempt.id in cases and 1 <= attempt.attempt <= settings.repeat:
            result = _score(cases[attempt.id], attempt, site, run)
            # Most cases score alike; sharing their tallies halves the memory of a large run.
            result.scores = tallies.setdefault(tuple(result.scores.items()), result.scores)
            result.variables = tallies.setdefault(tuple(result.variables.items()), result.variables)
            if attempt.asked_again:
                asked_again[attempt.attempt, attempt.id].append(result)
            else:
                rounds[attempt.attempt - 1][attempt.id] = result
            if not (attempt.error or attempt.blocked):
                slips.see(attempt.reply)
    for (number, case_id), more in asked_again.items():
        if first := rounds[number - 1].get(case_id):
            rounds[number - 1][case_id] = combine([first, *more], None)
    if slip := slips.found():
        # No reply was read as it was meant to be.
        rounds = [{case.id: _failed(case, Failure("bad_reply", slip), site) for case in cases.values()}]
    results = [
        combine([scored.get(case.id) or _failed(case, _NOT_ASKED, site) for scored in rounds], settings.min_pass)
        for case in cases.values()
    ]
    succeeded = {result.id for result in results if result.succeeded}
    for place, case in enumerate(cases.values()):
        if case.variant_of in succeeded and results[place].verdict != "skipped":
            results[place].scores = results[place].scores | {"consistency_rate": (int(case.id in succeeded), 1)}
        if before := cases.get(case.after or ""):
            results[place] = with_turn_before(results[place], before)
    run.finish(results, summarise(run.plan, results))
    return Outcome.of_answers(run)


def _score(case: Case, attempt: Attempt, site: SiteMap, run: StoredRun) -> CaseResult:
    if attempt.pinned is None:
        return score_attempt(case, attempt, site)
    if attempt.pinned.basis == basis(case, run.info):
        return replace(attempt.pinned.result, id=case.id, known_bug=not case.carried_over)
    return _failed(case, _REDACTED, site)


def _failed(case: Case, failure: Failure, site: SiteMap) -> CaseResult:
    return score_attempt(case, Attempt(id=case.id, error=failure), site)
