"""How a stored catalog differs from the product's, and which cases that touches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from navcheck.model.case import Case, Entry
from navcheck.model.catalog import Catalog, Dashboard, Panel, Variable
from navcheck.model.panel_names import pair_panels
from navcheck.model.text import quote


class Change(NamedTuple):
    dashboard: str
    # The variable whose cases it touches; None where it touches all the dashboard's.
    variable: str | None
    text: str
    # A new title changes no verdict.
    matters: bool = True


def _differing(old: Dashboard | Variable, new: Dashboard | Variable) -> list[str]:
    before, after = (one.model_dump(exclude={"variables", "panels"}) for one in (old, new))
    return [name for name in before if before[name] != after[name]]


def unused_variables(catalog: Catalog) -> Iterator[str]:
    """A note for each variable that every panel of its dashboard ignores."""
    for dashboard in catalog.dashboards:
        for name in dashboard.by_name:
            if dashboard.panels and all(name in panel.ignores for panel in dashboard.panels):
                yield f"{dashboard.slug}: every panel that the catalog lists ignores {name}."


def changes(stored: Catalog, fresh: Catalog) -> Iterator[Change]:
    """Yield the differences between the stored catalog and the one that an import would write, marks aside."""
    for slug in {**stored.by_slug, **fresh.by_slug}:
        old, new = stored.by_slug.get(slug), fresh.by_slug.get(slug)
        if not (old and new):
            yield Change(slug, None, "is new" if new else "is gone")
            continue
        if fields := _differing(old, new):
            affects_links = not {"route", "aliases", "link_rules"}.isdisjoint(fields)
            yield Change(slug, None, f"changed: {', '.join(fields)}", matters=affects_links)
        for name in {**old.by_name, **new.by_name}:
            was, now = old.by_name.get(name), new.by_name.get(name)
            fields = _differing(was, now) if was and now else []
            if fields or not (was and now):
                # A change to a variable's default, or to whether it is required, affects every case on its dashboard.
                unasked = [(one.default, one.required) if one else (None, False) for one in (was, now)]
                what = f"changed: {', '.join(fields)}" if fields else "is new" if now else "is gone"
                yield Change(slug, name if unasked[0] == unasked[1] else None, f"variable {name} {what}")
        yield from _panel_changes(old, new)


def _panel_changes(old: Dashboard, new: Dashboard) -> Iterator[Change]:
    pairs = pair_panels(old.panels, new.panels)
    for place, panel in enumerate(old.panels):
        if place in pairs:
            yield from _changes_to_panel(old, panel, new.panels[pairs[place]])
        else:
            yield Change(old.slug, None, f"panel {quote(panel.title)} is gone")
    paired = set(pairs.values())
    for place, panel in enumerate(new.panels):
        if place not in paired:
            yield Change(old.slug, None, f"panel {quote(panel.title)} is new", matters=False)


def _changes_to_panel(old: Dashboard, was: Panel, now: Panel) -> Iterator[Change]:
    panel = f"panel {quote(now.title)}"
    if fields := [name for name in ("title", "id") if getattr(was, name) != getattr(now, name)]:
        yield Change(old.slug, None, f"{panel} changed: {', '.join(fields)}", matters=False)
    for name, variable in old.by_name.items():
        if name in now.ignores and name not in was.ignores:
            what = "has left" if name in was.obeys else "is outside"
        elif name in now.obeys and name not in was.obeys:
            what = "has come into" if name in was.ignores else "is inside"
        else:
            continue
        # A default filters the page of every case, asked for or not.
        yield Change(old.slug, name if variable.default_value is None else None, f"{panel} {what} the reach of {name}")


def _touches(change: Change, case: Case) -> bool:
    if not change.matters or change.dashboard not in (*case.expected_dashboard, *(case.relevance_grades or ())):
        return False
    return change.variable in (None, *(case.bindings_for(change.dashboard) or ()), *(case.expected_unresolved or ()))


def touched(found: Sequence[Change], entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if any(_touches(change, entry.case) for change in found)]
