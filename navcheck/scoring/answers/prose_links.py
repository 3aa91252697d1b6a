"""Which of the links in an assistant's prose lead to dashboards."""

from collections.abc import Collection
from typing import Literal

from navcheck.products.sitemap import SiteMap
from navcheck.products.urls import BrokenLink, parse_link

# "lookalike" is a link to another site that only ends in a dashboard's name, as a help page's may.
# "unknown" is shaped like a dashboard's link, and matches none.
LinkKind = Literal["dashboard", "lookalike", "unknown", "other"]


def classify_link(site: SiteMap, url: str, labelled: Collection[str] = ()) -> LinkKind:
    """Say what a link in prose leads to, by its route and whatever its origin. `labelled` are the case's slugs."""
    try:
        link = site.locate(url)
        is_on_site = link.origin == site.base.origin
    except BrokenLink:
        try:
            link, is_on_site = parse_link(url, site.settings.base_url), False
        except BrokenLink:
            return "other"
    if site.is_short(link):
        return "dashboard"
    # A link elsewhere that holds a scope is more likely a dashboard's than not.
    is_likely_ours = is_on_site or bool(site.query_of(link))
    slugs = site.dashboards_at(link)
    if any(slug in site.dashboards or slug in labelled for slug in slugs):
        return "dashboard" if is_likely_ours or site.routes.is_declared(link) else "lookalike"
    if not site.catalog:
        return "dashboard" if slugs and is_likely_ours else "other"
    is_elsewhere = site.settings.base_url_explicit and not is_on_site
    return "unknown" if site.routes.is_beside_a_dashboard(link) and is_likely_ours and not is_elsewhere else "other"


def is_dashboard_link(site: SiteMap, url: str) -> bool:
    return classify_link(site, url) != "other"


def is_dashboard_address(site: SiteMap, text: str, labelled: Collection[str] = ()) -> bool:
    """Whether a printed path or URL is a dashboard's. With no catalog, one word such as "/help" is too little."""
    could_be_a_command = not site.catalog and "?" not in text and text.count("/") == 1 and text[1:] not in labelled
    return not could_be_a_command and classify_link(site, text, labelled) in ("dashboard", "lookalike")
