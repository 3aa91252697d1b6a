"""Which of the links in an assistant's prose lead to dashboards."""

from collections.abc import Collection
from typing import Literal

from navcheck.products.sitemap import SiteMap
from navcheck.products.urls import BrokenLink


def classify_link(site: SiteMap, url: str, labelled: Collection[str] = ()) -> Literal["dashboard", "unknown", "other"]:
    """Classify a link in prose as leading to a dashboard, to an unknown dashboard, or to something else.

    "unknown" is a link that is shaped like a dashboard's but matches none. `labelled` are the slugs that the case
    names.
    """
    try:
        link = site.locate(url)
    except BrokenLink:
        return "other"
    # With no base_url nothing says where the site is, so a link elsewhere counts if it names a known dashboard.
    is_on_site = link.origin == site.base.origin
    if site.is_short(link):
        return "dashboard" if is_on_site or not site.settings.base_url_explicit else "other"
    slugs = site.dashboards_at(link)
    if any(slug in site.dashboards or slug in labelled for slug in slugs):
        return "dashboard"
    # A link elsewhere that holds a scope is more likely a dashboard's than not.
    is_likely_ours = is_on_site or bool(site.query_of(link))
    if not site.catalog:
        return "dashboard" if slugs and is_likely_ours else "other"
    return "unknown" if site.routes.is_beside_a_dashboard(link) and is_likely_ours else "other"


def is_dashboard_link(site: SiteMap, url: str) -> bool:
    return classify_link(site, url) != "other"
