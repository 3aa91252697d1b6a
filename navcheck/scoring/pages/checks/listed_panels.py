"""Is each panel that the catalog lists on the page?"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from navcheck.model.finding import Finding, finding
from navcheck.model.text import quote, shorten
from navcheck.products.base import Inexpressible
from navcheck.scoring.pages.arrival import arrival_fault
from navcheck.scoring.pages.context import PageContext
from navcheck.scoring.pages.contrasts import link_state, link_with
from navcheck.scoring.pages.listing import entries_of
from navcheck.scoring.pages.seen import Load


def check_listed_panels(context: PageContext) -> Iterator[Finding]:
    """Report each panel that the catalog lists and the page lacks.

    A panel may rightly vanish when it has no rows, so it is reported only if it is not found with the optional filters
    removed either.
    """
    visit, site, listed = context.visit, context.site, context.listed
    missing = set(range(len(listed))) - {name.entry for name in context.names}
    if not missing:
        return
    state = link_state(visit, site)
    needed = {
        name: value for name, value in state.items() if name not in visit.variables or visit.variables[name].required
    }
    if needed != state:
        with suppress(Inexpressible):
            (page,) = context.seen(Load(link_with(visit, needed, site)))
            if arrival_fault(page, visit.dashboard, site) is None:
                missing -= set(entries_of(page.panels, listed).values())
    found = shorten(", ".join(quote(name.title) for name in context.names), 300) or "none"
    for title in (listed[number].title for number in sorted(missing)):
        message = f"the catalog lists the panel {quote(title)}, and the page lacks it; its panels are: {found}"
        yield replace(finding("panel_missing", message), panel=title)
