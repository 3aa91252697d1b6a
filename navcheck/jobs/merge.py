"""Put shards together into the run that one machine would have made."""

import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from navcheck.judging.outcome import Outcome, score_run
from navcheck.model.errors import NavcheckError
from navcheck.model.run import RunInfo, Shard
from navcheck.model.smoke import SmokeResult
from navcheck.project.choices import Choices
from navcheck.store.disk import writing
from navcheck.store.run import StoredRun, hash_of_cases
from navcheck.store.smoke import StoredSmoke


def merge(references: Sequence[str], choices: Choices) -> Outcome:
    runs = [choices.store.open(reference) for reference in references]
    if not any(run.info.shard for run in runs):
        return _merge_openings(references, runs, choices)
    _check_whole([(run.info.run_id, run.info.shard, _what_must_match(run.info)) for run in runs])
    runs.sort(key=lambda run: run.info.shard.index if run.info.shard else 0)
    first = runs[0].info
    for run in runs:
        _ = run.summary  # refuses one that did not finish
    pages = [StoredSmoke.of_smoke_run(run) for run in runs]
    entries = sorted((entry for run in runs for entry in run.entries), key=lambda entry: (entry.file, entry.case.id))
    if first.shard is None or hash_of_cases(entries) != first.shard.suite_hash:
        raise NavcheckError("The shards are mismatched: together they do not hold the cases that they were cut from.")
    thresholds = {name: bound for run in runs for name, bound in run.info.rules.thresholds.items()}
    gating = replace(choices, baseline=None, thresholds={}) if any(pages) else choices
    rules, baseline = gating.gate(entries, strict=any(run.info.rules.strict for run in runs), thresholds=thresholds)
    parents = tuple(run.info.run_id for run in runs)
    info = replace(first, command="merge", rules=rules, shard=None, selection=first.shard.of_selection, parents=parents)
    merged = StoredRun.create(choices.store.folder, info, entries, runs[0].catalog)
    with merged.recording() as record:
        for run in runs:
            for attempt in run.attempts():
                record(attempt)
    outcome = score_run(merged, baseline)
    return _merge_pages(merged, list(filter(None, pages)), choices) if any(pages) else outcome


def _what_must_match(info: RunInfo) -> dict[str, object]:
    # Each machine has a date of its own, and the demo a port.
    base_url = info.settings.base_url if info.settings.base_url_explicit else None
    return {
        "command": info.command,
        "target": info.target,
        "catalog": info.catalog_hash,
        "settings": replace(info.settings, today=None, base_url=base_url),
        "git commit": info.git_commit,
    }


def _check_whole(parts: Sequence[tuple[str, Shard | None, Mapping[str, object]]]) -> None:
    shards, (first_name, first_shard, first_facts) = [], parts[0]
    for name, shard, facts in parts:
        if shard is None or first_shard is None:
            raise NavcheckError(f"Run {first_name if shard else name} is not a shard: it was made without --shard.")
        differing = [what for what in facts if facts[what] != first_facts[what]]
        differing += ["number of shards"] * (shard.total != first_shard.total)
        differing += ["cases"] * (shard.suite_hash != first_shard.suite_hash)
        if differing:
            raise NavcheckError(f"Shards {first_name} and {name} are mismatched in: {', '.join(differing)}.")
        shards.append(shard)
    times, total = Counter(shard.index for shard in shards), shards[0].total
    for index in range(1, total + 1):
        if times[index] > 1:
            raise NavcheckError(f"Shard {index}/{total} is doubled: it was given {times[index]} times.")
    if missing := [f"{index}/{total}" for index in range(1, total + 1) if not times[index]]:
        raise NavcheckError(f"Shard {', '.join(missing)} is missing.")


def _merge_openings(references: Sequence[str], runs: Sequence[StoredRun], choices: Choices) -> Outcome:
    """Shards of `smoke --run`: copies of one run, or the run itself, each with some of its pages."""
    parts: dict[str, StoredSmoke] = {}
    for run in runs:
        latest = {smoke.info.shard: smoke for smoke in StoredSmoke.all(run) if smoke.info.shard}
        if not latest:
            raise NavcheckError(f"Run {run.info.run_id} is not a shard: it was made without --shard.")
        newest = max(latest, key=lambda shard: latest[shard].folder.name)
        parts |= {one.folder.name: one for shard, one in latest.items() if replace(shard, index=newest.index) == newest}
    _check_whole([(name, smoke.info.shard, {"run": smoke.run.info.run_id}) for name, smoke in parts.items()])
    return _merge_pages(choices.store.open_to_add_to(references[0]), list(parts.values()), choices)


def _merge_pages(run: StoredRun, parts: Sequence[StoredSmoke], choices: Choices) -> Outcome:
    first = parts[0]
    if any(part.info.contrast != first.info.contrast for part in parts):
        raise NavcheckError("The shards are mismatched: some were made with --no-contrast.")
    rules, baseline = choices.gate(
        run.entries, strict=first.summary.rules.strict, thresholds=first.summary.rules.thresholds, pages=True
    )
    merged = StoredSmoke.create(run)
    by_id = {result.id: _moved(result, part, merged) for part in parts for result in part.results}
    results = [by_id[entry.case.id] for entry in run.entries if entry.case.id in by_id]
    rules = replace(rules, allow_unverified=all(part.summary.rules.allow_unverified for part in parts))
    merged.finish(replace(first.info, shard=None), results, rules, baseline)
    return merged.outcome


def _moved(result: SmokeResult, source: StoredSmoke, merged: StoredSmoke) -> SmokeResult:
    """With its evidence copied. A saved file has none."""
    moved = replace(result)
    for name in ("screenshot", "contrast_screenshot", "trace"):
        file = source.folder / (getattr(result, name) or "").rpartition("/")[2]
        setattr(moved, name, None)
        if file.is_file() and not file.is_symlink():
            with writing(merged.folder):
                shutil.copyfile(file, merged.folder / file.name)
            setattr(moved, name, (merged.folder / file.name).relative_to(merged.run.folder).as_posix())
    return moved
