"""Merges a freshly imported catalog with the stored one, so that nothing which a person wrote is lost.

Each imported dashboard is marked with what the product supplied. That tells what the product has dropped since, which
goes, from what a person has added, which stays.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from navcheck.jobs.catalog.staleness import Change
from navcheck.model.catalog import Catalog, Dashboard, Imported, Panel, Variable
from navcheck.model.json_data import digest
from navcheck.model.panel_names import pair_panels
from navcheck.model.text import quote
from navcheck.model.validation import validate
from navcheck.products.reach import OptionalPanel

_MERGED_BY_ITEM = ("tags", "aliases", "link_rules")
# An importer that sets one of these has said something, even if it sets the default.
_NEVER_BLANK = {"type", "multi", "visible"}
_OPTION_LABELS = "options:label"
_DEFAULTS = {
    kind: {
        name: about.default
        for name, about in kind.model_fields.items()
        if name not in ("slug", "name", "variables", "panels", "imported")
    }
    for kind in (Dashboard, Variable)
}


@dataclass
class Kept:
    """What stays in the catalog although the product lacks it."""

    notes: list[str] = field(default_factory=list)
    # Of a dashboard with no mark: what a person may have written, or the product may have dropped.
    doubts: list[Change] = field(default_factory=list)

    def add(self, slug: str, what: str, *, is_doubtful: bool = False, variable: str | None = None) -> None:
        if is_doubtful:
            advice = "Delete it, or an import keeps it as your own."
            self.doubts.append(Change(slug, variable, f"{what} is not in the product. {advice}"))
        self.notes.append(f"{slug}: {what} is not one that the product lists. It stays until you delete it.")


def carry_over(fresh: Catalog, stored: Catalog | None, gone: Collection[str] = ()) -> tuple[Catalog, Kept]:
    """The catalog to write, and what it keeps of the stored one. Only the dashboards in `gone` are removed."""
    stored, kept = stored or Catalog(dashboards=()), Kept()
    dashboards = []
    for slug in {**stored.by_slug, **fresh.by_slug}:
        old = stored.by_slug.get(slug) or Dashboard(slug=slug)
        if new := fresh.by_slug.get(slug):
            dashboards.append(_dashboard(new, old, kept))
        elif slug not in gone:
            dashboards.append(old)
            kept.notes.append(f"{slug}: is not among the dashboards read. It stays until you delete it.")
    about = {"$schema": stored.json_schema, "not_imported": stored.not_imported}
    return Catalog.model_validate(about | {"dashboards": dashboards}), kept


def _dashboard(fresh: Dashboard, old: Dashboard, kept: Kept) -> Dashboard:
    fields = _merged(fresh, old, old.mark.fields if old.mark else ())
    variables = {variable.name: variable for variable in _variables(fresh, old, kept)}
    mark = Imported(
        slug=fresh.slug,
        file=fresh.imported.file if fresh.imported else None,
        fields=_supplied(fresh),
        variables={variable.name: _supplied(variable) for variable in fresh.variables},
        panels=tuple(panel.id or panel.title for panel in fresh.panels),
    )
    fields |= {"variables": list(variables.values()), "panels": _panels(fresh, old, variables, kept), "imported": mark}
    return validate(Dashboard, fields | {"slug": fresh.slug}, _misfit(fresh.slug))


def _misfit(what: str) -> str:
    return f"{what}: its entry in the catalog no longer fits the product, so correct or delete it"


def _supplied(part: Dashboard | Variable) -> tuple[str, ...]:
    """The names of the fields that have a value, such as "label". An item is named as "aliases:/old"."""
    names = []
    for name, default in _DEFAULTS[type(part)].items():
        if name in _MERGED_BY_ITEM:
            names += [f"{name}:{item}" for item in getattr(part, name)]
        elif getattr(part, name) != default:
            names.append(_with_value(part, name) if _is_suggested(part, name) else name)
    if isinstance(part, Variable) and any(option.label for option in part.options):
        names.append(_OPTION_LABELS)
    return tuple(names)


def _is_suggested(part: Dashboard | Variable, name: str) -> bool:
    """Whether a field is about the user's own database, of which a person knows more than the product."""
    return name == "table" or (name == "column" and isinstance(part, Variable) and part.type == "daterange")


def _with_value(part: Dashboard | Variable, name: str) -> str:
    return f"{name}:{digest(getattr(part, name))[:8]}"


