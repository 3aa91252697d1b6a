"""Wraps the target's link builder so that it answers in the same shape as a search."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from navcheck.jobs.live import Live
from navcheck.jobs.probe.states import Probe
from navcheck.model import expressions
from navcheck.model.errors import TargetError
from navcheck.model.text import quote
from navcheck.products.base import Inexpressible, LinkTool
from navcheck.products.sitemap import SiteMap
from navcheck.project.config.schema import TargetConfig
from navcheck.targets.base import Delivery, Target
from navcheck.targets.templates import check_template, fill

_REQUEST = {"dashboard": "{dashboard}", "bindings": "{bindings}"}
_REPLY = "open_url || url || link || results[0].open_url || @"
# The builder was reached, and would not write this state.
_REFUSALS = ("tool_error", "exception", "http_400", "http_422", "http_500")


def as_answer(probe: Probe, url: Any, **more: Any) -> dict[str, Any]:
    return {"results": [{"dashboard": probe.dashboard, "bindings": probe.bindings, "open_url": url}], **more}


def why_unwritable(probe: Probe, site: SiteMap) -> str | None:
    """Why the product's links cannot express a probe's state, or None if they can. No link builder is to blame."""
    try:
        site.write(probe.dashboard, probe.bindings)
    except Inexpressible as error:
        return str(error)
    return None


def can_be_written(probe: Probe, site: SiteMap) -> bool:
    return why_unwritable(probe, site) is None


class OwnLinks:
    """Writes the links with navcheck's own code for the product, when the target has no link builder."""

    def __init__(self, site: SiteMap) -> None:
        self._site = site

    async def ask(self, request: Probe) -> Any:
        if not can_be_written(request, self._site):
            return as_answer(request, None)
        return as_answer(request, self._site.write(request.dashboard, request.bindings))


class LinkBuilder:
    def __init__(self, target: Target, config: TargetConfig, tool: LinkTool | None, site: SiteMap) -> None:
        self._target, self._config, self._tool, self._site = target, config, tool, site

    def _request(self, probe: Probe) -> Mapping[str, Any]:
        dashboard = self._site.dashboards[probe.dashboard]
        if self._tool and not self._config.link_request:
            return self._tool.request(dashboard, probe.bindings)
        values = {"dashboard": probe.dashboard, "route": dashboard.route, "bindings": probe.bindings}
        request: Mapping[str, Any] = fill(self._config.link_request or _REQUEST, values)
        return request

    async def ask(self, request: Probe) -> Any:
        if not can_be_written(request, self._site):
            return as_answer(request, None)
        try:
            reply = Delivery.of(await self._target.ask(self._request(request))).reply
        except TargetError as error:
            if error.kind not in _REFUSALS:
                raise
            return as_answer(request, None, refusal=str(error))
        try:
            url = expressions.evaluate(self._config.link_reply or (self._tool.reply if self._tool else _REPLY), reply)
        except ValueError:
            url = None
        if not isinstance(url, str):
            return as_answer(request, None, refusal=f"its reply holds no link: {quote(reply)}", raw=reply)
        return as_answer(request, url, raw=reply)


def has_builder(config: TargetConfig, site: SiteMap) -> bool:
    named = config.link_request or config.link_reply or config.link_url or config.link_python or config.link_tool
    return bool(named or (config.mcp and site.product.link_tool))


@asynccontextmanager
async def link_builder(live: Live, config: TargetConfig | None, site: SiteMap) -> AsyncIterator[Target]:
    if config is None:
        yield OwnLinks(site)
        return
    check_template(config.link_request, ["dashboard", "route", "bindings"], "link_request")
    own = site.product.link_tool
    tool = own if config.mcp and own and config.link_tool in (None, own.tool) else None
    where: dict[str, Any] = {"tool": config.link_tool or (tool.tool if tool else config.tool)}
    if config.link_url or config.link_python:
        where, tool = {"url": config.link_url, "python": config.link_python, "mcp": None, "page": None}, None
        live.project.secrets.add_url(config.link_url or "")
    async with live.connect(config.model_copy(update=where)) as target:
        yield LinkBuilder(target, config, tool, site)
