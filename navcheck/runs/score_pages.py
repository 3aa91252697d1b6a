"""Gates the pages of a run: those of one smoke, and those of all its smokes together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from navcheck.model.errors import NavcheckError
from navcheck.model.finding import Verdict, heaviest
from navcheck.model.plan import Gating, Plan, distinct
from navcheck.model.run import Summary
from navcheck.model.smoke import SmokeInfo, SmokeResult
from navcheck.runs.outcome import Outcome
from navcheck.runs.store.run import StoredRun
from navcheck.runs.store.smoke import StoredSmoke
from navcheck.scoring.gate import strictest
from navcheck.scoring.summary import failed_for, numbers_checked, summarise

UNFINISHED = "a smoke did not finish opening its pages"
# Stands for the cases of an unfinished smoke that does not list them.
_UNLISTED = ""


def _summarise(run: StoredRun, info: SmokeInfo, gating: Gating, results: Sequence[SmokeResult]) -> Summary:
    notes = list(info.notes)
    if not info.contrast:
        notes.append("No contrast pages (--no-contrast): the scope was seen in the controls, not in the data.")
    if any(result.trace for result in results):
        notes.append("Traces hold cookies, headers and whatever else was secret. Do not share them.")
    notes.append(numbers_checked(results))
    entries = {entry.case.id: entry for entry in run.entries}
    of_pages = replace(run.info, shard=info.shard or run.info.shard, notes=tuple(notes))
    plan = Plan(of_pages, [entries[result.id] for result in results]).gated_by(gating)
    return summarise(plan, results)


def outcome_of_smoke(smoke: StoredSmoke) -> Outcome:
    return Outcome(smoke.run, smoke.summary, smoke.results, smoke.info, smoke.folder)


def _weighed(result: SmokeResult, *, every_panel: bool) -> SmokeResult:
    """The result with each unchanged panel weighed as partial or, under `every_panel`, as unverified."""
    if not any(fault.code == "panel_unchanged" for fault in result.findings):
        return result
    weight: Verdict = "unverified" if every_panel else "partial"
    faults = tuple(replace(one, weight=weight) if one.code == "panel_unchanged" else one for one in result.findings)
    return replace(result, findings=faults, verdict=heaviest(fault.weight for fault in faults))


def finish_smoke(smoke: StoredSmoke, results: list[SmokeResult]) -> Outcome:
    """Gate a smoke's results by the rules that it was begun with, and store them."""
    results = [_weighed(one, every_panel=smoke.info.options_of(one.id).every_panel) for one in results]
    smoke.finish(results, _summarise(smoke.run, smoke.info, smoke.gating, results))
    return outcome_of_smoke(smoke)


@dataclass(frozen=True, repr=False)
class Pages:
    """The combined page verdicts of all a run's smokes. A later smoke replaces only those of the cases it opened."""

    run: StoredRun
    # By case id, the smoke whose verdict on it stands, and that verdict.
    standing: dict[str, tuple[StoredSmoke, SmokeResult]]
    # The smokes that count: the last to finish, and those with a verdict that stands. Oldest first.
    smokes: list[StoredSmoke]
    # Some page that a smoke set out to open has not been judged since.
    unfinished: bool

    @classmethod
    def of(cls, run: StoredRun) -> "Pages | None":
        """Combine a run's smokes. Returns None if the run has none and was not made for its pages."""
        smokes = StoredSmoke.all(run)
        return cls.after(run, smokes) if smokes or run.info.for_pages else None

    @classmethod
    def after(cls, run: StoredRun, smokes: Sequence[StoredSmoke]) -> "Pages":
        standing: dict[str, tuple[StoredSmoke, SmokeResult]] = {}
        owed, finished = {_UNLISTED}, []
        for smoke in smokes:
            if not smoke.finished:
                owed.update(smoke.info.cases or [_UNLISTED])
                continue
            finished.append(smoke)
            owed.difference_update([_UNLISTED, *smoke.info.cases])
            for result in smoke.results:
                if result.id not in standing or _may_overrule(smoke, *standing[result.id]):
                    standing[result.id] = smoke, result
        counted = {smoke.folder for smoke, _ in standing.values()} | {smoke.folder for smoke in finished[-1:]}
        return cls(run, standing, [smoke for smoke in finished if smoke.folder in counted], bool(owed))

    def whole(self) -> "Pages":
        """Return self, or raise NavcheckError if a smoke did not finish. For callers that need every page."""
        if self.unfinished:
            raise NavcheckError(f"Run {self.run.info.run_id} did not finish opening its pages.")
        return self

    @property
    def results(self) -> list[SmokeResult]:
        return [self.standing[case.id][1] for case, _, _ in self.run.entries if case.id in self.standing]

    @property
    def info(self) -> SmokeInfo:
        options = {case_id: smoke.info.options_of(case_id) for case_id, (smoke, _) in self.standing.items()}
        return joined([smoke.info for smoke in self.smokes]).with_options(options)

    @property
    def gating(self) -> Gating:
        return strictest([smoke.gating for smoke in self.smokes])

    @property
    def outcome(self) -> Outcome:
        if len(self.smokes) == 1:
            outcome = outcome_of_smoke(self.smokes[0])
        else:
            summary = _summarise(self.run, self.info, self.gating, self.results)
            folder = self.smokes[-1].folder if self.smokes else self.run.folder / "smoke"
            outcome = Outcome(self.run, summary, self.results, self.info, folder)
        return replace(outcome, summary=failed_for(outcome.summary, UNFINISHED)) if self.unfinished else outcome


def _may_overrule(later: StoredSmoke, earlier: StoredSmoke, verdict: SmokeResult) -> bool:
    """Whether a later smoke's verdict replaces an earlier one.

    A smoke without contrast pages checks only the controls, so it cannot clear a failure from a smoke with them.
    """
    now, then = (smoke.info.options_of(verdict.id) for smoke in (later, earlier))
    return now.contrast or not then.contrast or verdict.succeeded


def joined(parts: Sequence[SmokeInfo]) -> SmokeInfo:
    """Merge the settings and notes of several smokes into one SmokeInfo, which lacks each case's own options."""
    if not parts:
        return SmokeInfo()
    return replace(
        parts[-1],
        contrast=all(part.contrast for part in parts),
        every_panel=any(part.every_panel for part in parts),
        of_states=any(part.of_states for part in parts),
        shard=parts[-1].shard if len(parts) == 1 else None,
        cases=distinct(*(part.cases for part in parts)),
        notes=distinct(*(part.notes for part in parts)),
        other_options={},
    )