def _is_as_imported(old: Dashboard | Variable, name: str, earlier: Collection[str]) -> bool:
    """Whether a suggested field is as the `earlier` import left it: not written, changed or deleted by a person."""
    if getattr(old, name) is None:
        return not any(one.startswith(f"{name}:") for one in earlier)
    return name in earlier or _with_value(old, name) in earlier


def _merged(fresh: Dashboard | Variable, old: Dashboard | Variable, earlier: Collection[str]) -> dict[str, Any]:
    """The product's value of each field that it supplies, now or at the `earlier` import, and else the stored one."""
    theirs = {*_supplied(fresh), *earlier, *(fresh.model_fields_set & _NEVER_BLANK)}
    fields = {}
    for name in _DEFAULTS[type(fresh)]:
        new, stored = getattr(fresh, name), getattr(old, name)
        if _is_suggested(fresh, name):
            fields[name] = new if _is_as_imported(old, name, earlier) else stored
            continue
        if name not in _MERGED_BY_ITEM:
            fields[name] = new if name in theirs else stored
            continue
        own = [item for item in stored if f"{name}:{item}" not in theirs]
        # The stored order stays where nothing has changed, because a run's hash depends on it.
        if isinstance(new, dict):
            rules = new | {key: stored[key] for key in own}
            fields[name] = stored if rules == stored else rules
        else:
            fields[name] = stored if {*new, *own} == set(stored) else (*new, *own)
    if isinstance(old, Variable) and _OPTION_LABELS not in theirs:
        labels = {str(option.value): option.label for option in old.options if option.label}
        if labels:
            fields["options"] = [{"value": one.value, "label": labels.get(str(one.value))} for one in fields["options"]]
    return fields


def _variables(fresh: Dashboard, old: Dashboard, kept: Kept) -> Iterator[Variable]:
    earlier = old.mark.variables if old.mark else {}
    # One that has lost its name and kept its key was renamed.
    unpaired = {one.key: one for one in old.variables if one.name not in fresh.by_name}
    for new in fresh.variables:
        stored = old.by_name.get(new.name) or unpaired.pop(new.key, None)
        if stored is None:
            yield new
            continue
        fields = _merged(new, stored, earlier.get(stored.name, ()))
        if fields["default"] != new.default:
            kept.add(old.slug, f"the default of {new.name}", is_doubtful=not old.mark)
        yield validate(Variable, fields | {"name": new.name}, _misfit(f"{old.slug}: variable {new.name}"))
    for stored in unpaired.values():
        if stored.name not in earlier:
            kept.add(old.slug, f"variable {stored.name}", is_doubtful=not old.mark, variable=stored.name)
            yield stored


def _panels(fresh: Dashboard, old: Dashboard, variables: Collection[str], kept: Kept) -> list[Panel]:
    pairs = pair_panels(fresh.panels, old.panels)
    panels = [
        _panel(panel, old.panels[pairs[place]], variables) if place in pairs else panel
        for place, panel in enumerate(fresh.panels)
        if place in pairs or not isinstance(panel, OptionalPanel)
    ]
    earlier, paired = set(old.mark.panels if old.mark else ()), set(pairs.values())
    for place, panel in enumerate(old.panels):
        if place in paired or ((panel.id or panel.title) in earlier and not (panel.selector or panel.sql)):
            continue
        panels.append(_panel(Panel(title=panel.title), panel, variables))
        if fresh.panels:
            has_lost_its_id = bool(panel.id and not panel.selector)
            kept.add(old.slug, f"panel {quote(panel.title)}", is_doubtful=has_lost_its_id and not old.mark)
    return panels


def _panel(fresh: Panel, old: Panel, variables: Collection[str]) -> Panel:
    """Merge two entries for a panel. On whether it obeys a variable, the product overrides the stored catalog."""
    obeyed: dict[str, bool] = {}
    for panel in (old, fresh):
        obeyed |= dict.fromkeys(panel.obeys, True) | dict.fromkeys(panel.ignores, False)
    return Panel(
        title=fresh.title,
        id=fresh.id or old.id,
        selector=fresh.selector or old.selector,
        obeys=tuple(name for name in variables if obeyed.get(name)),
        ignores=tuple(name for name in variables if obeyed.get(name) is False),
        sql=old.sql,
    )
