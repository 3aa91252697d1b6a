"""Checks that a page loaded and that it is the expected dashboard."""

import re

from navcheck.model.finding import Finding, finding
from navcheck.model.observation import Observation
from navcheck.model.text import show
from navcheck.products.sitemap import SiteMap
from navcheck.products.urls import BrokenLink, parse_link


def _is_dashboard(page: Observation, slug: str, site: SiteMap) -> bool:
    try:
        link = parse_link(re.sub(r"\?[^#]*", "", page.final_url))
    except BrokenLink:
        return False
    return link.origin == site.base.origin and slug in site.dashboards_at(link)


def _meaning_of(status: int, site: SiteMap) -> str:
    answer = f"the page answered HTTP {status}"
    if status in (401, 403):
        return f"{answer}: access was denied"
    if status == 404 and site.product.page.hides_refusals:
        return f"{answer}: either access was denied to the signed-in user, or there is no such dashboard"
    return answer


def arrival_fault(page: Observation, slug: str, site: SiteMap) -> Finding | None:
    """The finding for a page that failed to load or is not the dashboard `slug`, or None if it arrived.

    No other check is worth running on a page with such a finding.
    """
    arrived = _is_dashboard(page, slug, site)
    has_content = any(page.controls.values()) or any(panel.kind != "figure" for panel in page.panels)
    if page.asks_for_password and (page.password_in_dialog or not arrived or not has_content):
        return finding("sign_in_needed", "a sign-in form is in the way; run navcheck login, or set [browser.sign_in]")
    if page.status and page.status >= 400:
        return finding("page_error", _meaning_of(page.status, site), actual=page.status)
    if page.server_errors:
        return finding("page_error", f"a data request failed: {page.server_errors[0]}")
    if page.reader_error:
        return finding("reader_error", f"navcheck could not read the page, which may be sound: {page.reader_error}")
    if page.not_loaded:
        return finding("not_loaded", page.not_loaded)
    if not arrived:
        message = f"expected {show(slug)}, but the browser ended at {page.final_url}"
        return finding("wrong_page", message, expected=slug, actual=page.final_url)
    if page.error_marker:
        return finding("page_error", f"the page shows an error: {page.error_marker}")
    if page.uncaught_errors and not (page.text.strip() or page.panels or any(page.controls.values())):
        return finding("page_error", f"the page is blank after a script's error: {page.uncaught_errors[0]}")
    return None
