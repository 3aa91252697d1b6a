"""How a stored catalog differs from the product's, and which cases that touches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from navcheck.model.case import Case, Entry
from navcheck.model.catalog import Catalog, Dashboard, Variable


class Change(NamedTuple):
    dashboard: str
    # The variable whose cases it touches; None where it touches all the dashboard's.
    variable: str | None
    text: str
    # A new title changes no verdict.
    matters: bool = True


def with_selectors(fresh: Catalog, stored: Catalog) -> Catalog:
    """No product knows the selectors that a user has added, so they are carried over."""

    def kept(dashboard: Dashboard, variable: Variable) -> Variable:
        old = stored.by_slug[dashboard.slug].by_name.get(variable.name) if dashboard.slug in stored.by_slug else None
        return variable.model_copy(update={"selector": old.selector}) if old and not variable.selector else variable

    dumped = [
        one.model_dump() | {"variables": [kept(one, variable) for variable in one.variables]}
        for one in fresh.dashboards
    ]
    return Catalog.model_validate({"dashboards": dumped})


def _differing(old: Dashboard | Variable, new: Dashboard | Variable) -> list[str]:
    before, after = old.model_dump(exclude={"variables"}), new.model_dump(exclude={"variables"})
    return [name for name in before if before[name] != after[name]]


def changes(stored: Catalog, fresh: Catalog) -> Iterator[Change]:
    for slug in {**stored.by_slug, **fresh.by_slug}:
        old, new = stored.by_slug.get(slug), fresh.by_slug.get(slug)
        if not (old and new):
            yield Change(slug, None, "is new" if new else "is gone")
            continue
        if fields := _differing(old, new):
            yield Change(slug, None, f"changed: {', '.join(fields)}", bool({"route", "aliases"}.intersection(fields)))
        for name in {**old.by_name, **new.by_name}:
            was, now = old.by_name.get(name), new.by_name.get(name)
            fields = _differing(was, now) if was and now else []
            if fields or not (was and now):
                # What a variable does unasked reaches every case on its dashboard.
                unasked = [(one.default, one.required) if one else (None, False) for one in (was, now)]
                what = f"changed: {', '.join(fields)}" if fields else "is new" if now else "is gone"
                yield Change(slug, name if unasked[0] == unasked[1] else None, f"variable {name} {what}")


def _touches(change: Change, case: Case) -> bool:
    if not change.matters or change.dashboard not in (*case.expected_dashboard, *(case.relevance_grades or ())):
        return False
    return change.variable in (None, *(case.bindings_for(change.dashboard) or ()), *(case.expected_unresolved or ()))


def touched(found: Sequence[Change], entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if any(_touches(change, entry.case) for change in found)]
