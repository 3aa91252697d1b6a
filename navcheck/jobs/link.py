"""Decode one link, and judge its page."""

from dataclasses import dataclass, field, replace
from typing import Any

from navcheck.jobs.live import running
from navcheck.model.errors import NavcheckError
from navcheck.model.settings import Settings
from navcheck.model.text import quote
from navcheck.model.values import Unreadable, canonical
from navcheck.products.query.suggestions import suggest_settings
from navcheck.products.sitemap import SiteMap
from navcheck.products.urls import BrokenLink, origin_of
from navcheck.project.options import RunOptions
from navcheck.project.project import Project
from navcheck.scoring.answers.links import unknown_key_message


@dataclass(kw_only=True)
class Decoded:
    url: str
    dashboard: str | None = None
    bindings: dict[str, Any] = field(default_factory=dict)
    # Declared defaults that apply because the link leaves their variables out.
    defaults: dict[str, Any] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    # Settings under which more of the link would be read.
    suggestions: list[str] = field(default_factory=list)


def site_for(project: Project, settings: Settings, url: str, options: RunOptions) -> SiteMap:
    """The SiteMap for decoding one link. If no base_url is set, the link's own origin is taken as the site."""
    settings = options.settings(settings)
    try:
        return SiteMap(replace(settings, base_url=settings.base_url or origin_of(url) or None), project.catalog)
    except BrokenLink as error:
        raise NavcheckError(f"The link {error}.") from None


async def decode(project: Project, url: str, site: SiteMap) -> Decoded:
    found = Decoded(url=url)
    try:
        link = site.locate(url)
        if site.product.resolve and project.site.base_url and site.read(link, site.context(None, {})).held:
            async with running(project) as live:
                link = site.locate(await site.product.resolve(link, live.api))
    except BrokenLink as error:
        found.problems.append(f"the link {error}")
        return found
    if not site.is_short(link):
        found.dashboard = next(iter(site.dashboards_at(link)), None)
        if found.dashboard is None or (site.catalog and found.dashboard not in site.dashboards):
            found.dashboard = None
            found.problems.append(f"{site.routes.spelling_of(link)} is no dashboard's route")
    context = site.context(found.dashboard, {})
    state = site.read(link, context)
    found.bindings = dict(state.values)
    found.problems += ["the server holds this link's state"] * state.held
    found.problems += [f"the link {state.broken}"] if state.broken else []
    found.problems += (f"not modelled: {part}" for part in state.unmodelled)
    if site.links.is_configurable and context.declared:
        found.suggestions = suggest_settings(link._replace(query=site.query_of(link)), context)
    found.problems += (f"{name}: {fault}" if name else fault for name, fault in state.faults.items())
    found.problems += (f"{name}: the dashboard has no such variable" for name in state.undeclared)
    found.problems += map(unknown_key_message, state.unknown_keys)
    for variable in context.variables:
        if variable.name not in state.values:
            if variable.default is not None and site.links.missing_means_default and not state.held:
                found.defaults[variable.name] = variable.default
        elif variable.name not in state.faults:
            value = canonical(given := state.values[variable.name], variable.kind)
            if isinstance(value, Unreadable) or not variable.offers(value):
                cause = variable.kind if isinstance(value, Unreadable) else "among its options"
                found.problems.append(f"{variable.name}: {quote(given)} is not {cause}")
    return found
