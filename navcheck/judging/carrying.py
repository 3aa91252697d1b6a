"""Copies page verdicts into a run that `merge` or `score` makes from other runs."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace

from navcheck.judging.outcome import Outcome
from navcheck.judging.pages import Pages, finish_smoke, joined
from navcheck.model.case import Case
from navcheck.model.plan import Gating, distinct
from navcheck.model.smoke import SmokeResult
from navcheck.model.text import count
from navcheck.store.disk import file_inside, writing
from navcheck.store.pages import StoredPages
from navcheck.store.run import StoredRun
from navcheck.store.smoke import StoredSmoke

# Given the new run, a function that judges one case's stored pages again, or gives None if there are none.
Rejudging = Callable[[StoredRun], Callable[[Case, StoredPages, SmokeResult], SmokeResult | None]]


def carry_pages(
    run: StoredRun,
    sources: Sequence[Pages],
    gating: Gating,
    *,
    every_panel: bool | None = None,
    rejudging: Rejudging | None = None,
    warnings: Sequence[str] = (),
) -> Outcome:
    """Copy the pages of `sources` into one new smoke of `run`. They are judged again only if `rejudging` is given."""
    found = {case_id: pair for pages in sources for case_id, pair in pages.standing.items()}
    labels = {case.id: case.labels for pages in sources for case, _, _ in pages.run.entries}
    cases = [case for case, _, _ in run.entries if case.id in found]
    info = joined([pages.info for pages in sources])
    info = replace(info, rules=gating.rules, cases=tuple(case.id for case in cases), shard=None)
    info = replace(info, warnings=distinct(info.warnings, warnings))
    if every_panel is not None:
        info = replace(info, every_panel=every_panel)
    smoke = StoredSmoke.create(run, info, gating.baseline)
    rejudge, stored = rejudging and rejudging(run), StoredPages(smoke.folder)
    results, kept, stale = [], 0, 0
    for case in cases:
        source, result = found[case.id]
        stored.copy_from(StoredPages(source.folder), case.id)
        result = replace(_with_evidence(source, result, smoke), known_bug=not case.carried_over)
        again = rejudge(case, stored, result) if rejudge else None
        kept += bool(rejudge and not again and result.final_url)
        stale += not again and labels[case.id] != case.labels
        results.append(again or result)
    if kept:
        note = f"The pages of {count(kept, 'case')} were not stored, so their verdicts are as they were."
        smoke.write_info(replace(smoke.info, notes=distinct(info.notes, [note])))
    if stale:
        warning = f"The pages of {count(stale, 'relabelled case')} keep the verdicts of their old labels."
        smoke.write_info(replace(smoke.info, warnings=distinct(info.warnings, [warning])))
    return finish_smoke(smoke, results)


def _with_evidence(source: StoredSmoke, result: SmokeResult, into: StoredSmoke) -> SmokeResult:
    """Copy a result's screenshots and trace into another smoke, and return the result with the new paths.

    A run that was read from a saved file has no such files, so its paths become None.
    """
    moved = replace(result)
    for name in ("screenshot", "contrast_screenshot", "trace"):
        file = file_inside(source.run.folder, getattr(result, name) or "")
        if file:
            with writing(into.folder):
                shutil.copyfile(file, into.folder / file.name)
        setattr(moved, name, file and (into.folder / file.name).relative_to(into.run.folder).as_posix())
    return moved
