"""Grafana."""

from navcheck.products.base import Product
from navcheck.products.grafana.catalog import import_catalog
from navcheck.products.grafana.links import GrafanaLinks
from navcheck.products.grafana.tools import LINK_TOOL, SEARCH

STARTER = """\
base_url = "http://localhost:3000"  # with its sub-path, if it has one
timezone = "UTC"  # the zone in which a link's from and to must fall on whole days
# org_id = "1"  # a link with another orgId is then broken
# `navcheck catalog FOLDER` reads dashboards saved as JSON.

[targets.grafana]  # Grafana's own MCP server; put your assistant here to check its bindings and links
mcp = ["mcp-grafana", "--usage-stats=disabled"]
offers = ["ranking"]
[targets.grafana.env]
GRAFANA_URL = "http://localhost:3000"
# GRAFANA_SERVICE_ACCOUNT_TOKEN = "${GRAFANA_TOKEN}"
"""

PRODUCT = Product(
    name="grafana",
    links=GrafanaLinks(),
    search=SEARCH,
    health_path="/api/health",
    link_tool=LINK_TOOL,
    import_catalog=import_catalog,
    starter=STARTER,
)
