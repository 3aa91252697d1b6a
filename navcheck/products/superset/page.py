"""How to read a Superset dashboard's page."""

from pathlib import Path

from navcheck.products.base import PageReader
from navcheck.products.superset.queries import last_queries

FURNITURE = (
    "#main-menu",
    "[data-test=dashboard-header-container]",
    "[data-test=dashboard-filters-panel]",
    "[data-test=filter-bar]",
    "[data-test=slice-header] .header-controls",  # holds the count of applied filters
    "#toast-presenter",
    ".ant-tooltip",
)

PAGE = PageReader(
    module=Path(__file__).with_name("page.js"),
    not_data=", ".join(FURNITURE),
    query_urls=("**/api/v1/chart/data*",),
    queries=last_queries,
    ignore_requests=("**/superset/log/", "https://apachesuperset.gateway.scarf.sh/*"),
)
