"""navcheck catalog."""

import asyncio
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from navcheck.cli.groups import with_groups_less
from navcheck.cli.options import ARTIFACTS, Artifacts, Format, Source
from navcheck.cli.show import warn
from navcheck.files.documents import read_catalog
from navcheck.jobs.catalog import catalog_file, import_catalog
from navcheck.model.case import Entry
from navcheck.model.run import FORMAT
from navcheck.model.text import count
from navcheck.products import get_product
from navcheck.project.project import Project
from navcheck.reports.json_output import print_json
from navcheck.reports.terminal import say
from navcheck.store.catalog import write_catalog
from navcheck.suites import staleness
from navcheck.suites.carrying_over import carry_over
from navcheck.suites.load import load_cases


def _cases_if_any(project: Project) -> list[Entry]:
    paths = [project.path(path) for path in project.config.cases or ["cases"]]
    return load_cases(paths) if all(path.is_file() or any(path.glob("*")) for path in paths) else []


@with_groups_less("url", "fault", "artifacts")
def catalog(
    *,
    sources: Annotated[
        list[Path] | None,
        Argument(metavar="[SOURCES]...", help="A project folder, or dashboard JSON.  [default: the config's folder]"),
    ] = None,
    check: Annotated[bool, Option("--check", help="Write nothing; exit 1 if the stored catalog is stale.")] = False,
    source: Source,
    output: Format = "summary",
    artifacts: Artifacts = ARTIFACTS,
) -> None:
    """Import the product's dashboards, variables and panels into the catalog file."""
    project = source.project()
    path = catalog_file(project)
    stored = read_catalog(path) if check or path.exists() else None
    fresh = asyncio.run(import_catalog(project, sources or (), warn))
    fresh, notes = carry_over(fresh, stored)
    notes += staleness.unused_variables(fresh)
    if check and stored and staleness.lists_panels(fresh) and not staleness.lists_panels(stored):
        notes.append(
            "The catalog lists no panels, so no filter's reach was checked. To add them, run: navcheck catalog"
        )
    product = get_product(project.site.product)
    if check and stored:
        whole, fresh = (
            fresh,
            staleness.as_an_earlier_release_imported(stored, fresh, product.as_imported_before_link_rules),
        )
        if whole.model_dump() != fresh.model_dump():
            notes.append("The catalog lacks details that help to read links. To add them, run: navcheck catalog")
    is_later = product.was_not_always_imported
    excused = staleness.never_imported(stored, fresh, is_later) if check and stored and is_later else []
    notes += [
        f"{slug}: the catalog lacks {name}, of a kind that was not always imported. To add it, run: navcheck catalog"
        for slug, name in excused
    ]
    changes = list(staleness.changes(stored, fresh, excused)) if stored else []
    touched = staleness.touched(changes, _cases_if_any(project)) if changes else []
    if not check:
        write_catalog(path, fresh)
    lines = [f"{change.dashboard}: {change.text}" for change in changes]
    if output == "json":
        ids = [entry.case.id for entry in touched]
        stale = check and bool(changes)
        print_json(
            {"format": FORMAT, "path": str(path), "stale": stale, "changes": lines, "cases": ids, "notes": notes}
        )
    else:
        for line in (*lines, *(f"Touches {entry.case.id} ({entry.place})" for entry in touched)):
            say(line)
        for note in notes:
            say(f"Note: {note}")
        state = "is stale; run: navcheck catalog" if changes else "is up to date."
        say(f"{path} {state}" if check else f"Wrote {count(len(fresh.dashboards), 'dashboard')} to {path}")
        if not (project.catalog_path or check):
            say(f'To use it, add to the config: catalog = "{path.name}"')
    raise Exit(1 if check and changes else 0)
