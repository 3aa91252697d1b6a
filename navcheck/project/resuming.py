"""Going on with a run that was cut short."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from navcheck.model.case import Entry
from navcheck.model.catalog import Catalog
from navcheck.model.errors import NavcheckError
from navcheck.model.json_data import digest
from navcheck.model.run import RunInfo
from navcheck.model.text import quote
from navcheck.store.run import StoredRun, catalog_as_stored


def check_same_job(run: StoredRun, wanted: RunInfo, entries: Sequence[Entry], catalog: Catalog | None) -> None:
    """Answers from two different jobs in one run would describe neither. `entries` are all the cases, as of now."""
    old, cases = run.info, {entry.case.id: entry.case for entry in entries}
    changed = next((case.id for case, _, _ in run.entries if cases.get(case.id) != case), None)
    # The demo has a new port each time, and any run may be resumed on another day.
    base_url = old.settings.base_url if old.target.kind == "demo" else wanted.settings.base_url
    settings = replace(wanted.settings, today=old.settings.today, base_url=base_url)
    causes = {
        f"the case {quote(changed)} has changed, or is gone": changed is not None,
        "cases have been added": not old.selection and len(cases) != len(run.entries),
        "it was made with another target, or other options": old.target != wanted.target,
        "the catalog has changed": old.catalog_hash != (digest(catalog_as_stored(catalog)) if catalog else None),
        "it was made with other settings": old.settings != settings,
        "it is not a run of fast": old.command not in ("fast", "smoke"),
    }
    for cause, applies in causes.items():
        if applies:
            raise NavcheckError(f"Run {old.run_id} cannot be resumed: {cause}.")


def reopen(run: StoredRun, store_folder: Path) -> StoredRun:
    """A finished run is never changed, so its answers are carried into a new one."""
    if not run.finished:
        return run
    copy = StoredRun.create(store_folder, replace(run.info, parents=(run.info.run_id,)), run.entries, run.catalog)
    with copy.recording() as record:
        for attempt in run.attempts():
            if attempt.error is None:
                record(attempt)
    return copy
