"""Does the page load, is it that dashboard, does it show the scope, and do the pins hold?"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote_plus

from navcheck.model.catalog import Variable
from navcheck.model.finding import Finding, finding
from navcheck.model.observation import Observation
from navcheck.model.smoke import SubsetLine, VariableCheck
from navcheck.model.text import quote, show
from navcheck.model.values import canonical
from navcheck.pages import shown
from navcheck.products.sitemap import SiteMap
from navcheck.products.urls import BrokenLink, parse_link


def _is_dashboard(page: Observation, slug: str, site: SiteMap) -> bool:
    try:
        link = parse_link(page.final_url.partition("?")[0])
    except BrokenLink:
        return False
    return link.origin == site.base.origin and slug in site.dashboards_at(link)


def arrival_fault(page: Observation, slug: str, site: SiteMap) -> Finding | None:
    """Why this is not the dashboard, loaded. Nothing else about such a page is worth judging."""
    arrived = _is_dashboard(page, slug, site)
    has_content = any(page.controls.values()) or any(datum.region for datum in page.data)
    if page.asks_for_password and (page.password_in_dialog or not arrived or not has_content):
        return finding("sign_in_needed", "a sign-in form is in the way; run navcheck login, or set [browser.sign_in]")
    if page.status and page.status >= 400:
        return finding("page_error", f"the page answered HTTP {page.status}", actual=page.status)
    if page.server_errors:
        return finding("page_error", f"a data request failed: {page.server_errors[0]}")
    if page.not_loaded:
        return finding("not_loaded", page.not_loaded)
    if not arrived:
        message = f"expected {show(slug)}, but the browser ended at {page.final_url}"
        return finding("wrong_page", message, expected=slug, actual=page.final_url)
    if page.error_marker:
        return finding("page_error", f"the page shows an error: {page.error_marker}")
    return None


def check_shown(page: Observation, variable: Variable, value: Any) -> tuple[VariableCheck, Finding | None]:
    name, controls = variable.name, page.controls.get(variable.name, [])
    text, fault = shown.describe(controls), None
    outcome = shown.compare(controls, variable, value) if controls else None
    if outcome == "wrong":
        fault = finding("wrong_scope_shown", f"expected {show(value)}, but its control shows {text}", name, value, text)
    elif outcome == "unreadable":
        message = f"its control shows {text}, from which its whole value cannot be read"
        fault = finding("control_unreadable", message, name, value, text)
    elif outcome is None and variable.visible and canonical(value, variable.kind) is not None:
        where = (
            f"matches {quote(variable.selector)}" if variable.selector else f"is named {quote(variable.label or name)}"
        )
        message = f'no visible control {where}; give it a label or a selector in the catalog, or "visible": false'
        fault = finding("scope_not_visible", message, name, value)
    return VariableCheck(variable=name, expected=value, shown=text, shown_right=fault is None), fault


def check_queried(asked: Sequence[Any], variable: Variable, value: Any) -> Finding | None:
    """`asked` has a value for each chart. One outside the filter's reach is rightly unfiltered."""
    name, wanted = variable.name, canonical(value, variable.kind)
    filtered = [one for one in asked if canonical(one, variable.kind) is not None]
    for one in filtered:
        if canonical(one, variable.kind) != wanted:
            return finding(
                "data_mismatch", f"expected {show(value)}, but a chart asked for {show(one)}", name, value, one
            )
    if filtered or wanted is None:
        return None
    if not asked:
        return finding("no_effect", "the page's requests do not tell which value its charts asked for", name, value)
    return finding("data_mismatch", f"expected {show(value)}, but no chart's query is filtered by it", name, value)


def _holds(whole: str, part: str) -> bool:
    """As a whole word or number, so that "$412" is not found in "$412,000", nor "Acme" in "Acmeware"."""
    before = r"(?<![A-Za-z0-9])(?<!\d[,.])" if part[:1].isdigit() else r"(?<![A-Za-z])" if part[:1].isalpha() else ""
    after = r"(?![0-9])(?![,.]\d)" if part[-1:].isdigit() else r"(?![a-z])" if part[-1:].isalpha() else ""
    return re.search(before + re.escape(part) + after, whole) is not None


def _request_texts(page: Observation) -> Iterator[str]:
    for text in (text for request in page.requests for text in request):
        yield from (text, unquote_plus(text))
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            continue
        yield from (json.dumps(data, ensure_ascii=False, separators=gaps) for gaps in ((",", ":"), (", ", ": ")))


def check_pins(page: Observation, pins: SubsetLine) -> Iterator[Finding]:
    text = shown.tidy(page.text)
    for part in pins.shows:
        if not _holds(text, shown.tidy(part)):
            yield finding("data_mismatch", f"the page should show {quote(part)}, and does not", expected=part)
    for part in pins.hides:
        if _holds(text, shown.tidy(part)):
            yield finding("data_mismatch", f"the page should not show {quote(part)}, and does", actual=part)
    requests = list(_request_texts(page)) if pins.requests else []
    for part in pins.requests:
        if not any(_holds(request, part) for request in requests):
            yield finding("data_mismatch", f"no request for the page's data holds {quote(part)}", expected=part)
