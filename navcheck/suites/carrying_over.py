"""Merges a freshly imported catalog with the stored one, keeping the details that the product does not supply."""

from collections.abc import Collection

from navcheck.model.catalog import Catalog, Dashboard, Panel, Variable
from navcheck.model.panel_names import pair_panels
from navcheck.model.text import quote
from navcheck.products.reach import OptionalPanel


def carry_over(fresh: Catalog, stored: Catalog | None) -> tuple[Catalog, list[str]]:
    """The catalog to write, and a note for each stored panel that it keeps although the product does not list it."""
    dashboards, notes = [], []
    for dashboard in fresh.dashboards:
        old = (stored.by_slug.get(dashboard.slug) if stored else None) or Dashboard(slug=dashboard.slug)
        variables = [_variable(one, old.by_name.get(one.name)) for one in dashboard.variables]
        panels, unknown = _panels(dashboard, old)
        about = dashboard.model_dump(exclude={"variables", "panels"})
        dashboards.append(about | {"variables": variables, "panels": panels})
        if dashboard.panels:
            kept = "is not one that the product lists. Its entry stays until you delete it."
            notes += [f"{dashboard.slug}: panel {quote(panel.title)} {kept}" for panel in unknown]
    schema = stored.json_schema if stored else None
    return Catalog.model_validate({"$schema": schema, "dashboards": dashboards}), notes


def _variable(fresh: Variable, old: Variable | None) -> Variable:
    if old is None:
        return fresh
    return fresh.model_copy(update={"selector": fresh.selector or old.selector, "exact": fresh.exact and old.exact})


def _panels(fresh: Dashboard, old: Dashboard) -> tuple[list[Panel], list[Panel]]:
    """The dashboard's panels, and those of them that only the stored catalog has."""
    pairs = pair_panels(fresh.panels, old.panels)
    panels = [
        _panel(panel, old.panels[pairs[place]], fresh.by_name) if place in pairs else panel
        for place, panel in enumerate(fresh.panels)
        if place in pairs or not isinstance(panel, OptionalPanel)
    ]
    # A product that gives its panels ids knows them all, so an id that it lacks is that of a deleted panel.
    gives_ids, paired = any(panel.id for panel in fresh.panels), set(pairs.values())
    unknown = [
        _panel(Panel(title=panel.title), panel, fresh.by_name)
        for place, panel in enumerate(old.panels)
        if place not in paired and not (gives_ids and panel.id and not panel.selector)
    ]
    return [*panels, *unknown], unknown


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
    )
