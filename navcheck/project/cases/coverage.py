"""Which of the catalog's dashboards and variables no case covers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from navcheck.model.case import Entry
from navcheck.model.catalog import Catalog
from navcheck.model.text import count
from navcheck.scoring.answers.bindings import requested

_LISTED = 20


@dataclass(frozen=True)
class Uncovered:
    # Those that no case expects.
    dashboards: list[str]
    # By dashboard, those that no case expects a value for.
    variables: dict[str, list[str]]


def find_uncovered(entries: Iterable[Entry], catalog: Catalog) -> Uncovered:
    asked: dict[str, set[str]] = {}
    for case, _, _ in entries:
        for slug in case.right_dashboards:
            asked.setdefault(slug, set()).update(requested(case.bindings_for(slug)))
    unasked = {
        one.slug: [name for name in one.by_name if name not in asked.get(one.slug, ())] for one in catalog.dashboards
    }
    return Uncovered(
        [slug for slug in unasked if slug not in asked], {slug: names for slug, names in unasked.items() if names}
    )


def coverage_lines(uncovered: Uncovered, catalog: Catalog, *, in_full: bool) -> Iterator[str]:
    dashboards, variables = len(catalog.dashboards), sum(len(one.variables) for one in catalog.dashboards)
    covered = variables - sum(map(len, uncovered.variables.values()))
    yield (
        f"The cases cover {dashboards - len(uncovered.dashboards):,} of {count(dashboards, 'dashboard')}, "
        f"and {covered:,} of {count(variables, 'variable')}."
    )
    unopened = set(uncovered.dashboards)
    gaps = [f"  {slug}: no case opens it" for slug in uncovered.dashboards]
    gaps += [
        f"  {slug}: no case sets {', '.join(names)}"
        for slug, names in uncovered.variables.items()
        if slug not in unopened
    ]
    yield from gaps if in_full else gaps[:_LISTED]
    if len(gaps) > _LISTED and not in_full:
        yield f"  ... and {len(gaps) - _LISTED:,} more; --output detailed lists them all."
    if gaps:
        yield "To write cases for them, run: navcheck generate --save cases/generated.jsonl"
