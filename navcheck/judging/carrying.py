"""Carries the browser's verdicts into a run that is made from others, by `merge` or `score`."""

import shutil
from collections.abc import Sequence
from dataclasses import replace

from navcheck.judging.outcome import Outcome
from navcheck.judging.pages import Pages, finish_smoke, joined
from navcheck.model.plan import Gating, distinct
from navcheck.model.smoke import SmokeResult
from navcheck.model.text import count
from navcheck.store.disk import file_inside, writing
from navcheck.store.run import StoredRun
from navcheck.store.smoke import StoredSmoke


def carry_pages(run: StoredRun, sources: Sequence[Pages], gating: Gating, warnings: Sequence[str] = ()) -> Outcome:
    """Store the sources' page verdicts on the cases of `run` as one smoke of it."""
    found = {case_id: pair for pages in sources for case_id, pair in pages.standing.items()}
    labels = {case.id: case.labels for pages in sources for case, _, _ in pages.run.entries}
    cases = [case for case, _, _ in run.entries if case.id in found]
    if stale := sum(labels[case.id] != case.labels for case in cases):
        warnings = [*warnings, f"The pages of {count(stale, 'relabelled case')} keep the verdicts of their old labels."]
    info = joined([pages.info for pages in sources])
    ids = tuple(case.id for case in cases)
    info = replace(info, rules=gating.rules, cases=ids, shard=None, warnings=distinct(info.warnings, warnings))
    smoke = StoredSmoke.create(run, info, gating.baseline)
    results = [replace(_with_evidence(*found[case.id], smoke), known_bug=not case.carried_over) for case in cases]
    return finish_smoke(smoke, results)


def _with_evidence(source: StoredSmoke, result: SmokeResult, into: StoredSmoke) -> SmokeResult:
    """The result, with its screenshots and trace copied. A saved file has none."""
    moved = replace(result)
    for name in ("screenshot", "contrast_screenshot", "trace"):
        file = file_inside(source.run.folder, getattr(result, name) or "")
        if file:
            with writing(into.folder):
                shutil.copyfile(file, into.folder / file.name)
        setattr(moved, name, file and (into.folder / file.name).relative_to(into.run.folder).as_posix())
    return moved
