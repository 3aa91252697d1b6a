"""The inputs that all the checks of one case's page share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from navcheck.model.catalog import Panel
from navcheck.model.observation import Observation
from navcheck.model.smoke import PanelName
from navcheck.products.sitemap import SiteMap
from navcheck.scoring.pages.comparing import Steady
from navcheck.scoring.pages.listing import names_of
from navcheck.scoring.pages.plan import Visit
from navcheck.scoring.pages.seen import Load, Seen


@dataclass(frozen=True)
class PageContext:
    visit: Visit
    site: SiteMap
    seen: Seen
    # The link's page, as first loaded.
    page: Observation

    @cached_property
    def listed(self) -> Sequence[Panel]:
        """The panels that the catalog lists."""
        dashboard = self.site.dashboards.get(self.visit.dashboard)
        return dashboard.panels if dashboard else ()

    @cached_property
    def names(self) -> list[PanelName]:
        """A unique name for each of the page's panels, in the same order."""
        return names_of(self.page.panels, self.listed, self.visit.variables, self.visit.scope)

    @cached_property
    def steady(self) -> Steady:
        """What two loads of the link agree on. Raises Unopened."""
        return Steady([self.page, *self.seen(Load(self.page.url, "second"))])
