"""Which dashboard a link opens, and with what state, on one site."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property, lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from navcheck.model.catalog import Catalog, Dashboard, Variable
from navcheck.model.settings import Settings
from navcheck.model.values import Kind, infer_kind
from navcheck.products import get_product
from navcheck.products.base import LinkContext, LinkState
from navcheck.products.urls import BrokenLink, Link, Path, moved_to, origin_is_listed, parse_link


@lru_cache(maxsize=4096)
def _guessed_variable(name: str, kind: Kind) -> Variable:
    return Variable.model_construct(name=name, type=kind.type, multi=kind.multi)


class SiteMap:
    def __init__(self, settings: Settings, catalog: Catalog | None) -> None:
        self.settings = settings
        self.catalog = catalog
        self.product = get_product(settings.product)
        self.links = self.product.links
        self.base = parse_link(settings.base_url or "/")
        self.dashboards = catalog.by_slug if catalog else {}
        self._timezone = ZoneInfo(settings.timezone)
        self._today = date.fromisoformat(settings.today) if settings.today else None
        self._slugs_by_route: dict[Path, list[str]] = {}
        for dashboard in self.dashboards.values():
            for route in filter(None, (dashboard.route, *dashboard.aliases)):
                self._slugs_by_route.setdefault(self._route_of(route), []).append(dashboard.slug)

    def _route_of(self, route: str) -> Path:
        try:
            return self.links.route(self._below_base(parse_link(route).path))
        except BrokenLink:
            return (route,)

    def _below_base(self, path: Path) -> Path:
        depth = len(self.base.path)
        return path[depth:] if path[:depth] == self.base.path else path

    def locate(self, url: str) -> Link:
        """The link as it would be opened. Raises BrokenLink."""
        link = parse_link(url, self.settings.base_url)
        if link.origin == self.base.origin:
            return link
        if self.base.origin and origin_is_listed(link.origin, self.settings.rewrite_origins):
            return moved_to(link, self.base)
        if self.settings.base_url_explicit:
            raise BrokenLink(f"leads to {link.origin}, not to the site, {self.base.origin}")
        return link

    def address_of(self, path: str) -> str:
        """The URL of a path on the site, which lies below any sub-path of base_url."""
        return moved_to(parse_link(path), self.base).url

    def dashboards_at(self, link: Link) -> Sequence[str]:
        """The slugs of the dashboards that this link's route may belong to, likeliest first."""
        path = self._below_base(link.path)
        if routed := self._slugs_by_route.get(self.links.route(path)):
            return routed
        named = self.links.slugs(path)
        declared = [slug for slug in named if slug in self.dashboards]
        if declared:
            # A dashboard that has a route is opened by that route alone.
            return [slug for slug in reversed(declared) if not self.dashboards[slug].route][:1]
        return named

    def is_shaped_like_a_dashboard(self, link: Link) -> bool:
        """Whether a link's route lies beside a known dashboard's, as /d/typo lies beside /d/sales.

        Where dashboards lie at the site's root, so do its help and sign-in pages. There, it must also have a query.
        """
        route = self.links.route(self._below_base(link.path))
        return bool(route) and route[:-1] in self._folders and (len(route) > 1 or bool(link.query))

    @cached_property
    def _folders(self) -> set[Path]:
        unrouted = (self.links.default_route(slug) for slug, one in self.dashboards.items() if not one.route)
        return {route[:-1] for route in (*self._slugs_by_route, *map(self._route_of, unrouted))}

    def context(self, slug: str | None, examples: Mapping[str, Any], as_of: date | None = None) -> LinkContext:
        """Where the catalog lacks the dashboard, each example's JSON type stands in for a declared one."""
        dashboard = self.dashboards.get(slug or "")
        return LinkContext(
            variables=dashboard.variables
            if dashboard
            else [_guessed_variable(name, infer_kind(value)) for name, value in examples.items()],
            declared=dashboard is not None,
            ignore_keys=self.settings.ignore_keys,
            timezone=self._timezone,
            today=as_of or self._today,
        )

    def read(self, link: Link, context: LinkContext) -> LinkState:
        return LinkState(held=True) if self.links.is_short(link) else self.links.read(link, context)

    def write(self, slug: str, bindings: Mapping[str, Any], as_of: date | None = None) -> str:
        """The link that the product itself would write. May raise Inexpressible."""
        dashboard = self.dashboards.get(slug) or Dashboard.model_construct(slug=slug)
        return self.address_of(self.links.write(dashboard, bindings, self.context(slug, bindings, as_of)))
