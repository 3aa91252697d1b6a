"""What the catalog importers share, above all to say which panels a filter reaches."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from navcheck.model.catalog import Catalog, Dashboard, Imported, Panel
from navcheck.model.errors import NavcheckError
from navcheck.model.panel_names import title_key
from navcheck.model.text import quote
from navcheck.model.validation import validate
from navcheck.products.base import CatalogSource


class OptionalPanel(Panel):
    """A panel that the page may lack. An import updates its entry if the catalog has one, and never adds one."""


def catalog_from_documents(
    source: CatalogSource,
    boards_in: Callable[[Any], Iterable[dict[str, Any]]],
    entry_for: Callable[[dict[str, Any], str, CatalogSource], dict[str, Any] | None],
) -> Catalog:
    """Import the dashboards that `boards_in` finds in each JSON file. `entry_for` gives None to leave one out."""
    dashboards: dict[str, Dashboard] = {}
    for file, document in source.documents():
        for data in boards_in(document):
            try:
                if entry := entry_for(data, file, source):
                    _add_dashboard(dashboards, validate(Dashboard, entry, file), file)
            except NavcheckError as error:
                source.cannot_read(file, str(error))
    return Catalog(dashboards=tuple(dashboards.values()))


def _add_dashboard(dashboards: dict[str, Dashboard], dashboard: Dashboard, file: str) -> None:
    """Add a dashboard that was read from `file`. An equal copy counts once, and one that differs is an error."""
    marked = dashboard.model_copy(update={"imported": Imported(slug=dashboard.slug, file=file)})
    first = dashboards.setdefault(dashboard.slug, marked)
    if first is not marked and first.imported and first.model_dump() != dashboard.model_dump():
        cause = f"{first.imported.file} holds another version of the dashboard {quote(dashboard.slug)}"
        raise NavcheckError(f"{file}: {cause}. Keep one.")


def imported_panel(
    title: str, reach: Mapping[str, bool | None], *, panel_id: str | None = None, certain: bool = True
) -> Panel:
    """Make a catalog entry for an imported panel. It is an OptionalPanel unless `certain`.

    `reach` says for each variable whether it filters the panel, with None where the product does not tell.
    """
    return (Panel if certain else OptionalPanel)(
        title=title,
        id=panel_id,
        obeys=tuple(name for name, reached in reach.items() if reached),
        ignores=tuple(name for name, reached in reach.items() if reached is False),
    )


def known_by_title(panels: Sequence[Panel]) -> list[Panel]:
    """Keep the panels that can be identified by title alone. `panels` must be in the page's order.

    A title that is only a placeholder would match any panel, so it is dropped. Panels with equal titles are matched in
    order, so they are dropped if one of them may be absent.
    """
    times = Counter(title_key(panel.title) for panel in panels)
    unsure = {title_key(panel.title) for panel in panels if isinstance(panel, OptionalPanel)}
    keyed = ((title_key(panel.title), panel) for panel in panels)
    return [panel for key, panel in keyed if key.replace("{}", "") and (times[key] == 1 or key not in unsure)]
