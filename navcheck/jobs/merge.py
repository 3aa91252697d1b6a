"""Put shards together into the run that one machine would have made."""

from collections.abc import Sequence
from dataclasses import replace

from navcheck.jobs.deriving import derive_run
from navcheck.jobs.gating import gate_for
from navcheck.jobs.shards import Part, check_whole, part_of_run, unlike_gates
from navcheck.model.errors import NavcheckError
from navcheck.model.plan import Plan, distinct
from navcheck.project.options import RunOptions
from navcheck.runs.carrying import carry_pages
from navcheck.runs.outcome import Outcome
from navcheck.runs.score_pages import Pages
from navcheck.runs.store.index import Store
from navcheck.runs.store.run import StoredRun, hash_of_cases
from navcheck.runs.store.smoke import StoredSmoke
from navcheck.scoring.gate import strictest


def merge(references: Sequence[str], options: RunOptions) -> Outcome:
    runs = [Store(options.artifacts).open(reference) for reference in references]
    if not any(run.info.shard for run in runs):
        return _merge_smokes(references, runs, options)
    infos = [run.info for run in runs]
    check_whole([part_of_run(info, infos) for info in infos])
    runs.sort(key=lambda run: run.info.shard.index if run.info.shard else 0)
    first, smokes = runs[0].info, [smoke for run in runs if run.info.for_pages for smoke in StoredSmoke.all(run)[:1]]
    _check_contrast(smokes)
    entries = sorted((entry for run in runs for entry in run.entries), key=lambda entry: (entry.file, entry.case.id))
    if first.shard is None or hash_of_cases(entries) != first.shard.suite_hash:
        raise NavcheckError("The shards are mismatched: together they do not hold the cases that they were cut from.")
    # Reading a summary refuses a shard that did not finish.
    unlike = unlike_gates([run.summary.rules for run in runs]) or unlike_gates([one.info.rules for one in smokes])
    info = replace(
        first,
        command="merge",
        shard=None,
        selection=first.shard.of_selection,
        parents=tuple(run.info.run_id for run in runs),
        notes=distinct(first.notes, unlike),
    )
    attempts = (attempt for run in runs for attempt in run.attempts())
    return derive_run(Plan(info, entries, runs[0].catalog), runs, attempts, options)


def _check_contrast(smokes: Sequence[StoredSmoke]) -> None:
    if len({smoke.info.contrast for smoke in smokes}) > 1:
        raise NavcheckError("The shards are mismatched: some were made with --no-contrast.")


def _merge_smokes(references: Sequence[str], runs: Sequence[StoredRun], options: RunOptions) -> Outcome:
    """Merge the shards of `smoke --run`: copies of one run, or the run itself, each with some of its pages."""
    parts: dict[str, StoredSmoke] = {}
    for run in runs:
        latest = {smoke.info.shard: smoke for smoke in StoredSmoke.all(run) if smoke.info.shard}
        if not latest:
            raise NavcheckError(f"Run {run.info.run_id} is not a shard: it was made without --shard.")
        newest = max(latest, key=lambda shard: latest[shard].folder.name)
        parts |= {one.folder.name: one for shard, one in latest.items() if replace(shard, index=newest.index) == newest}
    check_whole([Part(name, smoke.info.shard, {"run": smoke.run.info.run_id}) for name, smoke in parts.items()])
    smokes = list(parts.values())
    _check_contrast(smokes)
    pages = [Pages.after(smoke.run, [smoke]).whole() for smoke in smokes]
    run = Store(options.artifacts).open_to_add_to(references[0])
    gating = gate_for(
        options, run.entries, strictest([smoke.gating for smoke in smokes]), pages=True, suite=run.entries
    )
    return carry_pages(run, pages, gating, notes=unlike_gates([smoke.info.rules for smoke in smokes]))
