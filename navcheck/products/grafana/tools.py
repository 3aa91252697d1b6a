"""How to ask Grafana's MCP server (`mcp-grafana`)."""

from collections.abc import Mapping
from typing import Any

from navcheck.model.catalog import Dashboard
from navcheck.products.base import LinkContext, LinkTool, SearchTool
from navcheck.products.grafana.links import GrafanaLinks

SEARCH = SearchTool(
    tool="search_dashboards",
    request={"query": "{prompt}", "limit": "{limit}"},
    reply="{results: dashboards[].{dashboard: uid, open_url: url}}",
    max_limit=100,
)


def _deeplink_request(dashboard: Dashboard, bindings: Mapping[str, Any]) -> dict[str, Any]:
    links = GrafanaLinks()
    texts: dict[str, list[str]] = {}
    for key, text in links.pairs(bindings, LinkContext(variables=dashboard.variables)):
        texts.setdefault(key, []).append(text)
    window = {key: texts.pop(key)[0] for key in ("from", "to") if key in texts}
    routed = links.slugs(tuple((dashboard.route or "").strip("/").split("/")))
    return {
        "resourceType": "dashboard",
        "dashboardUid": routed[0] if routed else dashboard.slug,
        # The tool adds no prefix and takes one text for a key, so a list is sent as a caller would have to send it.
        "queryParams": {key: ",".join(values) for key, values in texts.items()},
    } | ({"timeRange": window} if window else {})


LINK_TOOL = LinkTool(tool="generate_deeplink", request=_deeplink_request, reply="@")
