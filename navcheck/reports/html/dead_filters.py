"""Finds the filters that pages show but do not apply."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from navcheck.model.catalog import Catalog
from navcheck.reports.html.cases import Listed
from navcheck.reports.html.names import variable
from navcheck.reports.html.sections import Cell, Section, dashboard_cell, table_of


class DeadFilter(NamedTuple):
    """A row of the section's table."""

    dashboard: Cell
    filter: Cell
    pages: Cell


def find(cases: Sequence[Listed], catalog: Catalog | None) -> list[DeadFilter]:
    """The filter that is ignored on the most pages comes first."""
    tried, ignored = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for page in (listed.page for listed in cases if listed.page):
        slug = page.dashboard or page.url or ""
        dead = {fault.variable for fault in page.findings if fault.code == "filter_ignored" and fault.variable}
        checked = {check.variable for check in page.checks if check.applied != "not_checked"}
        ignored.update((slug, name) for name in sorted(dead))
        tried.update((slug, name) for name in dead | checked)
    found = []
    for (slug, name), pages in sorted(ignored.items(), key=lambda item: (-item[1], item[0])):
        share = Cell(f"{pages:,}", f"of {tried[slug, name]:,}", "unsafe")
        found.append(DeadFilter(dashboard_cell(catalog, slug), Cell(*variable(catalog, slug, name)), share))
    return found


def section(dead: Sequence[DeadFilter]) -> Section | None:
    lead = "The link sets these filters, but the data stays the same when the value, or a part of it, is changed."
    table = table_of(("Dashboard", "Filter", "Pages that ignore it"), dead)
    return Section("dead-filters", "Dead filters", lead, [table]) if dead else None
